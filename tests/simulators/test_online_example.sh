#!/usr/bin/env bash
# The online sampler's example, built as a simulator's author would: alone, as C and as C++.
set -u
online=${TBPOINT_SOURCE:?}/core/online
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

echo 1..2
cc -std=c99 -c "$online/sampler.c" "$online/load.c"
for compiler in cc c++; do
    if ! command -v $compiler >/dev/null; then
        echo "ok - the example, built by $compiler # SKIP there is no $compiler"
    elif $compiler -I"$online" "$online/example.c" sampler.o load.o -o example &&
        ./example | awk '/^in full/ { full = $3 } /^sampled/ { sampled = $2; simulated = $6 }
            END { exit !(full == 175000 && (sampled / full - 1) ^ 2 < 1e-4 && simulated < full / 100) }'; then
        echo "ok - the example, built by $compiler"
    else
        echo "not ok - the example, built by $compiler"
        ./example | sed 's/^/# /'
    fi
done
