#!/bin/sh
# Installs a program that tests or benchmarks compare us with, from conda-forge. What needs it is
# skipped if that cannot be done.
# usage: install-peer.sh DIRECTORY PACKAGE
set -eu

[ ! -d "$1/conda-meta" ] || exit 0
if ! command -v micromamba >/dev/null; then
    echo "setup: without micromamba, $2 is not installed" >&2
elif ! micromamba create --quiet --yes --prefix "$(realpath -m "$1")" --channel conda-forge "$2" >/dev/null; then
    rm -rf "$1"
    echo "setup: $2 could not be installed" >&2
fi
