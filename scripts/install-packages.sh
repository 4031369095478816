#!/bin/sh
# Installs those of the named Debian packages that are missing.
# usage: install-packages.sh PACKAGE...
set -eu

if ! command -v apt-get >/dev/null; then
    echo "setup needs apt-get; on this system, install the equivalents of: $*" >&2
    exit 1
fi

for package; do
    shift
    if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
        set -- "$@" "$package"
    fi
done
[ $# -gt 0 ] || exit 0

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    else
        sudo "$@"
    fi
}

as_root apt-get update -qq
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
