#!/usr/bin/env bash
# Writes the C archive for this machine into a folder, and prints its path: `hosts/c/package.sh FOLDER [release|dev]`.
set -euo pipefail
mkdir -p "${1:?usage: package.sh FOLDER [release|dev]}"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")"

built=$(./build.sh "${2:-release}")
version=$(cargo pkgid | sed 's/.*[@#]//')
target=$(rustc --print host-tuple)
name=barline-c-$version-$target
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/$name

mkdir -p "$root"/lib/{pkgconfig,cmake/barline}
cp -R include examples README.md "$root"
find ../.. -maxdepth 1 -name 'LICENSE*' -exec cp {} "$root" \;
# `system` is what the static library needs of the system.
case $target in
  *-windows-msvc)
    mkdir "$root/bin"
    cp "$built/barline.dll" "$root/bin"
    cp "$built"/barline.{lib,dll.lib} "$root/lib"
    system="-lkernel32 -lntdll -luserenv -lws2_32 -ldbghelp -ladvapi32 -lbcrypt -lole32"
    ;;
  *-apple-*)
    cp "$built"/libbarline.{a,dylib} "$root/lib"
    system="-liconv -framework CoreFoundation -framework CoreAudio -framework AudioToolbox"
    ;;
  *)
    cp "$built"/libbarline.{a,so} "$root/lib"
    system="-lpthread -ldl -lm"
    ;;
esac

fill() { sed "s/@VERSION@/$version/; s/@SYSTEM@/$system/" "packaging/$1" >"$root/lib/$2/$1"; }
fill barline.pc pkgconfig
fill barline-config.cmake cmake/barline
fill barline-config-version.cmake cmake/barline

(cd "$work" && tar -czf archive "$name")
mv "$work/archive" "$out/$name.tar.gz"
echo "$out/$name.tar.gz"
