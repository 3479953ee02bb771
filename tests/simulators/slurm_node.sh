# shellcheck shell=bash
# Starts a one-node Slurm with arrays of at most four, and stops it on exit. Meant to be sourced,
# after workload.sh. Needs root and Debian's slurm-wlm and munge. The script is run again in a network
# namespace that has nothing but loopback.

for program in munged mungekey slurmctld slurmd sbatch unshare ip; do
    command -v $program >/dev/null ||
        { echo "$program is missing (Debian: slurm-wlm, munge, iproute2)" >&2 && exit 2; }
done
((EUID == 0)) || { echo "Slurm's daemons need root" >&2 && exit 2; }
[[ ${IN_OWN_NETWORK:-} ]] || IN_OWN_NETWORK=1 exec unshare --net "$0" "$@"
ip link set lo up
# Slurm resolves no name while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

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
pushd "$scratch" >/dev/null || exit
chmod 755 .
export SLURM_CONF=$scratch/slurm.conf
mkdir state spool

cat >slurm.conf <<END
ClusterName=check
MaxArraySize=4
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
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4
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
popd >/dev/null || exit
