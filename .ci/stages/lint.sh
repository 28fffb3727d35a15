# shellcheck shell=bash
# Formatting and lints for the Rust workspace and the shell scripts. Each host's stage lints its own language.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install shellcheck
cargo fmt --all --check
cargo clippy --workspace --all-targets --locked -- -D warnings
git grep -lE '^#(!.*(ba)?sh$| shellcheck shell=)' | xargs shellcheck -x
