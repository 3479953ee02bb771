#!/bin/sh
# Usage: embed.sh SYMBOL FILE...
# Prints C source for `const tbp_resource SYMBOL[]`, which holds the files (see resource.h).
set -eu

symbol=$1
shift
echo '#include "core/base/resource.h"'
index=0
for file; do
    echo "static const unsigned char data${index}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    index=$((index + 1))
done
echo "const tbp_resource ${symbol}[] = {"
index=0
for file; do
    echo "{\"${file##*/}\", data$index, sizeof data$index - 1},"
    index=$((index + 1))
done
echo '{0}};'
