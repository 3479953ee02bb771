#!/bin/sh
# `tbpoint record` from end to end, on the stand-in driver and CUPTI of tests/standin.
# shellcheck disable=SC2016,SC2317 # awk and sh -c take quoted programs; cases are called by name
set -u

cases='blocks_agree_with_closed_forms_and_with_the_interpreter
every_image_and_way_of_loading_is_counted
a_recording_can_be_planned
resources_are_those_of_the_original
timing_runs_the_original
both_modes_are_joined
runs_that_differ_are_reported
kernels_without_usable_ptx_run_untouched
driver_faults_leave_launches_uncounted
disturbed_correlation_numbers_add_no_launches
dropped_records_are_counted
graph_kernels_are_listed_in_order
filters_choose_launches
launches_get_the_hardwares_counts_without_ptx
graph_nodes_get_counters_however_many
the_profiler_stops_around_communication
withheld_counters_leave_durations_and_advice
ranges_that_do_not_fit_give_no_counts
a_counter_that_takes_a_pass_is_left_out
both_adds_counters_but_never_mixes_them_in_a_kernel
nvtx_ranges_reach_every_mode
calls_are_numbered_in_each_context
devices_go_by_their_identity
launches_from_the_gpu_are_listed_and_take_no_number
counting_never_waits_and_streams_keep_their_own_counts
a_full_ring_loses_nothing
a_long_habit_is_counted_now_and_then
kernels_running_at_the_end_keep_their_time
another_client_of_cupti_is_named
a_damaged_spool_spares_the_other_ranks
an_enumerated_kernel_is_counted
a_capture_puts_the_tracers_numbers_in_doubt
only_the_last_release_ends_a_context
launches_after_the_end_are_owned_up_to
the_gpu_check_says_which_modes_work
threads_streams_and_devices_are_kept
ranks_get_a_profile_each
a_forked_child_leaves_the_spool_alone
twins_go_with_their_module_and_context
a_refused_launch_is_refused_and_unlisted
an_abrupt_end_keeps_what_was_flushed
a_program_may_exit_in_a_signal_handler
a_closed_pipe_does_not_cost_the_profile
two_recordings_cannot_share_a_spool_folder
signals_reach_the_program
the_live_count_shows_on_a_terminal
streams_and_status_pass_through
an_empty_recording_is_explained
wrong_usage_runs_nothing
the_collector_needs_only_libc'

