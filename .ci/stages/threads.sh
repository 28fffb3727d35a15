#!/usr/bin/env bash
# Runs the tests in which threads hand each other audio, requests and the renderer, under ThreadSanitizer.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

# The sanitizer must see the standard library's locks too, so that is built from its source.
rust=$(conda_env rust-sanitizer rust=1.94.0 rust-src=1.94.0)
export PATH=$rust/bin:$PATH RUSTC_BOOTSTRAP=1
host=$(rustc --print host-tuple)
export RUSTFLAGS="-Zsanitizer=thread -Clinker=cc" TSAN_OPTIONS=halt_on_error=1
export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_TARGET_DIR=$CI_CACHE/target-sanitizer

# The sanitizer's runtime cannot start under the wide address randomisation of some kernels.
runner=()
if setarch -R true 2>/dev/null; then runner=(setarch -R); fi
"${runner[@]}" cargo test --locked -Zbuild-std --target "$host" -p barline --lib --test all -- handover_
