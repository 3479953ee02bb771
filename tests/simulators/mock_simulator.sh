#!/usr/bin/env bash
# Stands in for Accel-Sim in tests: it takes the same options and prints a log of the same form.
# A block takes -mock_cycles_per_line for each of its lines, and in the first -mock_cold_waves
# waves half as long again for each cold wave that is still to come.
# If $MOCK/job-N exists, its content is a fault: fail, short or hang. Starts go to $MOCK/starts.
# $MOCK_BUILD names the build in its banner.
set -euo pipefail

options=
while (($#)); do
    case $1 in
    -config) options+=$(<"$2")$'\n' ;;
    -trace) list=$2 ;;
    *) options+="$1 $2"$'\n' ;;
    esac
    shift 2
done
job=${PWD##*/} fault=
[[ ! -e ${MOCK:?}/$job ]] || fault=$(<"$MOCK/$job")
echo "$job" >>"$MOCK/starts"

echo "Accel-Sim [build ${MOCK_BUILD:-mock}]"
echo 'GPGPU-Sim: Configuration options:'
printf %s "$options" | sed 's/$/ # help/'
case $fault in
fail) echo 'unsupported binary version: 0' && exit 0 ;;
hang) sleep 600 & echo "$$ $!" >>"$MOCK/hanging" && wait ;;
esac

# The real one leaves the path unquoted for a shell, too.
grep '^kernel' "$list" | while read -r name; do
    echo "Processing kernel ${list%/*}/$name"
    [[ $name == *.xz ]] && reader='xz -dc' || reader='cat'
    sh -c "$reader ${list%/*}/$name"
    echo END
done | OPTIONS=$options awk -v fault="$fault" '
    BEGIN {
        count = split(ENVIRON["OPTIONS"], words, /[ \n]+/)
        for (i = 1; i < count; i += 2) option[words[i]] = words[i + 1]
        slots = option["-gpgpu_n_clusters"] * option["-gpgpu_shader_cta"]
        for (i = 0; i < 16; i++) bits[sprintf("%x", i)] = i % 2 + int(i / 2) % 2 + int(i / 4) % 2 + int(i / 8)
    }
    /^Processing/ {
        placed = 0
        for (i = 0; i < slots; i++) free[i] = end = option["-gpgpu_kernel_launch_latency"]
    }
    /^(Processing|-|thread block)/ { print }
    /^-kernel name/ { name = substr($0, 16) }
    /^[0-9a-f]+ [0-9a-f]+ / {
        lines++
        for (i = 1; i <= 8; i++) insts += bits[substr($2, i, 1)]
    }
    /^#END_TB/ {
        slot = 0
        for (i = 1; i < slots; i++) if (free[i] < free[slot]) slot = i
        time = lines * option["-mock_cycles_per_line"]
        wave = int(placed / slots); placed++
        for (i = wave; i < option["-mock_cold_waves"]; i++) time *= 1.5
        lead = "GPGPU-Sim Cycle 0: LIVENESS - Core " slot " - GPGPU-Sim uArch:"
        printf "%s cta: 0, initialized @(%d,0), kernel_uid:1\n", lead, free[slot]
        printf "%s Finished CTA #0 (%d,0), 0 CTAs running\n", lead, free[slot] += int(time)
        if (free[slot] > end) end = free[slot]
        blocks++; warp_insts += lines; lines = 0
    }
    /^END/ {
        printf "kernel_name = %s \nkernel_launch_uid = %d \ngpu_sim_cycle = %d\n", name, ++uid, end
        printf "gpu_tot_sim_insn = %d\ngpu_tot_issued_cta = %d\n", insts - (fault == "short"), blocks
        printf "gpgpu_n_tot_w_icount = %d\nL2_total_cache_accesses = %d\n", warp_insts, 3 * warp_insts
    }
    END { print "GPGPU-Sim: *** exit detected ***" }'
