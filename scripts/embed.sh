#!/bin/sh
# Prints C source that defines NAME, a list of `struct embedded_file` holding each FILE.
# usage: embed.sh NAME FILE...
set -eu

name=$1
shift

echo '#include "base/embedded.h"'
echo "const struct embedded_file ${name}[] = {"
for file; do
    # An array of bytes, because C compilers need not accept long string literals.
    echo "{\"$file\", (const char *)(const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{0, 0}};'