build=${TBPOINT%/*}
gpu=$TBPOINT_SOURCE/tests/gpu
workload=$build/tests/standin/workload
by_hand=$gpu/by_hand.ptx
image=$TBPOINT_KERNELS/zstd.fatbin

same() { [ "$1" = "$2" ] || { echo "got '$1', expected '$2'" && false; }; }
says() { grep -q -- "$1" err || { echo "no '$1' in:" && cat err && false; }; }
info() { "$TBPOINT" info "${2:-a.tbp}" --json 2>/dev/null | sed -n "s/^ *\"$1\": \([^,]*\),*$/\1/p"; }
unrecorded() { "$workload" "$image" "$by_hand" "$@"; }

# record [OPTIONS] -- [SCENARIO [LOADING]]: leaves out, err, a.tbp, spools/ and $status.
record() {
    rm -rf spools a.tbp
    options=
    while [ "$1" != -- ]; do options="$options $1" && shift; done
    shift
    status=0
    # shellcheck disable=SC2086 # one word an option
    "$TBPOINT" record -o a.tbp --spools spools $options -- "$workload" "$image" "$by_hand" "$@" \
        >out 2>err || status=$?
}

results_are_unchanged() { same "$status" 0 && unrecorded "$@" | cmp - out; }
counts_are_right() {
    same "$(awk -f "$gpu/spool.awk" spools/count* | awk -f "$gpu/counts.awk")" "$1 launches agree"
}

# column KEY [PROFILE]: its values, launch by launch, with - for none.
column() {
    "$TBPOINT" launches "${2:-a.tbp}" --csv 2>/dev/null | sed 's/"[^"]*"/text/g' | awk -F, -v key="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == key) at = i; next }
        { printf "%s%s", (NR > 2 ? " " : ""), (at && $at != "" ? $at : "-") }'
}

needs_profiler() {
    nm -D "$build/tests/standin/.libs/libcuda.so.1" | grep -q cuptiRangeProfilerStart ||
        { echo 'this CUPTI has no Range Profiler' >../skip && exit; }
}

blocks_agree_with_closed_forms_and_with_the_interpreter() {
    STANDIN_COUNTS=interpreted unrecorded all >expected
    record -- all
    same "$status" 0
    cmp expected out
    counts_are_right 16
    says 'block counts for 16 of 16 launches'
    for launch in $(seq 0 15); do
        "$TBPOINT" blocks a.tbp "$launch" --csv | awk -F, '
            NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
            { print $at["thread_insts"], $at["warp_insts"], $at["mem_requests"], $at["mem_insts"], $at["barriers"] }'
    done | diff interpreted -
    same "$(info blocks)" "$(wc -l <interpreted)"
    same "$(info duration_ns)" null
    same "$(info incomplete)" false
}

every_image_and_way_of_loading_is_counted() {
    for pair in kernels-75.ptx:memory plain.fatbin:fatbin lz4.fatbin:file lineinfo.cubin:memory \
        zstd.fatbin:library zstd.fatbin:library-module; do
        image=$TBPOINT_KERNELS/${pair%:*}
        record -- three "${pair#*:}"
        results_are_unchanged three
        counts_are_right 3
    done
}

a_recording_can_be_planned() {
    "$TBPOINT" record -o a.tbp -- "$workload" "$image" "$by_hand" all library >out
    same "$(ls)" "$(printf 'a.tbp\nout')"
    "$TBPOINT" plan a.tbp -o plan.json
    grep -q '"slices"' plan.json
    grep -q 'Stand-in GPU' plan.json
}

resources_are_those_of_the_original() {
    record --kernel reverse -- all
    same "$(awk '$1 == "call" && $14 == "-" { print $10, $11 }' spools/*)" '32 61440'
    same "$(awk '$1 == "run" && $11 { print $10 }' spools/*)" 48
}

# The stand-in takes 1000 ns a launch, and 1 ns a warp instruction.
timing_runs_the_original() {
    STANDIN_COUNTS=interpreted unrecorded three >expected
    record --mode time -- three
    cmp expected out
    same "$(info duration_ns)" "$(awk '{ sum += $2 } END { print 3000 + sum }' interpreted)"
    same "$(info warp_insts)" null
}

both_modes_are_joined() {
    record --mode both -- three
    same "$(info duration_ns)" $((3000 + $(info warp_insts)))
    "$TBPOINT" import spools -o b.tbp
    cmp a.tbp b.tbp
}

runs_that_differ_are_reported() {
    "$TBPOINT" record --mode both -o a.tbp -- sh -c \
        'if [ -e ran ]; then "$@" fork; else touch ran; "$@" three; fi' \
        sh "$workload" "$image" "$by_hand" 2>err
    says '3 counted and 6 timed launches have no match'
    same "$(info duration_ns)" null
}

runs_untouched() {
    record -- three file
    results_are_unchanged three
    says 'block counts for 0 of 3'
    says "$1"
    same "$(info launches) $(info warp_insts)" '3 null'
}

kernels_without_usable_ptx_run_untouched() {
    head -c 3000 "$image" >cut.fatbin
    # In a cubin, so that the stand-in does not try to run it.
    sed 's/ret;/rex;/g' "$TBPOINT_KERNELS/lineinfo.cubin" >unknown.cubin
    image=$TBPOINT_KERNELS/bare.fatbin && runs_untouched 'it has no PTX; compile'
    image=$TBPOINT_KERNELS/newer.fatbin && runs_untouched 'no PTX for compute_75'
    image=cut.fatbin && runs_untouched 'its fatbin is damaged'
    image=unknown.cubin && runs_untouched "unknown instruction at 'rex'"
}

driver_faults_leave_launches_uncounted() {
    export STANDIN_FAULT=ignore-swap && runs_untouched 'the driver ran the original'
    STANDIN_FAULT=refuse-twin && runs_untouched 'INVALID_PTX (Unsupported .version)$'
    STANDIN_FAULT=hide-variables && record -- reload
    results_are_unchanged reload
    says 'does not find its variable offsets'
}

disturbed_correlation_numbers_add_no_launches() {
    export STANDIN_FAULT=renumber
    record -- three
    says 'block counts for 3 of 3'
}

dropped_records_are_counted() {
    export STANDIN_FAULT=drop
    record --mode time -- fork
    says 'CUPTI dropped 3 records'
    same "$(info launches) $(info incomplete) $(info duration_ns)" '6 true null'
    record -- fork
    says 'block counts for 6 of 6'
}

graph_kernels_are_listed_in_order() {
    record --mode both -- graph
    says 'block counts for 2 of 6'
    says '4 without, such as triangle: it is part of a graph'
    [ "$(info duration_ns)" -gt 6000 ]
    same "$("$TBPOINT" blocks a.tbp 5 --csv | wc -l)" 8
    record --launches 5- -- graph
    says 'block counts for 1 of 1'
}

filters_choose_launches() {
    record --kernel strided --kernel 'd*t' --exclude div --launches 1-9 -- all
    results_are_unchanged all
    says 'the filters kept 2 of 16'
    same "$(info blocks) $(awk '$1 == "call" && $14 == "-"' spools/* | wc -l)" '44 2'
    record --mode time --launches 1 -- three
    same "$(info launches) $(info blocks)" '1 2'
    record --no-count triangle -- three
    says '1 without, triangle: it matches --no-count'
    record --kernel absent -- three
    same "$status" 1
    says 'no launch passes'
}

# The stand-in's hardware counts twice the instructions, and 100 ns less than CUPTI's record.
launches_get_the_hardwares_counts_without_ptx() {
    needs_profiler
    record -- all
    mv a.tbp counted.tbp
    image=$TBPOINT_KERNELS/bare.fatbin
    record -- three file
    says 'mode launches counts whole launches'
    record --mode launches -- all file
    results_are_unchanged all
    says 'instruction counts for 16 of 16'
    same "$(column mem_requests)" "$(column mem_requests counted.tbp)"
    same "$(info warp_insts)" $((2 * $(info warp_insts counted.tbp)))
    same "$(info duration_ns) $(info busy_ns)" "$((16 * 900 + $(info warp_insts counted.tbp))) null"
    same "$(column 'dram__bytes.sum (byte)' | cut -d ' ' -f 1)" $((32 * 16))
    "$TBPOINT" plan a.tbp -o plan.json
    record --mode launches -- burst
    says 'instruction counts for 1,500 of 1,500'
    record --mode launches -- threads
    says 'instruction counts for 24 of 24'
    record --mode launches --kernel triangle -- all
    same "$(grep -c '^counters' spools/*) $(info mem_requests)" '1 2128'
}

graph_nodes_get_counters_however_many() {
    needs_profiler
    for fault in none hide-nodes; do
        export STANDIN_FAULT=$fault
        record --mode launches -- graph
        same "$(column mem_requests)" '16 2128 24 2128 24 224'
        record --mode launches -- large-graph
        says 'instruction counts for 802 of 802'
    done
}

# The stand-in aborts if it is asked to profile such a kernel.
the_profiler_stops_around_communication() {
    needs_profiler
    record --mode launches -- communication
    results_are_unchanged communication
    same "$(column mem_requests)" '16 - - - 2128 24 224'
    says '2 without, such as triangle: its graph has a kernel that communicates'
    [ "$(info duration_ns)" -gt 7000 ]
    record --mode launches --no-count calls -- graph
    same "$(column mem_requests)" '16 - - - - 224'
}

withheld_counters_leave_durations_and_advice() {
    needs_profiler
    record --mode time -- three
    timed=$(info duration_ns)
    for pair in no-permission:NVreg_RestrictProfiling virtual:hypervisor counters-held:DCGM; do
        export STANDIN_FAULT="${pair%:*}"
        record --mode launches -- three
        results_are_unchanged three
        says "durations but no counters: .*${pair#*:}"
        same "$(info duration_ns) $(info warp_insts) $(info incomplete)" "$timed null false"
    done
}

ranges_that_do_not_fit_give_no_counts() {
    needs_profiler
    for trio in drop-ranges:dropped:true surplus-range:more.or.fewer:false lose-a-block:do.not.fit:false; do
        export STANDIN_FAULT="${trio%%:*}"
        record --mode launches -- three
        says "without, such as .*$(echo "$trio" | cut -d : -f 2)"
        same "$(column warp_insts) $(info incomplete)" "- - - ${trio##*:}"
    done
    STANDIN_FAULT=preempt && record --mode launches -- three
    says '3 launches ran more blocks'
    says 'instruction counts for 3 of 3'
}

a_counter_that_takes_a_pass_is_left_out() {
    needs_profiler
    export STANDIN_FAULT=dram-takes-a-pass
    record --mode launches -- three
    same "$(column 'dram__bytes.sum (byte)') $(column 'sm__cycles_elapsed.max (cycle)')" '- - - 0 0 0'
}

both_adds_counters_but_never_mixes_them_in_a_kernel() {
    needs_profiler
    record --mode both -- three
    same "$(find spools -name '*.spool' | wc -l)" 2
    # shellcheck disable=SC2046 # one word a launch
    set -- $(column warp_insts)
    record --mode both -- graph
    says 'of PTX for 2 of its kernels, and of SASS for 2'
    same "$(column warp_insts | cut -d ' ' -f 2,3,6)" "$((2 * $2)) $((2 * $3)) $1"
    [ "$(info busy_ns)" -gt 6000 ]
    "$TBPOINT" import spools -o b.tbp
    cmp a.tbp b.tbp

    # The first kernel is launched once by itself, and 400 times in the graph.
    record --mode count,launches -- large-graph
    same "$(column warp_insts | tr ' ' '\n' | sed -n '1p;2p' | uniq | wc -l)" 1
    same "$(info launches_with_blocks)" 1
}

nvtx_ranges_reach_every_mode() {
    [ -e "$TBPOINT_CUDA/include/nvtx3" ] || { echo 'the NVTX headers are missing' >../skip && return; }
    for mode in count launches time; do
        record --mode $mode -- ranges
        results_are_unchanged ranges
        same "$(column range)" "- epoch / café / call epoch / call epoch / backward / own epoch / own \
replay / layer replay / layer"
    done
    same "$(column graph_node | cut -d ' ' -f 6,7)" '4294967296 4294967296'
    "$TBPOINT" plan a.tbp --range backward -o plan.json
}

calls_are_numbered_in_each_context() {
    record --mode time -- reload
    same "$(column context); $(column call); $(column source_id)" '1 1 2; 0 1 0; 0 1 2'
}

devices_go_by_their_identity() {
    export STANDIN_FAULT=number-devices-otherwise
    record --mode time -- three
    same "$(column device) $(info device)" '0 0 0 "Stand-in GPU"'
}

launches_from_the_gpu_are_listed_and_take_no_number() {
    export STANDIN_FAULT=triangle-launches
    record --mode time -- three
    same "$(column kernel); $(column call); $(column source_id)" 'irregular triangle child calls; 0 1 1 2; 0 1 1 2'
    same "$(column duration_ns | cut -d ' ' -f 3)" 500
    record --launches 2- -- three
    same "$(column kernel) $(info launches_with_blocks)" 'calls 1'
}

counting_never_waits_and_streams_keep_their_own_counts() {
    export STANDIN_FAULT=never-wait
    record -- unawaited
    counts_are_right 6
    same "$status $(column blocks) $(info incomplete)" '0 3 4 5 6 7 8 false'
}

a_full_ring_loses_nothing() {
    for fault in none little-memory; do
        export STANDIN_FAULT=$fault
        record -- burst
        counts_are_right 1500
        same "$(column blocks)" "$(seq 0 1499 | awk '{ print 1 + $1 % 19 }' | xargs)"
        same "$(grep -c '^rows' spools/*)" 19
    done
}

a_long_habit_is_counted_now_and_then() {
    record --count-all -- habit
    same "$(info mem_requests) $(info launches_with_blocks)" "$((1200 * 2 + 40 * 8)) 1240"
    record -- habit
    says '176 launches were not counted, but given'
    says '16 without, such as predicated: it was passed over just as'
    same "$(column mem_requests | tr ' ' '\n' | uniq -c | xargs)" '1187 2 16 - 37 8'
}

kernels_running_at_the_end_keep_their_time() {
    for scenario in unawaited unawaited-reset; do
        record --mode both -- $scenario
        counts_are_right 6
        same "$(info duration_ns)" $((6000 + $(info warp_insts)))
    done
}

another_client_of_cupti_is_named() {
    cp "$build/tests/standin/.libs/libcuda.so.1" libtorch_cuda.so
    export STANDIN_FAULT=rival-takes-records
    record --mode time -- fork
    says 'another CUPTI client, probably a profiler inside the program, took the records of 4 launches'
    same "$(info launches) $(info incomplete)" '6 true'
    STANDIN_FAULT=rival-finalizes
    record --mode time -- with-torch
    says 'probably torch.profiler, took over the timing run'
    same "$(info incomplete)" true
}

a_damaged_spool_spares_the_other_ranks() {
    for place in 4 '$'; do
        rm -rf ./*.tbp spools
        "$TBPOINT" record -o a.tbp --spools spools -- sh -c \
            'RANK=0 "$@" three; sed -i "${0}i nonsense" spools/*; RANK=1 "$@" three' \
            "$place" "$workload" "$image" "$by_hand" 2>err && return 1
        says 'nonsense.*the spools are kept'
        same "$(echo ./*.tbp) $(info launches a.rank1.tbp)" './a.rank1.tbp 3'
    done
}

a_capture_puts_the_tracers_numbers_in_doubt() {
    record -- unplayed-graph
    "$TBPOINT" plan a.tbp -o plan.json
    "$TBPOINT" export plan.json --to tracer -o tracer 2>err
    says 'captured a CUDA graph'
}

only_the_last_release_ends_a_context() {
    needs_profiler
    record --mode launches -- release
    same "$(grep -c '^batch' spools/*) $(column mem_requests)" '1 16 16 16'
}

launches_after_the_end_are_owned_up_to() {
    record -- late
    results_are_unchanged late
    says 'from an exit handler'
    same "$(info launches) $(info incomplete)" '3 true'
}

an_enumerated_kernel_is_counted() {
    record -- enumerated library
    counts_are_right 1
}

the_gpu_check_says_which_modes_work() {
    needs_profiler
    "$TBPOINT" doctor --gpu-check >err
    same "$(grep -c ' works: ' err)" 3
    says 'on Stand-in GPU, sm_75; driver for CUDA 1'
    for trio in ignore-swap:count:ran.the.original no-permission:launches:as.root drop:time:launch; do
        STANDIN_FAULT=${trio%%:*} "$TBPOINT" doctor --gpu-check >err && return 1
        says "mode $(echo "$trio" | cut -d : -f 2) *FAILS: .*${trio##*:}"
    done
    STANDIN_FAULT=ignore-swap "$TBPOINT" doctor --gpu-check --csv >err && return 1
    says '^time,yes'
    STANDIN_FAULT=stub "$TBPOINT" doctor --gpu-check 2>err && return 1
    says 'no NVIDIA driver'
}

threads_streams_and_devices_are_kept() {
    record -- threads
    same "$status" 0
    counts_are_right 24
    says 'block counts for 24 of 24'
    same "$(awk '$1 == "run" { print $12, $13 }' spools/* | sort -u | cut -c 1 | xargs)" '0 0 1 1'
}

ranks_get_a_profile_each() {
    "$TBPOINT" record --mode both -o a.tbp --spools spools -- sh -c \
        'RANK=1 "$@" fork & RANK=0 "$@" three & RANK=2 "$@" nothing; wait; RANK=1 "$@" graph' \
        sh "$workload" "$image" "$by_hand" 2>err
    same "$(echo ./*.tbp)" './a.rank1.process1.tbp ./a.rank1.tbp ./a.tbp'
    same "$(info launches) $(info blocks a.rank1.tbp)" '3 22'
    same "$(info duration_ns a.rank1.tbp)" $((6000 + $(info warp_insts a.rank1.tbp)))
    "$TBPOINT" import spools -o b.tbp 2>err && return 1
    says 'the spools of 3 processes'
}

a_forked_child_leaves_the_spool_alone() {
    record -- fork
    results_are_unchanged fork
    counts_are_right 6
    same "$(grep -c '^run' spools/*) $(grep -c '^end' spools/*)" '6 1'
}

twins_go_with_their_module_and_context() {
    for loading in memory library; do
        record -- reload $loading
        results_are_unchanged reload
        counts_are_right 3
    done
    record --mode time -- reload
    same "$(info launches)" 3
}

a_refused_launch_is_refused_and_unlisted() {
    record -- refused
    results_are_unchanged refused
    grep -q 'refused with 1' out
    says 'block counts for 1 of 1'
}

an_abrupt_end_keeps_what_was_flushed() {
    for pair in quit:3 die:137; do
        record -- "${pair%:*}"
        same "$status $(info launches) $(info incomplete)" "${pair#*:} 3 true"
        counts_are_right 3
        "$TBPOINT" plan a.tbp -o plan.json
    done
}

a_program_may_exit_in_a_signal_handler() {
    "$TBPOINT" record -o a.tbp -- timeout -s KILL 20 "$workload" "$image" "$by_hand" handler >out 2>err
    same "$(info launches) $(info incomplete)" '3 true'
}

# As when Ctrl-C ends `tbpoint record ... 2>&1 | tee log`. The program's own SIGPIPE is unchanged.
a_closed_pipe_does_not_cost_the_profile() {
    "$TBPOINT" record --mode both -o a.tbp -- sh -c \
        '"$@" >out; yes; echo $? >yes.status; exit 3' sh "$workload" "$image" "$by_hand" quit 2>&1 | true
    same "$(info launches) $(info incomplete)" '3 true'
    { yes 2>/dev/null || echo $? >expected; } | true
    cmp expected yes.status
}

two_recordings_cannot_share_a_spool_folder() {
    "$TBPOINT" record -o a.tbp --spools spools -- \
        "$TBPOINT" record -o b.tbp --spools spools -- touch ran 2>err && return 1
    says 'another recording is using it'
    [ ! -e ran ]
}

wait_for() {
    for _ in $(seq 600); do
        "$@" 2>/dev/null && return
        sleep 0.1
    done
    echo "waited in vain for: $*" && false
}

has_three_runs() { [ "$(cat spools/* | grep -c '^run')" = 3 ]; }

# In timing mode only the collector's own timer can have saved these launches.
signals_reach_the_program() {
    "$TBPOINT" record --mode time -o a.tbp --spools spools -- "$workload" "$image" "$by_hand" wait &
    wait_for has_three_runs
    kill -TERM $!
    wait $! || status=$?
    same "$status $(info launches) $(info incomplete)" '143 3 true'
}

screen_shows() { tmux -S socket capture-pane -p | grep -q "$1"; }

the_live_count_shows_on_a_terminal() {
    command -v tmux >/dev/null || { echo 'tmux is missing' >../skip && return; }
    trap 'tmux -S socket kill-server' EXIT
    tmux -S socket -f /dev/null new-session -d -x 80 -y 24 \
        sh -c 'trap : INT; "$@"; echo "status $?"; sleep 60' \
        sh "$TBPOINT" record -o a.tbp -- "$workload" "$image" "$by_hand" wait
    wait_for screen_shows '  \[tbpoint: 3 launches\]$'
    tmux -S socket send-keys C-c
    wait_for screen_shows 'status 130'
    same "$(info launches) $(info incomplete)" '3 true'
}

streams_and_status_pass_through() {
    echo typed | "$TBPOINT" record -o a.tbp -- sh -c '"$@" >/dev/null; cat; echo own >&2; exit 7' \
        sh "$workload" "$image" "$by_hand" three >out 2>err || status=$?
    same "$status $(cat out) $(head -n 1 err) $(info incomplete)" '7 typed own false'
}

an_empty_recording_is_explained() {
    record -- nothing
    same "$status" 1
    says 'started CUDA but launched no kernel'
    "$TBPOINT" record -o a.tbp -- true 2>err && return 1
    says 'never started CUDA'
    export STANDIN_FAULT=stub && record -- three && says 'no NVIDIA driver'
    STANDIN_FAULT=no-device && record -- three && says 'finds no GPU'
    STANDIN_FAULT=busy && record -- three && says 'another tool is using CUPTI'
    unrecorded three | cmp - out
    [ ! -e a.tbp ]
}

fails_with() {
    expected=$1 message=$2 status=0
    shift 2
    "$TBPOINT" record "$@" 2>err || status=$?
    same "$status" "$expected" && says "$message"
}

wrong_usage_runs_nothing() {
    mkdir used && touch used/a.spool
    fails_with 2 'is no mode' -o a.tbp --mode fast -- touch ran
    fails_with 2 'mangled names' -o a.tbp --exclude 'ns::f' -- touch ran
    fails_with 1 'cannot write there' -o absent/a.tbp -- touch ran
    fails_with 1 'that is a folder' -o used -- touch ran
    fails_with 1 'holds spools already' -o a.tbp --spools used -- touch ran
    fails_with 127 'cannot run it' -o a.tbp -- ./absent
    export TBPOINT_COLLECTOR=absent.so
    fails_with 1 'the collector is missing' -o a.tbp -- touch ran
    same "$(echo ./* used/*)" './err ./used used/a.spool'
}

the_collector_needs_only_libc() {
    library=$build/.libs/libtbpoint-cupti.so
    readelf -d "$library" | grep NEEDED >needed
    same "$(grep -Ev 'lib(c|m|dl|pthread|asan|ubsan)\.so|ld-linux' needed)" ''
    same "$(nm -D --defined-only "$library" | awk '$2 == "T" { print $3 }' | sed 's/Nvtx2$//' | uniq)" InitializeInjection
}

if [ -z "$TBPOINT_CUDA" ]; then
    echo '1..2'
    echo 'ok 1 - recording # SKIP the CUDA Toolkit, with nvcc and CUPTI, was not found'
    if [ -e "$build/libtbpoint-cupti.la" ]; then
        echo 'ok 2 - record says what is missing # SKIP the collector is built'
    elif "$TBPOINT" record -o a.tbp -- true 2>&1 | grep -q 'built without CUDA'; then
        echo 'ok 2 - record says what is missing'
    else
        echo 'not ok 2 - record says what is missing'
    fi
    exit
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for name in libcuda.so.1 libcupti.so.12 libcupti.so.13; do
    ln -s "$build/tests/standin/.libs/libcuda.so.1" "$scratch/$name"
done
export LD_LIBRARY_PATH="$scratch" STANDIN_PTX="$TBPOINT_KERNELS/kernels-75.ptx"
unset RANK OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK SLURM_PROCID TBPOINT_COLLECTOR

[ $# -eq 0 ] || cases=$*
number=0
for case in $cases; do
    number=$((number + 1))
    mkdir "$scratch/$case"
    # Not in a condition, where the shell would ignore -e.
    (
        cd "$scratch/$case" || exit
        status=0
        set -e
        "$case"
    ) >"$scratch/log" 2>&1
    result=$?
    if [ -e "$scratch/skip" ]; then
        echo "ok $number - $case # SKIP $(cat "$scratch/skip")"
        rm "$scratch/skip"
    elif [ $result -eq 0 ]; then
        echo "ok $number - $case"
    else
        echo "not ok $number - $case"
        cat "$scratch/log" "$scratch/$case/err" 2>/dev/null | sed 's/^/# /'
    fi
done
echo "1..$number"
