#!/usr/bin/env bash
# Writes the NuGet package into a folder, and prints its path: `hosts/dotnet/package.sh FOLDER ARCHIVE...`.
# Each archive is one that hosts/c/package.sh wrote, and gives the native library for its system.
set -euo pipefail
[ $# -ge 2 ] || { echo "usage: package.sh FOLDER ARCHIVE..." >&2; exit 2; }
mkdir -p "$1"
out=$(cd "$1" && pwd)
here=$(cd "$(dirname "$0")" && pwd)
version=$(cd "$here/../c" && cargo pkgid | sed 's/.*[@#]//')
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for archive in "${@:2}"; do
  name=$(basename "$archive" .tar.gz)
  case ${name#"barline-c-$version-"} in
    x86_64-unknown-linux-gnu) runtime=linux-x64 library=lib/libbarline.so ;;
    aarch64-unknown-linux-gnu) runtime=linux-arm64 library=lib/libbarline.so ;;
    x86_64-apple-darwin) runtime=osx-x64 library=lib/libbarline.dylib ;;
    aarch64-apple-darwin) runtime=osx-arm64 library=lib/libbarline.dylib ;;
    x86_64-pc-windows-msvc) runtime=win-x64 library=bin/barline.dll ;;
    aarch64-pc-windows-msvc) runtime=win-arm64 library=bin/barline.dll ;;
    *) echo "$archive is not the C archive of version $version for Linux, macOS or Windows." >&2 && exit 1 ;;
  esac
  mkdir -p "$work/runtimes/$runtime/native"
  tar -xzO "$name/$library" <"$archive" >"$work/runtimes/$runtime/native/${library#*/}"
done

dotnet pack "$here/src" --nologo --verbosity quiet --disable-build-servers --artifacts-path "$work/artifacts" \
  --output "$work" -p:Version="$version" -p:Runtimes="$work/runtimes" >&2
mv "$work/Barline.$version.nupkg" "$out"
echo "$out/Barline.$version.nupkg"
