#!/usr/bin/env bash
# Writes the Unity package into a folder, and prints its path: `hosts/unity/package.sh FOLDER NUPKG`.
# The NuGet package, which hosts/dotnet/package.sh writes, gives the managed library and the native ones.
set -euo pipefail
[ $# = 2 ] || { echo "usage: package.sh FOLDER NUPKG" >&2; exit 2; }
mkdir -p "$1"
out=$(cd "$1" && pwd)
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unzip -q "$2" -d "$work/nuget"
version=$(sed -n 's|.*<version>\(.*\)</version>.*|\1|p' "$work/nuget/Barline.nuspec")

mkdir -p "$work/package/Plugins"
cd "$work/package"
cp -R "$here"/{README.md,Runtime} "$here"/../../LICENSE-* .
sed "s/@VERSION@/$version/" "$here/package.json" >package.json
cp ../nuget/lib/netstandard2.1/Barline.Net.{dll,xml} Plugins
for runtime in ../nuget/runtimes/*; do
  cp -R "$runtime/native" "Plugins/${runtime##*/}"
done

# Unity ignores a packaged file that has no .meta. Scenes refer to a script by its GUID, so that comes from the path.
find . -mindepth 1 | sort | while read -r path; do
  printf 'fileFormatVersion: 2\nguid: %s\n' "$(printf 'barline %s' "$path" | git hash-object --stdin | cut -c1-32)" \
    >"$path.meta"
  if [ -d "$path" ]; then echo "folderAsset: yes" >>"$path.meta"; fi
done

for library in Plugins/*-*/*.{so,dylib,dll}; do
  [ -f "$library" ] || continue
  case $library in
    */linux-*) os=Linux player=Linux64 ;;
    */osx-*) os=OSX player=OSXUniversal ;;
    *) os=Windows player=Win64 ;;
  esac
  case $library in
    *-x64/*) cpu=x86_64 ;;
    *) cpu=ARM64 ;;
  esac
  sed "s/@OS@/$os/; s/@PLAYER@/$player/; s/@CPU@/$cpu/" "$here/native-library.meta.in" >>"$library.meta"
done

tar -czf "$work/archive" -C "$work" package
mv "$work/archive" "$out/org.barline.unity-$version.tgz"
echo "$out/org.barline.unity-$version.tgz"
