# shellcheck shell=bash
# Other systems, on the oldest supported Rust: Linux, Windows and macOS type-checked, the NEON mixer run under qemu,
# and the workflow that tests on the real ones linted.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross shellcheck
"$(conda_env actionlint actionlint=1.7)/bin/actionlint" .github/workflows/*.yml

PATH=$(oldest_rust)/bin:$PATH
# Another compiler would rebuild everything in the usual folder.
export CARGO_TARGET_DIR=$PWD/target/oldest-rust
rustc --version

# There is no C compiler for Windows or macOS here. A check links nothing, so an empty file stands in for miniaudio.
export MAUDIO_EXTERNAL_LIB_DIR=$CARGO_TARGET_DIR/miniaudio
targets=(aarch64-unknown-linux-gnu x86_64-pc-windows-msvc aarch64-apple-darwin)
unbuilt=()
for target in "${targets[@]}"; do
  # The Vorbis encoder's C is left out in the same way: a setting for its library takes the place of its build script.
  unbuilt+=("--config=target.$target."{ogg,vorbis}".rustc-link-lib=[]")
  folder=$MAUDIO_EXTERNAL_LIB_DIR/miniaudio-0.11.23/$target
  mkdir -p "$folder"
  touch "$folder"/{miniaudio.lib,libminiaudio.a}
done
cargo check --locked -p barline -p barline-runtime -p barline-c -p barline-cli --features maudio-sys/supplybin \
  "${unbuilt[@]}" "${targets[@]/#/--target=}"
cargo check --locked -p barline-c --no-default-features --target "${targets[0]}"

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
cargo test --locked -p barline-core --lib --target aarch64-unknown-linux-gnu mix::
