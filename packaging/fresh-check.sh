#!/bin/bash
# Tries the last commit in fresh copies of Debian 12, as someone with nothing installed would.
# It needs root, debootstrap, and the package source that this machine's apt uses.
#
# usage: fresh-check.sh CHECK...
#          demo   from a clone, `make setup demo` works by itself
#          test   so does `make setup test`
#          deb    `make setup deb` gives a package that works where there is no checkout
#        fresh-check.sh enter COPY [COMMAND]    look into a copy that a failed check has left
#
# The bootstrapped base is kept in $FRESH_DIR, for the next run.
set -euo pipefail

source_dir=$(realpath "$(dirname "$0")/..")
work=${FRESH_DIR:-/tmp/triage-fresh}
suite=bookworm

fail() {
    echo "fresh-check: $*" >&2
    exit 1
}

# Prints "URL SUITE" for each part of Debian 12 that apt knows here.
debian_sources() {
    # shellcheck disable=SC2016  # the variables are apt's
    apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Origin: Debian' |
        grep -E " $suite(-updates|-security)?\$" | sort -u || true
}

# All mounts are made in a namespace, which takes them and any stray process with it when it ends.
# So nothing is ever mounted under a directory that we remove.
isolated() {
    unshare --mount --pid --fork --kill-child "$@"
}

make_base() {
    [ ! -d "$work/base" ] || return 0
    local partial=$work/base.partial sources mirror proxy=''
    sources=$(debian_sources)
    mirror=$(awk -v suite=$suite '$2 == suite { print $1; exit }' <<<"$sources")
    eval "$(apt-config shell proxy Acquire::http::Proxy)"

    rm -rf --one-file-system "$partial"
    http_proxy=${proxy:-${http_proxy:-}} isolated --mount-proc \
        debootstrap --variant=minbase $suite "$partial" ${mirror:+"$mirror"}
    [ -z "$mirror" ] || awk '{ print "deb", $0, "main" }' <<<"$sources" >"$partial/etc/apt/sources.list"
    apt-config dump | grep -i -E '^Acquire::(https?::|Check-)' >"$partial/etc/apt/apt.conf.d/90host" || true
    rm -f "$partial"/var/cache/apt/archives/*.deb
    mv "$partial" "$work/base"
}

discard() {
    rm -rf --one-file-system "${work:?}/$1"
}

make_copy() {
    discard "$1"
    cp -a --reflink=auto "$work/base" "$work/$1"
    cp -L --remove-destination /etc/resolv.conf /etc/hosts "$work/$1/etc"
}

# inside COPY SCRIPT: runs the script there, with nothing of our environment but the proxy.
inside() {
    local name environment=(HOME=/root "TERM=${TERM:-dumb}" PATH=/usr/sbin:/usr/bin:/sbin:/bin)
    for name in http_proxy https_proxy no_proxy; do
        [ -z "${!name:-}" ] || environment+=("$name=${!name}")
    done
    # The shell stays, as process 1, to reap orphans.
    # shellcheck disable=SC2016  # the arguments are the inner shell's
    isolated bash -ec '
        mount -t proc proc "$1/proc"
        mount -t sysfs -o ro sysfs "$1/sys"
        mount -t devpts -o newinstance,ptmxmode=666 devpts "$1/dev/pts"
        mount -t tmpfs tmpfs "$1/dev/shm"
        chroot "$@"
        exit' fresh-check "$work/$1" env -i "${environment[@]}" bash -euo pipefail -c "$2"
}

# install_in COPY PACKAGE...
install_in() {
    inside "$1" "apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ${*:2}"
}

# A copy with make, which is all that the README asks for, and a clone in /root/triage.
make_copy_with_clone() {
    make_copy "$1"
    install_in "$1" make git
    # So that `make setup` starts as it does in a container image.
    rm -rf "$work/$1"/var/lib/apt/lists/*
    git init --quiet --bare --initial-branch=main "$work/$1/srv/triage.git"
    git -C "$source_dir" push --quiet "$work/$1/srv/triage.git" HEAD:refs/heads/main
    inside "$1" 'git clone --quiet file:///srv/triage.git /root/triage'
}

check_demo() {
    make_copy_with_clone demo
    inside demo 'cd /root/triage; make setup demo | tee /root/log; grep -q "\[long-compile" /root/log'
    discard demo
}

check_test() {
    make_copy_with_clone test
    inside test 'cd /root/triage; make setup test'
    discard test
}

# Leaves the package and some evidence in /samples of the copy "builder".
build_package_and_samples() {
    make_copy_with_clone builder
    inside builder 'cd /root/triage; MAKEFLAGS=-s make setup deb'
    install_in builder gdb-minimal xz-utils
    inside builder '
        mkdir -p /samples/build
        cd /samples
        cp /root/triage/build/*.deb build
        cp /root/triage/tests/fixtures/deadlock.txt /root/triage/packaging/try-installed.sh .
        tar -xf /root/triage/tests/bp/samples/made.tar.xz --strip-components=2 made/a1_no_index
        gcc -D_GNU_SOURCE -pthread -g -o crashes /root/triage/tests/cores/programs/crashes.c
        gdb -nx -batch -ex run -ex "gcore core" --args ./crashes null-read'
}

check_deb() {
    build_package_and_samples
    make_copy user
    mv "$work/builder/samples" "$work/user/samples"
    discard builder

    install_in user '/samples/build/*.deb'
    inside user 'cd /samples; setpriv --reuid=nobody --regid=nogroup --clear-groups ./try-installed.sh'
    # With what it recommends, no library is absent. Purged, it leaves nothing.
    # shellcheck disable=SC2016  # for the inner shell
    inside user '
        export DEBIAN_FRONTEND=noninteractive
        apt-get purge -y -qq triage
        [ -z "$(find /usr /etc -name "*triage*")" ]
        cd /samples
        apt install ./build/triage_*.deb -y -qq
        triage --version
        [[ $(triage --version) != *absent* ]]'
    discard user
}

[ "$(id -u)" -eq 0 ] || fail "debootstrap and chroot need root"
[ $# -gt 0 ] || fail "expected demo, test or deb"
[ -e "$work" ] || mkdir -m 700 "$work"
if [ -L "$work" ] || [ ! -O "$work" ]; then
    fail "$work is not a directory of root's; set FRESH_DIR"
fi

if [ "$1" = enter ]; then
    [ -d "$work/${2:-}/usr" ] || fail "there is no copy '${2:-}' in $work"
    inside "$2" "${3:-bash}"
    exit
fi

for check; do
    [ "$(type -t "check_$check")" = function ] || fail "expected demo, test or deb, found '$check'"
done
make_base
for check; do
    "check_$check" </dev/null
    echo "fresh-check: $check passed"
done
