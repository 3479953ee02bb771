#!/usr/bin/env bash
# Usage: real_two_stages.sh TBPOINT SIMULATOR SAMPLES WORK_FOLDER [WORKLOAD...]
# Goes from a table of launches to projected cycles on a real Accel-Sim, with the traces of only the
# launches that the export asks for, and prints its errors. No GPU has timed these
# programs, so the table's durations are the cycles of a simulated one with twice the target's SMs.
set -euo pipefail

# shellcheck source=tests/simulators/real_runs.sh
. "$(dirname "$0")/real_runs.sh"
start_check check-two-stages "$@"
shift 4
workloads=("$@")
((${#workloads[@]})) || workloads=(long-traces/{bfs,hotspot,lud}
    traces/{opacus387-v3-sm70,bfs-v3-sm80} long-traces/{blackscholes,spmv})

# simulate_in_full CONFIG LOG. The simulator aborts on false exits, so it gets mended copies.
simulate_in_full() {
    [[ ! -e $2 ]] || return 0
    if [[ ! -e mended ]]; then
        "$tbpoint" plan "$folder" --gpu "$1" --method tbpoint --inter off --intra off -o whole.json
        "$tbpoint" export whole.json --to accel-sim -o mended
    fi
    [[ -e mended/job-1 ]] && list=$folder/kernelslist.g || list=mended/job-0/kernelslist.g
    "$simulator" -config "$1" -trace "$list" >"$2.tmp"
    mv "$2.tmp" "$2"
}

# The launches as a profiler would list them, with no word of their blocks.
write_table() {
    awk -F, -v has_counts="$1" '
        BEGIN { print "kernel,grid_x,duration_ns" (has_counts ? ",warp_insts,thread_insts" : "") }
        NR == FNR { blocks[NR - 1] = $3; counts[NR - 1] = "," $6 "," $5; next }
        { split($0, words, " ") }
        words[1] == "kernel_name" { name = words[3]; launch++ }
        words[1] == "gpu_sim_cycle" {
            print name "," blocks[launch] "," words[3] - latency (has_counts ? counts[launch] : "")
        }
        words[1] == "-gpgpu_kernel_launch_latency" { latency = words[2] }
    ' "$folder/expected.csv" profiled.log
}

# Stands in for the tracer: links the traces whose numbers the export asks for.
trace() {
    local number line
    mkdir traces
    tail -n +2 tracer/tracer-launches.csv | while IFS=, read -r number _; do
        ln -s "$folder/kernel-$number.traceg.xz" traces/
    done
    while read -r line; do
        [[ $line == kernel* && ! -e traces/$line ]] || echo "$line"
    done <"$folder/kernelslist.g" >traces/kernelslist.g
}

# measure LABEL HAS_COUNTS
measure() {
    rm -rf "$1"
    mkdir "$1"
    write_table "$2" >"$1/launches.csv"
    cd "$1"
    "$tbpoint" plan launches.csv --seed "${SEED:-1}" -o plan.json >&2
    "$tbpoint" export plan.json --to tracer -o tracer
    trace
    "$tbpoint" trim plan.json --traces traces --gpu ../gpgpusim.config -o trimmed.json
    "$tbpoint" simulate trimmed.json -o run -j "${JOBS:-1}" -- "$simulator" -config ../gpgpusim.config
    "$tbpoint" project trimmed.json run --truth "$truth" --csv | awk -F, -v lead="\`$name\` | $1" \
        -v traced="$(grep -c ^kernel traces/kernelslist.g) of $(grep -c ^kernel "$folder/kernelslist.g")" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        NR == 2 {
            width = 50 * ($at["cycles_high"] - $at["cycles_low"]) / $at["true_cycles"]
            printf "| %s | %s | %.1f%% | %+.1f%% | %.1f%% | %+.1f%% |\n", lead, traced,
                $at["sample_pct"], $at["error_pct"], width, $at["error_without_latency_pct"]
        }'
}

measure_both() {
    folder=$data/$1 name=${1#*/} truth=$data/$1/full.log.xz
    mkdir -p "$name" && cd "$name"
    config_of_log "$([[ -e $truth ]] && echo "$truth" || echo "$folder/sim.log.xz")" >gpgpusim.config
    if [[ ! -e $truth ]]; then
        truth=$PWD/mended.log
        simulate_in_full gpgpusim.config "$truth"
    fi
    awk '$1 == "-gpgpu_n_clusters" { $2 *= 2 } 1' gpgpusim.config >profiled.config
    simulate_in_full profiled.config profiled.log
    (measure counts 1)
    (measure durations 0)
}

echo '| traces | planned from | launches traced | sample | error | half-width | error less launch latency |'
echo '|---|---|--:|--:|--:|--:|--:|'
for workload in "${workloads[@]}"; do
    (measure_both "$workload")
done
