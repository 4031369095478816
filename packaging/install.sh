#!/bin/sh
# Installs what was built, or removes it. Both go by one list, so they cannot disagree.
# usage: [DESTDIR=DIR] PREFIX=DIR [ZSH_COMPLETIONS=DIR] install.sh install|uninstall BUILD_DIR
set -eu

action=$1
build=$2
# Not every shell expands the tilde in `make PREFIX=~/.local`.
case $PREFIX in
\~ | \~/*) PREFIX=$HOME${PREFIX#\~} ;;
esac
root=${DESTDIR:-}$PREFIX

# each_file FUNCTION: calls it with a mode, a source and a place under the prefix.
each_file() {
    "$1" 755 "$build/triage" bin/triage
    "$1" 644 "$build/packaging/triage.1" share/man/man1/triage.1
    "$1" 644 "$build/packaging/triage.bash" share/bash-completion/completions/triage
    "$1" 644 "$build/packaging/triage.zsh" "${ZSH_COMPLETIONS:-share/zsh/site-functions}/_triage"
    for file in docs/*.schema.json; do
        "$1" 644 "$file" "share/triage/${file#docs/}"
    done
    # As they lie in the source, so that the links between them work.
    for file in README.md LICENSE action.yml docs/*.* examples/*; do
        "$1" 644 "$file" "share/doc/triage/$file"
    done
}

put() {
    install -D -m "$1" -- "$2" "$root/$3"
}

take_away() {
    rm -f -- "$root/$3"
}

case $action in
install)
    each_file put
    ;;
uninstall)
    each_file take_away
    # Other directories are shared with other programs.
    for directory in doc/triage/docs doc/triage/examples doc/triage triage; do
        [ ! -d "$root/share/$directory" ] ||
            rmdir --ignore-fail-on-non-empty -- "$root/share/$directory"
    done
    ;;
*)
    echo "install.sh: expected install or uninstall, found '$action'" >&2
    exit 2
    ;;
esac
