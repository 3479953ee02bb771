#!/usr/bin/env bash
# Usage: real_experiment.sh TBPOINT ACCEL_SIM SHARED FOLDER here|slurm
# Runs three of the public long-traces on three configurations of a real Accel-Sim, and scores the
# report against full-runs.csv. Here, it is killed halfway and resumed after its configuration file
# has been edited. For Slurm, it is prepared, moved, and run with the traces gone.
set -euo pipefail
here=$(realpath "$(dirname "$0")") tbpoint=$(realpath "$1") simulator=$(realpath "$2") samples=$(realpath "$3")
# shellcheck source=tests/simulators/workload.sh
. "$here/workload.sh"
# shellcheck source=tests/simulators/slurm_node.sh
[[ $5 == here ]] || . "$here/slurm_node.sh"
mkdir -p "$4"
mkdir "$4/$5"
cd "$4/$5"

cp -r "$samples/data/long-traces" traces
cp traces/turing2.config gpgpusim.config
chmod -R u+w .
cat >paper.ini <<END
[simulator]
command = "$simulator" -config gpgpusim.config

[benchmarks]
bfs = traces/bfs
hotspot = traces/hotspot
spmv = traces/spmv

[configs]
base =
big-l2 = -gpgpu_cache:dl2 S:64:128:64,L:B:m:L:P,A:192:4,32:0,32
slow-dram = -gpgpu_clock_domains 1365:1365:1365:1750.25
END

if [[ $5 == here ]]; then
    "$tbpoint" experiment paper.ini -o paper -j 2 2> >(tee said >&2) &
    runner=$!
    until grep -qs '(4 of 9)' said; do kill -0 $runner && sleep 1; done
    kill -KILL $runner
    echo '-gpgpu_l2_rop_latency 500' >>gpgpusim.config
    "$tbpoint" experiment paper.ini -o paper -j 2
else
    "$tbpoint" experiment paper.ini -o first --self-contained --prepare
    cp -r first paper
    rm -r first traces gpgpusim.config paper.ini
    "$tbpoint" experiment paper/experiment.ini -o paper --slurm -j 2 --wait
fi

"$tbpoint" report paper --csv >report.csv
awk -F, '
    FNR == NR { if ($1 == "turing2") cycles[$2, $3] = $4; next }
    $1 == "geomean" || !($3 == "cycles" || ($3 == "speedup" && $2 != "base")) { next }
    {
        truth = $3 == "cycles" ? cycles[$1, $2] : cycles[$1, "base"] / cycles[$1, $2]
        error = 100 * ($4 / truth - 1)
        error = error < 0 ? -error : error
        sum[$3] += error; count[$3]++; held[$3] += $5 <= truth && truth <= $6
        if (error > worst[$3]) worst[$3] = error
    }
    END {
        for (metric in sum)
            printf "%s: mean error %.2f%%, worst %.2f%%; %d of %d intervals hold\n",
                metric, sum[metric] / count[metric], worst[metric], held[metric], count[metric]
        exit !(count["cycles"] == 9 && sum["cycles"] <= 9 * 1.5 && worst["cycles"] <= 3.5 && sum["speedup"] <= 6 * 2)
    }' "$here/full-runs.csv" report.csv
