#!/usr/bin/env bash
# Usage: real_slurm.sh TBPOINT
# Runs the mock simulator on a real Slurm: cancelling, resuming, small arrays, a limit on all jobs,
# and a time limit, which takes Slurm up to two minutes to enforce.
set -euo pipefail
here=$(realpath "$(dirname "$0")") tbpoint=$(realpath "$1")
# shellcheck source=tests/simulators/workload.sh
. "$here/workload.sh"
# shellcheck source=tests/simulators/slurm_node.sh
. "$here/slurm_node.sh"
cd "$scratch"
export MOCK=$scratch/mock
mkdir mock

run="a \$(run) folder"
write_workload traces
write_config gpu.config
simulate() {
    "$tbpoint" simulate plan.json -o "$run" --slurm --sbatch '--time=5 --comment="from a check"' \
        "$@" -- "$here/mock_simulator.sh" -config gpu.config
}
states_are() {
    [[ $("$tbpoint" simulate plan.json -o "$run" --status --csv | cut -d, -f2 | xargs) == "state $*" ]]
}

"$tbpoint" plan traces --gpu gpu.config --method tbpoint -o plan.json
echo hang >mock/job-1
simulate
eventually states_are 'done' running 'done'
[[ $(squeue --noheader --format=%k) == 'from a check' ]]
SCANCEL_PARTITION=other "$tbpoint" simulate plan.json -o "$run" --cancel
eventually states_are 'done' failed 'done'
"$tbpoint" simulate plan.json -o "$run" --status

rm mock/job-1 mock/starts
simulate --wait
[[ $(<mock/starts) == job-1 ]]
"$tbpoint" project plan.json "$run" --json | grep '"cycles": 14300[,.]' >/dev/null
echo 'PASS: the array ran, one job was cancelled, and a second simulate ran just that one'

cat >paper.ini <<END
[simulator]
command = "$here/mock_simulator.sh" -config gpu.config
[benchmarks]
one = plan.json
[configs]
a =
b = -mock_cycles_per_line 20
c = -mock_cycles_per_line 30
d = -mock_cycles_per_line 40
END
echo hang | tee mock/job-{0,1,2} >/dev/null
"$tbpoint" experiment paper.ini -o paper --slurm -j 3
are_running() { (($(squeue --noheader --states=R | wc -l) == $1)); }
eventually are_running 3
sleep 5
are_running 3
(($(squeue --noheader --array | wc -l) == 12))
"$tbpoint" experiment paper.ini -o paper --cancel
eventually is_drained
echo 'PASS: twelve jobs went in arrays of at most four, and three ran at once'

rm mock/job-{0,2}
"$tbpoint" experiment paper.ini -o paper --slurm --wait --time-limit 1m 2>said >/dev/null && exit 1
grep 'DUE TO TIME LIMIT.*longer --time-limit' said
rm mock/job-1
"$tbpoint" experiment paper.ini -o paper --slurm --wait --csv | grep 'one,a,cycles,14300,'
echo 'PASS: the time limit was named, and the same command went on'
