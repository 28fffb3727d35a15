# shellcheck shell=bash
# The README's test command, with the sound server, the encoders and the validator without which some tests are skipped.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install pulseaudio pulseaudio-utils ffmpeg lame vorbis-tools opus-tools flac sox tmux
PATH=$(conda_env jsonschema python=3.12 jsonschema=4)/bin:$PATH
cargo test --workspace --locked
