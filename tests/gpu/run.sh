#!/bin/sh
# Usage: tests/gpu/run.sh [FOLDER]
# Checks the collector on a real GPU, with only a C compiler and the CUDA Toolkit. Prints TAP, and
# leaves every log and spool in FOLDER (gpu-results); `tbpoint import` reads those anywhere.
# The most telling checks come first, and any that would start after nine minutes are skipped.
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
DEADLINE=$(($(date +%s) + 540))

[ ! -e "$results" ] || { echo "Bail out! $results exists; name another folder" && exit 1; }
mkdir -p "$results" && cd "$results" || exit 1

build() {
    cupti=$cuda/extras/CUPTI/lib64
    [ -d "$cupti" ] || cupti=$cuda/lib64
    [ -d "$cupti" ] || cupti=$cuda/lib
    set -- -std=c11 -O2 -g -pthread -D_GNU_SOURCE -I"$root" -I"$cuda/include" -I"$cuda/extras/CUPTI/include" \
        -idirafter "$root/collectors/cupti/c-only"
    "${CC:-cc}" "$@" -shared -fPIC -fvisibility=hidden -Wl,-z,nodelete -DTBP_CUPTI_FOLDER="\"$cupti\"" \
        "$root"/collectors/cupti/*.c "$root"/core/ptx/*.c "$root"/core/base/diag.c \
        "$root"/core/base/memory.c -ldl -o collector.so &&
        "${CC:-cc}" "$@" "$here/workload.c" "$here/session.c" -L"$cuda/lib64/stubs" -L"$cuda/lib/stubs" \
            -l:libcuda.so -ldl -o workload &&
        nvcc -arch="$ARCH" -fatbin "$here/kernels.cu" -o kernels.fatbin &&
        nvcc -arch="$ARCH" -lineinfo -cubin "$here/kernels.cu" -o kernels.cubin &&
        nvcc -arch="$ARCH" "$here/features.cu" -o features
}

# No program may take the run past ten minutes.
limited() {
    left=$((DEADLINE + 50 - $(date +%s)))
    timeout -s KILL $((left > 90 ? 90 : left > 1 ? left : 1)) "$@"
}

# recorded FOLDER MODE PROGRAM...
recorded() (
    mkdir -p "$1"
    export CUDA_INJECTION64_PATH="$PWD/collector.so" NVTX_INJECTION64_PATH="$PWD/collector.so"
    export TBPOINT_RECORD_FOLDER="$PWD/$1" TBPOINT_RECORD_MODE="$2"
    shift 2
    limited "$@"
)

by_hand=$here/by_hand.ptx
lines() { cat "$2"/*.spool | grep -c "$1"; }
spelt_out() { awk -f "$here/spool.awk" "$1"/count*.spool; }
agreeing() { spelt_out "$1" | awk -f "$here/counts.awk"; }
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
    limited "$@" >"$name.expected" || return
    for mode in count time; do
        recorded "$name" $mode "$@" >"$name.$mode" && diff "$name.expected" "$name.$mode" || return 1
    done
    coverage "$name" | sort | uniq -c
}

# closed_forms FOLDER IMAGE SCENARIO LOADING
closed_forms() {
    unchanged "$1" ./workload "$2" "$by_hand" "$3" "$4" && agreeing "$1"
}

counts_repeat() {
    recorded again count ./workload kernels.fatbin "$by_hand" >/dev/null &&
        spelt_out module | awk -v list=1 -f "$here/counts.awk" >first.blocks && [ -s first.blocks ] &&
        spelt_out again | awk -v list=1 -f "$here/counts.awk" | diff first.blocks -
}

nodes() { awk '$1 == "run" && $16 != "-"' "$1"/*.spool | wc -l; }
timed_runs() { awk '$1 == "run" && $14 > 0 && $15 > $14' "$1"/*.spool | wc -l; }

# scenario FOLDER MODE SCENARIO: its results must be those of an unrecorded run.
scenario() {
    limited ./workload kernels.fatbin "$by_hand" "$3" >"$1.expected" &&
        recorded "$1" "$2" ./workload kernels.fatbin "$by_hand" "$3" | diff "$1.expected" - &&
        expect "$(lines '^end' "$1") $(lines '^displaced\|^failed' "$1")" '1 0'
}

every_launch_is_timed() {
    scenario timed time all && expect "$(timed_runs timed) $(lines '^call' timed)" '16 16' &&
        grep '^device\|^uuid\|^identity\|^versions' timed/*.spool &&
        expect "$(awk '$1 == "call" { called[$2] } $1 == "run" && $2 in called' timed/*.spool | wc -l)" 16
}

# profiled FOLDER PROGRAM...: skips, with the collector's reason, if counters are withheld.
profiled() {
    name=$1 && shift
    limited "$@" >"$name.expected" || return
    recorded "$name" launches "$@" >"$name.out" && diff "$name.expected" "$name.out" || return 1
    if grep 'no counters: .*\(administrators\|hypervisor\|holds the\|12\.6\)' "$name"/*.spool; then
        [ "$(timed_runs "$name")" -gt 0 ] && return $SKIPPED
    fi
    ! grep '^note\|^failed\|^batch [0-9]* [1-9]' "$name"/*.spool
}

# ranges_fit SCENARIO RANGES BLOCKS
ranges_fit() {
    profiled "ranges-$1" ./workload kernels.fatbin "$by_hand" "$1" || return
    expect "$(awk '$1 == "counters" { n++; blocks += $2 } END { print n, blocks }' "ranges-$1"/*.spool)" "$2 $3"
}

# The first three launches have strides 1, 2 and 32.
strided_sectors() {
    spelt_out module | awk '$1 == "call" { n++ } $1 == "blocks" { sum[n] += $2 * $5 } END { print sum[1], sum[2], sum[3] }'
}

sectors_agree_with_the_hardware() {
    grep -q '^counters' ranges-all/*.spool || return $SKIPPED
    expect "$(awk '$1 == "counters" && n++ < 3 { print $6 }' ranges-all/*.spool | xargs)" "$(strided_sectors)"
}

sectors_agree_with_ncu() {
    command -v ncu || return $SKIPPED
    stem=l1tex__t_sectors_pipe_lsu_mem_global_op
    limited ncu --csv --print-units base --launch-count 3 --metrics ${stem}_ld.sum,${stem}_st.sum \
        ./workload kernels.fatbin "$by_hand" >ncu.csv
    if grep ERR_NVGPUCTRPERM ncu.csv; then return $SKIPPED; fi
    expect "$(strided_sectors)" \
        "$(awk -F'"' '/t_sectors/ { value = $(NF - 1); gsub(/[^0-9]/, "", value); sum[$2] += value }
                      END { print sum[0], sum[1], sum[2] }' ncu.csv)"
}

# counted SCENARIO LAUNCHES
counted() { scenario "counted-$1" count "$1" && expect "$(agreeing "counted-$1")" "$2 launches agree"; }

# timed_to_the_end SCENARIO
timed_to_the_end() { scenario "timed-$1" time "$1" && expect "$(timed_runs "timed-$1")" 6; }

nvtx_and_graph_nodes() {
    scenario nvtx time ranges &&
        expect "$(lines '^text epoch / backward / own' nvtx) $(lines '^captured [0-9]* layer' nvtx) $(lines '^call' nvtx)" '1 1 5' &&
        expect "$(awk '$1 == "cloned" { copy[$2] } $1 == "run" && $16 in copy' nvtx/*.spool | wc -l)" 2
}

pytorch_has_counters() {
    command -v python3 || return $SKIPPED
    profiled torch-counters python3 "$here/frameworks.py" pytorch || return
    expect "$(lines '^counters' torch-counters)" "$(lines '^run' torch-counters)"
}

torch_profiler_is_noticed() {
    command -v python3 || return $SKIPPED
    recorded rival time python3 "$here/frameworks.py" profiler || return
    grep '^client torch.profiler' rival/*.spool &&
        { grep '^displaced' rival/*.spool || [ "$(lines '^run' rival)" -lt "$(lines '^call' rival)" ]; }
}

# No aim is set for this mode, so any figure passes.
cost_of_counters() {
    profiled costly ./workload kernels.fatbin "$by_hand" three || return
    for run in limited 'recorded costly-heavy launches'; do $run ./workload kernels.fatbin "$by_hand" heavy; done &&
        expect "$(lines '^counters' costly-heavy)" 201
}

runtime_features() {
    unchanged features.spools ./features || return 1
    expect "$(coverage features.spools | grep -v ' counted$')" 'indirect: it calls through a pointer'
}

graphs() {
    unchanged graph ./workload kernels.fatbin "$by_hand" graph &&
        expect "$(coverage graph | grep -c ' counted$') $(nodes graph)" '2 8'
}

threads() {
    recorded threads count ./workload kernels.fatbin "$by_hand" threads &&
        expect "$(agreeing threads)" '24 launches agree'
}

two_processes() {
    recorded ranks count sh -c 'RANK=0 "$@" & RANK=1 "$@"; wait' sh ./workload kernels.fatbin "$by_hand" three &&
        expect "$(lines '^process [01] ' ranks) $(lines '^end' ranks) $(coverage ranks | grep -c ' counted$')" '2 2 6'
}

abrupt_end() {
    recorded "$1" count ./workload kernels.fatbin "$by_hand" "$1"
    expect "$(agreeing "$1") $(lines '^end' "$1")" '3 launches agree 0'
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
    plain=$(for _ in 1 2 3; do limited "$@"; done | sort -n | head -n 1)
    slowed=$(for run in 1 2 3; do recorded "heavy-$mode-$run" "$mode" "$@"; done | sort -n | head -n 1)
    # Those spools are large, and tell nothing new.
    runs=$(lines '^run' "heavy-$mode-1")
    uncounted=$(awk '$1 == "call" && $14 != "-"' "heavy-$mode-1"/*.spool | wc -l)
    rm -r "heavy-$mode"-?
    expect "$runs $uncounted" '201 0' && awk -v plain="$plain" -v slowed="$slowed" -v limit="$limit" 'BEGIN {
        if (!(plain > 0 && slowed > 0)) exit 1
        printf "%.3f times: %s us a launch against %s us\n", slowed / plain, slowed, plain
        exit slowed / plain >= limit }'
}

number=0 failures=0
check() {
    title=$1 && shift
    number=$((number + 1))
    if [ "$(date +%s)" -gt $DEADLINE ]; then
        echo "ok $number - $title # SKIP out of time"
        return
    fi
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

check 'time: every launch, under the number of its call' every_launch_is_timed
check 'launches: a range for each, with its blocks' ranges_fit all 16 184
check 'count: closed forms, from a module' closed_forms module kernels.fatbin all memory
check "count: sectors agree with the hardware's" sectors_agree_with_the_hardware
check 'time: NVTX ranges, and the nodes of graphs' nvtx_and_graph_nodes
check 'launches: the nodes of a graph' ranges_fit graph 6 16
check 'launches: a graph larger than a batch' ranges_fit large-graph 802 1208
check 'launches: stopped around communication' ranges_fit communication 4 12
check 'launches: several batches' ranges_fit burst 1500 14991
check 'time: kernels that run at exit' timed_to_the_end unawaited
check 'time: kernels that run at a reset' timed_to_the_end unawaited-reset
check 'count: two streams, and no wait before the exit' counted unawaited 6
check 'count: more launches than the ring holds' counted burst 1500
check 'count: from a library and its kernels' closed_forms library kernels.fatbin all library
check "count: from a library's module" closed_forms library-module kernels.fatbin all library-module
check 'count: from a cubin with line info' closed_forms cubin kernels.cubin all file
check 'count: unloading and a reset' closed_forms reload kernels.fatbin reload library
check 'count: a fork' closed_forms fork kernels.fatbin fork memory
check 'count: a refused launch' closed_forms refused kernels.fatbin refused memory
check 'count: counts repeat' counts_repeat
check 'count: graphs' graphs
check 'count: threads and streams' threads
check 'count: two processes' two_processes
check 'count: _exit' abrupt_end quit
check 'count: SIGKILL' abrupt_end die
check 'count: variables, printf, clusters, cooperative grids, CUB' runtime_features
check 'timing costs under 5%' slowdown time 1.05
check 'counting costs under 5 times' slowdown count 5
check 'launches: microseconds a launch, without and with' cost_of_counters
check 'launches: PyTorch and cuBLAS' pytorch_has_counters
check 'torch.profiler is noticed' torch_profiler_is_noticed
check 'count: PyTorch is listed' framework pytorch elementwise
check 'count: Triton' framework triton '^tripled.* counted$'
check 'count: CuPy' framework cupy ' counted$'
check 'count: sectors agree with ncu' sectors_agree_with_ncu
echo "1..$number"
[ $failures -eq 0 ]
