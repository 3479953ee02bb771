#!/usr/bin/env bash
# Usage: run.sh SECONDS [TARGET...]
# Builds libFuzzer targets with clang in ./fuzz, and runs them side by side under ASan and UBSan.
set -euo pipefail

here=$(realpath "$(dirname "$0")")
seconds=$1
shift
(($#)) || set -- profile trace table profiler database spool host log plan settings fatbin ptx space variant sweep experiment
mkdir -p fuzz
cd fuzz
[[ -f Makefile ]] || "$here/../../configure" -q CC=clang --enable-sanitizers --without-cuda \
    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link'
make -s -j "$(nproc)" tests/fuzz/fuzzer

# An empty PATH keeps a report's magic number from starting the vendor's converter.
fuzz() (
    mkdir -p "$1/corpus"
    cd "$1"
    cp "$here/seeds/$1"-* corpus
    status=clean
    PATH='' FUZZ_TARGET=$1 ../tests/fuzz/fuzzer -max_total_time="$seconds" -timeout=60 \
        -max_len=16384 -print_final_stats=1 -artifact_prefix="$1-" corpus >log 2>&1 ||
        status="FAILED, see $PWD/log"
    echo "$1: $(sed -n 's/^stat::number_of_executed_units: *//p' log) inputs, $status"
    [[ $status == clean ]]
)

runs=()
for target; do
    fuzz "$target" &
    runs+=($!)
done
failed=0
for run in "${runs[@]}"; do
    wait "$run" || failed=1
done
exit $failed
