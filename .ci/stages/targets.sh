# shellcheck shell=bash
# The libraries on the oldest supported Rust: checked for Linux, Windows and macOS, and the NEON mixer run under qemu.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
PATH=$(oldest_rust)/bin:$PATH
# Another compiler would rebuild everything in the usual folder.
export CARGO_TARGET_DIR=target/oldest-rust
rustc --version

# The device feature compiles C, for which there is no Windows or macOS toolchain here.
for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do
  cargo check --locked -p barline --no-default-features --target "$target"
done
cargo check --locked -p barline-cli

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
cargo test --locked -p barline-core --lib --target aarch64-unknown-linux-gnu mix::
