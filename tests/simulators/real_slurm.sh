#!/usr/bin/env bash
# Usage: real_slurm.sh TBPOINT
# Starts a one-node Slurm of its own, submits an array, cancels one job, and has a second `simulate`
# complete it. Needs root and Debian's slurm-wlm and munge. The daemons run in a network namespace
# that has nothing but loopback, and are stopped at the end. The simulator is the mock.
set -euo pipefail

for program in munged mungekey slurmctld slurmd sbatch unshare ip; do
    command -v $program >/dev/null ||
        { echo "$program is missing (Debian: slurm-wlm, munge, iproute2)" >&2 && exit 2; }
done
((EUID == 0)) || { echo "Slurm's daemons need root" >&2 && exit 2; }
[[ ${IN_OWN_NETWORK:-} ]] || IN_OWN_NETWORK=1 exec unshare --net "$0" "$@"
ip link set lo up
# Slurm resolves no name while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

here=$(realpath "$(dirname "$0")") tbpoint=$(realpath "$1")
# shellcheck source=tests/simulators/workload.sh
. "$here/workload.sh"
scratch=$(mktemp -d)
daemons=()
is_drained() { [[ -z $(squeue --noheader) ]]; }
# A job's keeper outlives a controller that is stopped before it has heard of the job's end.
stop() {
    if ((${#daemons[@]} == 3)) && scancel --user=root; then
        eventually is_drained || true
    fi
    for daemon in "${daemons[@]}"; do
        kill "$daemon" && wait "$daemon"
    done || true
    rm -rf "$scratch"
}
trap stop EXIT
cd "$scratch"
chmod 755 .
export SLURM_CONF=$scratch/slurm.conf MOCK=$scratch/mock
mkdir state spool mock

cat >slurm.conf <<END
ClusterName=check
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=only Nodes=node Default=YES
END
mungekey --create --keyfile=munge.key
munged --foreground --force --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
    --pid-file="$scratch/munge.pid" --seed-file="$scratch/munge.seed" &>munged.log &
daemons=("$!" "${daemons[@]}")
eventually test -S munge.socket
slurmctld -D &>slurmctld.log &
daemons=("$!" "${daemons[@]}")
slurmd -D -N node &>slurmd.log &
daemons=("$!" "${daemons[@]}")
is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }
eventually is_idle || { cat ./*.log >&2 && exit 1; }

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

"$tbpoint" plan traces --gpu gpu.config -o plan.json
echo hang >mock/job-1
simulate
eventually states_are 'done' running 'done'
[[ $(squeue --noheader --format=%k) == 'from a check' ]]
scancel "$(<"$run/job-1/slurm-task")"
eventually states_are 'done' failed 'done'
"$tbpoint" simulate plan.json -o "$run" --status

rm mock/job-1 mock/starts
simulate --wait
[[ $(<mock/starts) == job-1 ]]
"$tbpoint" project plan.json "$run" --json | grep '"cycles": 14300[,.]' >/dev/null
echo 'PASS: the array ran, one job was cancelled, and a second simulate ran just that one'
