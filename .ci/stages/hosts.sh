# shellcheck shell=bash
# Every host, each against `barline render`. Bevy is slow to build, so it runs only when the stage is named.
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

linters=$(conda_env python-linters ruff=0.16 mypy=2)
"$linters/bin/ruff" check --no-cache --line-length 120 hosts/fixture
"$linters/bin/ruff" format --no-cache --line-length 120 --check hosts/fixture
"$linters/bin/mypy" --strict --cache-dir target/mypy hosts/fixture

for host in c dotnet web ${CI_EXPLICIT:+bevy}; do
  echo "-- $host"
  started=$SECONDS
  bash -euo pipefail ".ci/stages/$host.sh"
  echo "-- $host passed in $((SECONDS - started)) s"
done
