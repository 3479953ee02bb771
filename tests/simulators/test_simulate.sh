#!/usr/bin/env bash
# export, simulate and project as a user runs them, on a mock simulator and a mock Slurm.
# Quoted dollars are deliberate, and the cases are called by name.
# shellcheck disable=SC2016,SC2317
set -u
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/simulators/workload.sh
. "$here/workload.sh"
mock=("$here/mock_simulator.sh" -config gpu.config)

tbpoint() { "${TBPOINT:?}" "$@"; }
simulate() { tbpoint simulate plan.json -o run "$@" -- "${mock[@]}"; }
starts() { xargs <"$MOCK/starts" && : >"$MOCK/starts"; }
equal() { [[ $1 == "$2" ]] || { echo "expected '$2', got '$1'" && false; }; }

# The value in one column of `project --csv`.
projected() {
    tbpoint project "${@:2}" --csv |
        awk -F, -v key="$1" 'NR == 1 { while ($++i != key && i <= NF); } NR == 2 { print $i + 0 }'
}

# refused MESSAGE COMMAND...
refused() {
    local said status=0
    said=$("${@:2}" 2>&1) || status=$?
    [[ $status == 1 && $said == *"$1"* ]] || { echo "status $status: $said" && false; }
}

is_gone() { [[ ! -e /proc/$1 || $(cut -d' ' -f3 "/proc/$1/stat") == Z ]]; }

the_projection_equals_a_full_run() {
    simulate 2>&1 | grep 'need about 1 MB of disk'
    equal "$(starts)" 'job-1 job-2 job-0'
    "${mock[@]}" -trace traces/kernelslist.g >full.log
    equal "$(projected true_cycles plan.json run --truth full.log)" 14300
    equal "$(projected cycles plan.json run)" 14300
    equal "$(projected cycles_without_latency plan.json run/job-*/sim.log)" 10300
    tbpoint project plan.json run --json | grep '"l2_accesses", "projected": 12360'
    tbpoint plan traces --gpu gpu.config --method tbpoint --truth full.log -o again.json 2>&1 | grep '0.00%'
}

the_default_plan_is_bounded_and_can_be_refined() {
    tbpoint plan traces --gpu gpu.config -o plan.json
    simulate
    local low high refined
    equal "$(projected cycles plan.json run)" 14300
    low=$(projected cycles_low plan.json run) high=$(projected cycles_high plan.json run)
    ((${low%.*} < 14300 && 14300 < ${high%.*}))
    tbpoint project plan.json run --refine next.json | grep -A2 'add most to the interval' | grep '%'
    tbpoint simulate next.json -o run -- "${mock[@]}"
    equal "$(projected cycles next.json run)" 14300
    refined=$(projected cycles_high next.json run)
    ((14300 < ${refined%.*} && ${refined%.*} < ${high%.*}))
    equal "$(projected speedup_low next.json run --versus run | cut -c1-3)" 0.9
}

rounds_go_on_until_the_interval_is_narrow_or_cannot_narrow() {
    tbpoint plan traces --gpu gpu.config --budget 5 -o plan.json
    simulate --until-error 50 2>&1 | grep 'round 1: 14.3k cycles'
    [[ ! -e run/refined-plan.json ]]
    local first
    first=$(projected cycles_high plan.json run)
    starts

    simulate --until-error 0.001 2>said
    grep 'round 2' said
    grep 'cannot narrow further' said
    [[ $(starts) != *job-0* ]]
    equal "$(projected cycles plan.json run)" 14300
    awk "BEGIN { exit !($(projected cycles_high plan.json run) < $first) }"

    tbpoint plan traces --gpu gpu.config --method tbpoint -o plan.json
    refused 'no interval to narrow' tbpoint simulate plan.json -o other --until-error 1 -- "${mock[@]}"
}

slices_that_start_cold_get_a_wider_interval() {
    tbpoint plan traces --gpu gpu.config -o plan.json
    simulate
    tbpoint simulate plan.json -o cold --cold -- "${mock[@]}"
    [[ -e run/cache-model.json && ! -e cold/cache-model.json ]]
    awk "BEGIN { exit !($(projected cycles_high plan.json run) < $(projected cycles_high plan.json cold)) }"
    tbpoint project plan.json cold --versus run 2>&1 | grep 'cold/job-0/sim.log started cold and'
    tbpoint simulate plan.json -o cold -- "${mock[@]}" 2>&1 | grep 'begun without priming'
    tbpoint simulate plan.json -o flushed -- "${mock[@]}" -gpgpu_flush_l2_cache 1 2>&1 |
        grep 'slices start cold.*flushes L2'
}

