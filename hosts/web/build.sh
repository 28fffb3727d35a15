#!/usr/bin/env bash
# Builds dist/. Arguments go to cargo, such as `--no-default-features --features opus`.
set -euo pipefail
cd "$(dirname "$0")"

export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-../../target/web}
# Short paths keep the builder's home folder out of the download.
export CARGO_ENCODED_RUSTFLAGS="-Ctarget-feature=+simd128"$'\x1f'"--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src="
cargo rustc -p barline-wasm --crate-type cdylib --profile wasm --target wasm32-unknown-unknown "$@"
rm -rf dist
mkdir dist
cp "$CARGO_TARGET_DIR/wasm32-unknown-unknown/wasm/barline_wasm.wasm" dist/barline.wasm

# Each script stands alone, since a game's bundler copies a worklet without following its imports.
npx esbuild src/{index,worker,worklet}.ts --bundle --format=esm --target=es2022 --outdir=dist --log-level=warning
npx tsc --emitDeclarationOnly
