# shellcheck shell=bash
# Every host, each against `barline render`. Bevy is slow to build, so it runs only when the stage is named.

for host in c dotnet web ${CI_EXPLICIT:+bevy}; do
  echo "-- $host"
  started=$SECONDS
  bash -euo pipefail ".ci/stages/$host.sh"
  echo "-- $host passed in $((SECONDS - started)) s"
done
