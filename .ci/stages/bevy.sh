# shellcheck shell=bash
# The Bevy plugin: headless apps against `barline render`, and the example played from a pipe.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

[ -x target/debug/barline ] || cargo build --locked
host_fixture hosts/bevy/assets/music
(
  cd hosts/bevy || exit
  cargo fmt --check
  # The fixture is WAV, and the main workspace tests the other formats.
  cargo test --no-default-features

  # Draws the sword, and quits once the fight's music has been heard.
  log=target/duel.log
  : >"$log"
  # shellcheck disable=SC2094
  { echo; for _ in {1..300}; do grep -q 'combat 1:1' "$log" && break; sleep 0.1; done; } |
    BEVY_ASSET_ROOT=$PWD target/debug/examples/duel >>"$log"
  grep 'combat 1:1' "$log"
)
