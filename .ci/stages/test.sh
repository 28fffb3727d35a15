# shellcheck shell=bash
# The README's test command, with the sound server and the encoders without which some tests are skipped.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install pulseaudio pulseaudio-utils ffmpeg lame vorbis-tools opus-tools flac
cargo test --workspace --locked
