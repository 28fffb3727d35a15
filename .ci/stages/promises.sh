# shellcheck shell=bash
# The public API and the flags against their snapshots. Every public item must be documented, with no broken link.
RUSTDOCFLAGS="-D warnings" python3 promises/snapshot.py
