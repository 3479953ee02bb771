#!/bin/sh
# Usage: tests/gpu/run.sh [FOLDER]
# Checks the collector on a real GPU, with only a C compiler and the CUDA Toolkit. Prints TAP, and
# leaves every log and spool in FOLDER (gpu-results); `tbpoint import` reads those anywhere.
# Set CUDA_HOME to choose the toolkit, and ARCH (such as sm_90) if the GPU is not to be asked.
# shellcheck disable=SC2016,SC2317 # awk takes quoted programs; checks are called by name
set -u

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
root=$here/../..
nvcc=$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)
cuda=${CUDA_HOME:-${nvcc%/bin/nvcc}}
PATH=$cuda/bin:$PATH
results=${1:-gpu-results}
SKIPPED=77

[ ! -e "$results" ] || { echo "Bail out! $results exists; name another folder" && exit 1; }
mkdir -p "$results" && cd "$results" || exit 1

build() {
    cupti=$cuda/extras/CUPTI/lib64
    [ -d "$cupti" ] || cupti=$cuda/lib64
    set -- -std=c11 -O2 -g -pthread -D_GNU_SOURCE -I"$root" -I"$cuda/include" -I"$cuda/extras/CUPTI/include"
    "${CC:-cc}" "$@" -shared -fPIC -fvisibility=hidden -Wl,-z,nodelete -DTBP_CUPTI_FOLDER="\"$cupti\"" \
        "$root"/collectors/cupti/*.c "$root"/core/ptx/*.c "$root"/core/base/diag.c \
        "$root"/core/base/memory.c -ldl -o collector.so &&
        "${CC:-cc}" "$@" "$here/workload.c" -L"$cuda/lib64/stubs" -l:libcuda.so -o workload &&
        nvcc -arch="$ARCH" -fatbin "$here/kernels.cu" -o kernels.fatbin &&
        nvcc -arch="$ARCH" -lineinfo -cubin "$here/kernels.cu" -o kernels.cubin &&
        nvcc -arch="$ARCH" "$here/features.cu" -o features
}

# recorded FOLDER MODE PROGRAM...
recorded() (
    mkdir -p "$1"
    export CUDA_INJECTION64_PATH="$PWD/collector.so" TBPOINT_RECORD_FOLDER="$PWD/$1" TBPOINT_RECORD_MODE="$2"
    shift 2
    timeout 600 "$@"
)

by_hand=$here/by_hand.ptx
lines() { cat "$2"/*.spool | grep -c "$1"; }
expect() { [ "$1" = "$2" ] || { echo "got '$1', expected '$2'" && false; }; }

# Prints "KERNEL counted" or "KERNEL: REASON" for each launch.
coverage() {
    awk 'FNR == 1 { n = 0 } $1 == "text" { texts[n++] = substr($0, 6) }
         $1 == "call" { print texts[$3] ($14 == "-" ? " counted" : ": " texts[$14]) }
         $1 == "failed" || $1 == "note"' "$1"/count*.spool
}

# unchanged FOLDER PROGRAM...: the output is the same unrecorded, counted and timed.
unchanged() {
    name=$1 && shift
    timeout 600 "$@" >"$name.expected" || return
    for mode in count time; do
        recorded "$name" $mode "$@" >"$name.$mode" && diff "$name.expected" "$name.$mode" || return 1
    done
    coverage "$name" | sort | uniq -c
}

# closed_forms FOLDER IMAGE SCENARIO LOADING
closed_forms() {
    unchanged "$1" ./workload "$2" "$by_hand" "$3" "$4" && awk -f "$here/counts.awk" "$1"/count*.spool
}

counts_repeat() {
    recorded again count ./workload kernels.fatbin "$by_hand" >/dev/null &&
        awk -v list=1 -f "$here/counts.awk" module/count*.spool >first.blocks && [ -s first.blocks ] &&
        awk -v list=1 -f "$here/counts.awk" again/count*.spool | diff first.blocks -
}

every_launch_is_timed() {
    expect "$(awk '$1 == "run" && $14 > 0 && $15 > $14' module/time*.spool | wc -l)" 16 &&
        grep '^device' module/time*.spool
}

# The first three launches have strides 1, 2 and 32.
sectors_agree_with_ncu() {
    command -v ncu || return $SKIPPED
    stem=l1tex__t_sectors_pipe_lsu_mem_global_op
    timeout 600 ncu --csv --print-units base --launch-count 3 --metrics ${stem}_ld.sum,${stem}_st.sum \
        ./workload kernels.fatbin "$by_hand" >ncu.csv
    if grep ERR_NVGPUCTRPERM ncu.csv; then return $SKIPPED; fi
    expect "$(awk '$1 == "call" { n++ } $1 == "blocks" { sum[n] += $2 * $5 }
                   END { print sum[1], sum[2], sum[3] }' module/count*.spool)" \
        "$(awk -F'"' '/t_sectors/ { value = $(NF - 1); gsub(/[^0-9]/, "", value); sum[$2] += value }
                      END { print sum[0], sum[1], sum[2] }' ncu.csv)"
}

runtime_features() {
    unchanged features.spools ./features || return 1
    expect "$(coverage features.spools | grep -v ' counted$')" 'indirect: it calls through a pointer'
}

graphs() {
    unchanged graph ./workload kernels.fatbin "$by_hand" graph &&
        expect "$(coverage graph | grep -c ' counted$') $(lines '^run.*[0-9]$' graph)" '2 8'
}

threads() {
    recorded threads count ./workload kernels.fatbin "$by_hand" threads &&
        expect "$(awk -f "$here/counts.awk" threads/*.spool)" '24 launches agree'
}

two_processes() {
    recorded ranks count sh -c 'RANK=0 "$@" & RANK=1 "$@"; wait' sh ./workload kernels.fatbin "$by_hand" three &&
        expect "$(lines '^process [01] ' ranks) $(lines '^end' ranks) $(coverage ranks | grep -c ' counted$')" '2 2 6'
}

abrupt_end() {
    recorded "$1" count ./workload kernels.fatbin "$by_hand" "$1"
    expect "$(awk -f "$here/counts.awk" "$1"/*.spool) $(lines '^end' "$1")" '3 launches agree 0'
}

# framework NAME PATTERN: the coverage must have a line that matches.
framework() {
    command -v python3 || return $SKIPPED
    unchanged "$1" env CUPY_COMPILE_WITH_PTX=1 python3 "$here/frameworks.py" "$1" &&
        coverage "$1" | grep -q "$2"
}

# slowdown MODE LIMIT, by the best of three runs each.
slowdown() {
    set -- "$1" "$2" ./workload kernels.fatbin "$by_hand" heavy
    mode=$1 limit=$2 && shift 2
    plain=$(for _ in 1 2 3; do timeout 600 "$@"; done | sort -n | head -n 1)
    slowed=$(for run in 1 2 3; do recorded "heavy-$mode-$run" "$mode" "$@"; done | sort -n | head -n 1)
    # Those spools are large, and tell nothing new.
    runs=$(lines '^run' "heavy-$mode-1")
    uncounted=$(lines '^call.*[0-9]$' "heavy-$mode-1")
    rm -r "heavy-$mode"-?
    expect "$runs $uncounted" '201 0' && awk -v plain="$plain" -v slowed="$slowed" -v limit="$limit" 'BEGIN {
        if (!(plain > 0 && slowed > 0)) exit 1
        printf "%.3f times: %s s against %s s\n", slowed / plain, slowed, plain
        exit slowed / plain >= limit }'
}

number=0 failures=0
check() {
    title=$1 && shift
    number=$((number + 1))
    ("$@") >"$number.log" 2>&1
    case $? in
    0) echo "ok $number - $title" ;;
    "$SKIPPED") echo "ok $number - $title # SKIP not installed, or not permitted" ;;
    *) echo "not ok $number - $title" && failures=$((failures + 1)) ;;
    esac
    tail -n 12 "$number.log" | cut -c 1-200 | sed 's/^/# /'
}

if [ -z "${ARCH:-}" ]; then
    ARCH=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
        sed -n '1s/^\([0-9]*\)\.\([0-9]\)$/sm_\1\2/p')
    [ -n "$ARCH" ] || { echo 'Bail out! nvidia-smi finds no GPU' && exit 1; }
fi
{ nvidia-smi; nvcc --version; } >machine.log 2>&1
build >build.log 2>&1 || { cat build.log && echo 'Bail out! the build failed' && exit 1; }

check 'closed forms, from a module' closed_forms module kernels.fatbin all memory
check 'closed forms, from a library and its kernels' closed_forms library kernels.fatbin all library
check "closed forms, from a library's module" closed_forms library-module kernels.fatbin all library-module
check 'closed forms, from a cubin with line info' closed_forms cubin kernels.cubin all file
check 'unloading and a reset' closed_forms reload kernels.fatbin reload library
check 'a fork' closed_forms fork kernels.fatbin fork memory
check 'a refused launch' closed_forms refused kernels.fatbin refused memory
check 'counts repeat' counts_repeat
check 'every launch is timed' every_launch_is_timed
check 'sectors agree with ncu' sectors_agree_with_ncu
check 'the runtime: variables, printf, clusters, cooperative grids, CUB' runtime_features
check 'graphs' graphs
check 'threads and streams' threads
check 'two processes' two_processes
check '_exit' abrupt_end quit
check 'SIGKILL' abrupt_end die
check 'Triton is counted' framework triton '^tripled.* counted$'
check 'CuPy is counted' framework cupy ' counted$'
check 'PyTorch is listed' framework pytorch elementwise
check 'a program with torch.profiler still runs' framework profiler elementwise
check 'timing costs under 5%' slowdown time 1.05
check 'counting costs under 5 times' slowdown count 5
echo "1..$number"
[ $failures -eq 0 ]
