#!/bin/sh
# Packs what was built as triage_VERSION_ARCHITECTURE.deb. It needs neither root nor fakeroot.
# usage: make-deb.sh BUILD_DIR OUTPUT_DIR
set -eu
umask 022

build=$1
output=$(realpath "$2")
version=$("$build/triage" --version | sed -n '1s/^triage //p')
# With the last commit's time on every file, one commit always gives the same package.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

# Debian's tools expect to run beside a directory of this name.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
tree=$work/debian/triage
docs=$tree/usr/share/doc/triage
mkdir -p "$tree/DEBIAN"

write_changelog() {
    cat <<EOF
triage ($version) unstable; urgency=medium

  * Version $version. The source's git history lists the changes.

 -- $(sed -n 's/^Maintainer: //p' packaging/debian/control)  $(date -u -R -d "@$SOURCE_DATE_EPOCH")
EOF
}

# source_of PACKAGE: as Built-Using names it.
source_of() {
    # shellcheck disable=SC2016  # the variables are dpkg's
    dpkg-query -W -f '${source:Package} (= ${source:Version})' "$1"
}

lay_out_files() {
    DESTDIR=$tree PREFIX=/usr ZSH_COMPLETIONS=share/zsh/vendor-completions \
        packaging/install.sh install "$build"
    strip --remove-section=.comment --remove-section=.note "$tree/usr/bin/triage"
    rm "$docs/LICENSE"
    install -m 644 packaging/debian/copyright "$docs/copyright"
    ln -s copyright "$docs/LICENSE"
    write_changelog | tee "$work/debian/changelog" >"$docs/changelog"
    gzip -9n "$docs/changelog" "$tree/usr/share/man/man1/triage.1"
}

write_control_files() {
    cp packaging/debian/control "$work/debian"
    cd "$work"
    dpkg-shlibdeps "$tree/usr/bin/triage"
    built_using="$(source_of libiberty-dev), $(source_of libxxhash-dev)"
    dpkg-gencontrol -P"$tree" -Vbuilt:Using="$built_using"
    cd "$tree"
    find usr -type f | LC_ALL=C sort | xargs md5sum >DEBIAN/md5sums
}

lay_out_files
write_control_files
dpkg-deb --root-owner-group --build "$tree" "$output"