a_removed_model_is_written_anew_even_if_no_job_has_a_primer() {
    simulate
    equal "$(find run -name kernel-primer.traceg)" ''
    mv run/cache-model.json removed.json
    simulate
    cmp run/cache-model.json removed.json
}

a_second_run_does_only_what_failed() {
    echo fail >"$MOCK/job-0"
    echo short >"$MOCK/job-1"
    refused '2 of 3 jobs are not done' simulate -j 3
    refused 'job-0/sim.log:' tbpoint project plan.json run
    refused 'job-1/sim.log: slice 1 ran 20 blocks and 6399' tbpoint project plan.json run
    equal "$(tbpoint simulate plan.json -o run --status --csv | cut -d, -f2 | xargs)" \
        'state failed failed done'
    rm "$MOCK"/*
    mv traces/kernelslist.g elsewhere
    simulate
    equal "$(starts)" 'job-1 job-0'
    simulate 2>&1 | grep 'nothing was run'
    equal "$(starts)" ''
}

ctrl_c_leaves_no_simulator() {
    echo hang | tee "$MOCK/job-1" >"$MOCK/job-2"
    env --default-signal=INT "$TBPOINT" simulate plan.json -o run -j 2 -- "${mock[@]}" &
    local runner=$! process
    eventually awk 'END { exit NR < 2 }' "$MOCK/hanging"
    refused 'is at work there' simulate
    refused "only Slurm's jobs" tbpoint simulate plan.json -o run --cancel
    equal "$(tbpoint simulate plan.json -o run --status --csv | grep -c running)" 2
    kill -INT $runner
    eventually is_gone $runner
    for process in $(<"$MOCK/hanging"); do
        eventually is_gone "$process"
    done
    rm "$MOCK"/job-*
    simulate
}

another_gpu_is_refused_before_anything_runs() {
    mock+=(-gpgpu_n_clusters 1)
    refused 'wrong configuration: sms is 1' simulate
    [[ ! -e run ]]
    simulate --any-gpu
    refused 'sim.log: wrong configuration' tbpoint project plan.json run
    equal "$(projected cycles plan.json run --any-gpu)" 24600
}

concurrent_launches_are_refused_before_anything_runs() {
    echo '-gpgpu_concurrent_kernel_sm  1' >streams.config
    mock+=(-config streams.config)
    refused 'add -gpgpu_concurrent_kernel_sm 0' simulate --any-gpu
    [[ ! -e run ]]
    local idle=(tbpoint simulate plan.json -o run -- true -config streams.config)
    refused '3 of 3 jobs are not done' "${idle[@]}" -gpgpu_concurrent_kernel_sm 0
    echo '# -gpgpu_concurrent_kernel_sm 1' >streams.config
    refused '3 of 3 jobs are not done' "${idle[@]}"
}

two_configurations_give_a_speed_up() {
    simulate
    mock+=(-mock_cycles_per_line 4 -gpgpu_kernel_launch_latency 400)
    refused 'other simulator options' simulate
    tbpoint simulate plan.json -o fast -- "${mock[@]}"
    equal "$(projected speedup plan.json run fast)" 2.5
    equal "$(projected speedup plan.json fast --versus run)" 0.4
    refused 'of 2 configurations' tbpoint project plan.json run/job-[01]/sim.log fast/job-2/sim.log
}

a_full_run_of_another_configuration_is_named() {
    mock+=(-mock_timing 'a=1: b=2')
    simulate
    "${mock[@]/: /:}" -trace traces/kernelslist.g >full.log
    equal "$(tbpoint project plan.json run --truth full.log 2>&1 >/dev/null)" ''
    "${mock[@]}" -mock_cycles_per_line 4 -trace traces/kernelslist.g >full.log
    tbpoint project plan.json run --truth full.log 2>&1 |
        grep 'another configuration.*full.log has "-mock_cycles_per_line 4"'
}

refining_settles_a_slow_start() {
    mock+=(-mock_cold_waves 5)
    simulate
    "${mock[@]}" -trace traces/kernelslist.g >full.log
    mkdir later
    [[ $(projected error_pct plan.json run --truth full.log --refine later/next.json) == [1-9][0-9].* ]]
    cp -a run first
    starts
    tbpoint simulate later/next.json -o run -- "${mock[@]}"
    equal "$(starts)" job-3
    equal "$(projected error_pct later/next.json run --truth full.log)" 0
    equal "$(projected error_pct later/next.json first run/job-3/sim.log --truth full.log)" 0
    refused 'results are missing' tbpoint project later/next.json first
    refused 'exported from another plan' tbpoint project plan.json run/job-3/sim.log
}

refining_replaces_only_a_plan() {
    simulate
    "${mock[@]}" -trace traces/kernelslist.g >full.log
    refused 'would be lost' tbpoint project plan.json run --truth full.log --refine full.log
    refused 'would be lost' tbpoint project plan.json run --refine run/job-1/sim.log
    tbpoint project plan.json run --refine plan.json
    equal "$(projected error_pct plan.json run --truth full.log)" 0
}

a_left_out_share_is_stated() {
    sed -i 's/^0000 ffffffff 1 R1 MOV/0000 ffffffff 0 EXIT/; s/^0010 ffffffff 0 EXIT/0010 ffffffff 0 NOP/' \
        traces/kernel-4.traceg
    refused '--skip-unsimulable' tbpoint plan traces --gpu gpu.config -o plan.json
    tbpoint plan traces --gpu gpu.config --skip-unsimulable -o plan.json
    simulate
    [[ $(projected left_out_pct plan.json run) == 1.94* ]]
}

a_slice_widened_to_block_clusters_projects_alike() {
    awk -F'[ ,]' '{ print } /^thread block/ {
        printf "cluster id = %d,0,0\ncluster cta = %d,0,0\ncluster rank = %d\n", $4 / 8, $4 % 8, $4 % 8
    }' traces/kernel-2.traceg >clustered
    mv clustered traces/kernel-2.traceg
    simulate 2>&1 | grep 'slice 1 has grown to 24 blocks'
    equal "$(projected cycles plan.json run)" 14300
    tbpoint project plan.json run --json | grep '"l2_accesses", "projected": 12360'
}

a_profilers_plan_runs_on_joined_traces() {
    printf '%s\n' kernel,grid_x,duration_ns small,4,50 long,400,900 small,4,50 medium,8,70 >times.csv
    tbpoint plan times.csv --gpu gpu.config -o plan.json
    refused --traces simulate
    simulate --traces traces
    equal "$(projected cycles plan.json run)" 14300
    equal "$(projected warp_insts plan.json run)" 4120
}

traces_with_other_masks_are_not_exported() {
    tbpoint import traces -o profile.tbp
    local export=(tbpoint export plan.json --profile profile.tbp --to accel-sim -o run)
    sed -i 's/^0000 ffffffff/0000 0000ffff/' traces/kernel-2.traceg
    refused 'slice 1 has 200 warp and 3520 thread instructions there, but 200 and 6400' "${export[@]}"
    write_workload traces
    sed -i 's/^0000 ffffffff/0000 0000ffff/' traces/kernel-4.traceg
    refused 'slice 2 has 80 warp and 1408 thread' "${export[@]}"
}

a_failed_write_loses_nothing() {
    (ulimit -f 4 && refused 'File too large' tbpoint export plan.json --to accel-sim -o run)
    equal "$(cd run && echo * .[a-z]*)" 'job-0 .lock'
    simulate
    equal "$(projected cycles plan.json run)" 14300
}

# Gives a pipe for a trace's name, so that the export is certain to be at work on it when killed.
a_killed_export_loses_nothing() {
    tbpoint import traces -o profile.tbp
    mv traces/kernel-2.traceg kept
    mkfifo traces/kernel-2.traceg
    "$TBPOINT" export plan.json --profile profile.tbp --to accel-sim -o run &
    local exporter=$!
    cat kept >traces/kernel-2.traceg || true
    eventually test -d run/job-0 -a -d run/.unfinished-job
    kill -KILL $exporter
    eventually is_gone $exporter
    [[ ! -e run/job-1 ]]
    mv kept traces/kernel-2.traceg
    simulate
    equal "$(projected cycles plan.json run)" 14300
}

moved_traces_are_found_again_and_logs_are_kept() {
    echo fail >"$MOCK/job-0"
    refused '1 of 3 jobs are not done' simulate
    rm "$MOCK"/*
    mv traces moved
    refused 'no longer there' simulate
    simulate --traces moved
    equal "$(starts)" job-0
    equal "$(projected cycles plan.json run)" 14300
}

slices_of_compressed_traces_are_compressed_and_sized_beforehand() {
    write_trace traces/kernel-2.traceg long 2 400 5000
    xz -0 traces/*.traceg
    tbpoint plan traces --gpu gpu.config --method tbpoint -o plan.json
    tbpoint export plan.json --to accel-sim -o plain 2>&1 | grep 'need about 3 MB'
    equal "$(($(du -sk plain | cut -f1) * 1024 / 1000000))" 2
    simulate 2>&1 | grep 'need about 1 MB'
    xz -dc run/job-1/kernel-slice*.xz | cmp - plain/job-1/kernel-slice*.traceg
}

a_job_lists_only_the_latest_distinct_copies() {
    { seq -f 'MemcpyHtoD,0x%g,4' 1000 1999 && yes MemcpyHtoD,0x10,4 | head -500; } >copies || true
    cat copies traces/kernelslist.g >list
    mv list traces/kernelslist.g
    tbpoint plan traces --gpu gpu.config --method tbpoint -o plan.json
    tbpoint export plan.json --to accel-sim -o run
    equal "$(grep -c Memcpy run/job-2/kernelslist.g)" 64
    equal "$(grep Memcpy run/job-2/kernelslist.g | tail -2 | xargs)" 'MemcpyHtoD,0x1999,4 MemcpyHtoD,0x10,4'
}

a_results_csv_that_names_other_launches_is_refused() {
    tbpoint plan traces --gpu gpu.config --method tbpoint --intra off -o plan.json
    tbpoint export plan.json --to csv -o listed
    sed '1s/$/,block,start_cycle,end_cycle/; 2,$s/$/,,0,1500/' listed/slices.csv >results.csv
    tbpoint project plan.json results.csv
    sed s/medium/other/ results.csv >renamed.csv
    refused 'renamed.csv:4: slice 2 is of other there' tbpoint project plan.json renamed.csv
    sed -E 's/^(2,[0-9]+),3,/\1,2,/' results.csv >renumbered.csv
    refused 'is of launch 2 there, but of 3' tbpoint project plan.json renumbered.csv
}

# The array's tasks wait in $MOCK/queue until run_queue runs them.
mock_slurm() {
    mkdir bin
    cat >bin/sbatch <<'END'
#!/usr/bin/env bash
printf '%s\n' "$@" >"$MOCK/sbatch"
while [[ $1 == -* ]]; do shift; done
for ((task = 0; task < $# - 1; task++)); do echo "$$_$task PD $*"; done >>"$MOCK/queue"
printf 'sbatch: a note from the site\n%s;cluster\n' $$
END
    echo 'cut -d" " -f1,2 "$MOCK/queue" | sed -n "/ $SQUEUE_STATES/p"' >bin/squeue
    echo 'for task; do sed -i "/^$task /d" "$MOCK/queue"; done' >bin/scancel
    chmod +x bin/*
    PATH=$PWD/bin:$PATH
}

run_queue() {
    local row
    while read -ra row; do
        (cd "$1" && SLURM_ARRAY_TASK_ID=${row[0]#*_} sh "${row[@]:2}")
    done <"$MOCK/queue"
    : >"$MOCK/queue"
}

slurm_gets_only_what_is_neither_done_nor_queued() {
    mock_slurm
    simulate --slurm -j 2 --sbatch '--time=5 --comment="two words"'
    equal "$(tail -n +3 "$MOCK/sbatch" | paste -sd'|')" \
        '--time=5|--comment=two words|--array=0-2%2|./slurm-task.sh|job-1|job-2|job-0'
    simulate --slurm
    SQUEUE_STATES=R simulate --slurm
    equal "$(wc -l <"$MOCK/queue")" 3
    scancel "$(<run/job-2/slurm-task)"
    run_queue run
    tbpoint simulate plan.json -o run --status | grep '2 .*failed.*without having run'
    simulate --slurm
    tbpoint simulate plan.json -o run --cancel
    [[ ! -s $MOCK/queue ]]
    simulate --slurm
    run_queue run
    equal "$(starts)" 'job-1 job-0 job-2'
    tbpoint simulate plan.json -o run --status --wait
}

odd_names_execute_nothing() {
    local odd=$'a b\'"$(touch "$MOCK"owned)`touch "$MOCK"owned`;'
    mock_slurm
    write_workload "$odd in" "$odd"
    mv "$odd in/kernel-1.traceg" "$odd in/kernel$odd.traceg"
    printf '%s\n' "kernel$odd.traceg" kernel-{2,3,4}.traceg >"$odd in/kernelslist.g"
    cp gpu.config "$odd.config"
    tbpoint plan "$odd in" --gpu "$odd.config" --method tbpoint -o "$odd.json"
    tbpoint simulate "$odd.json" -o "$odd here" -- "${mock[0]}" -config "$odd.config"
    tbpoint simulate "$odd.json" -o "$odd there" --slurm -- "${mock[0]}" -config "$odd.config"
    run_queue "$odd there"
    equal "$(projected cycles "$odd.json" "$odd here")" 14300
    equal "$(projected cycles "$odd.json" "$odd there")" 14300
    tbpoint export "$odd.json" --to ncu -o "$odd scripts"
    tbpoint export "$odd.json" --to tracer -o "$odd scripts"
    cp /bin/echo bin/ncu
    sh "$odd scripts/ncu-exact.sh" "$odd" | grep -F -- "--launch-count 1 --kill yes -f --export launch-3 $odd"
    equal "$(sh -c '. "$0" && echo "$DYNAMIC_KERNEL_RANGE"' "./$odd scripts/tracer.env")" '1-2 4'
    [[ ! -e ${MOCK}owned ]]
}

a_wrapper_without_a_first_line_runs() {
    printf 'exec %q "$@"\n' "${mock[0]}" >wrapper
    chmod +x wrapper
    tbpoint simulate plan.json -o run -- ./wrapper -config gpu.config
    equal "$(projected cycles plan.json run)" 14300
}

a_missing_simulator_is_named() {
    refused 'cannot run ./absent' tbpoint simulate plan.json -o run -- ./absent
    refused 'cannot run absent-simulator' tbpoint simulate plan.json -o run -- absent-simulator
    refused 'leave -trace out' tbpoint simulate plan.json -o run -- true -trace list
    refused 'holds no job-N/sim.log' tbpoint project plan.json run
}

cases=(the_projection_equals_a_full_run the_default_plan_is_bounded_and_can_be_refined
    rounds_go_on_until_the_interval_is_narrow_or_cannot_narrow
    a_removed_model_is_written_anew_even_if_no_job_has_a_primer
    slices_that_start_cold_get_a_wider_interval a_second_run_does_only_what_failed
    ctrl_c_leaves_no_simulator another_gpu_is_refused_before_anything_runs
    two_configurations_give_a_speed_up refining_settles_a_slow_start a_left_out_share_is_stated
    a_slice_widened_to_block_clusters_projects_alike a_profilers_plan_runs_on_joined_traces
    a_failed_write_loses_nothing a_killed_export_loses_nothing
    slurm_gets_only_what_is_neither_done_nor_queued odd_names_execute_nothing
    a_wrapper_without_a_first_line_runs
    a_missing_simulator_is_named a_full_run_of_another_configuration_is_named
    traces_with_other_masks_are_not_exported concurrent_launches_are_refused_before_anything_runs
    refining_replaces_only_a_plan moved_traces_are_found_again_and_logs_are_kept
    slices_of_compressed_traces_are_compressed_and_sized_beforehand
    a_job_lists_only_the_latest_distinct_copies a_results_csv_that_names_other_launches_is_refused)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo "1..${#cases[@]}"
for name in "${cases[@]}"; do
    export MOCK=$scratch/$name/mock
    mkdir -p "$MOCK"
    (
        set -eEo pipefail
        trap 'echo "failed at line $LINENO"' ERR
        cd "$MOCK/.."
        write_workload traces
        write_config gpu.config
        tbpoint plan traces --gpu gpu.config --method tbpoint -o plan.json
        "$name"
    ) >"$scratch/output" 2>&1
    # In a condition, the subshell would not stop at its first failure.
    # shellcheck disable=SC2181
    if (($? == 0)); then
        echo "ok - $name"
    else
        echo "not ok - $name"
        sed 's/^/# /' "$scratch/output"
    fi
done
