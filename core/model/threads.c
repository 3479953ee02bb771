#include "core/model/threads.h"

/* The modern model only nears saturation. Advice stays this close to the present time. */
#define TOLERATED_SLOWDOWN 1.05

static tbp_block_size try_size(const tbp_workload *work, const tbp_parameters *parameters,
                               uint64_t threads, const tbp_thread_advice *advice)
{
    tbp_gpu gpu = tbp_parameters_gpu(parameters);
    tbp_demand now = work->demand;
    double scale = (double)threads / (double)now.threads_per_block;
    double shared = ceil(tbp_real(now.shared_bytes) * scale);
    tbp_demand demand = {(uint64_t)fmin(ceil((double)now.blocks / scale), 0x1p62), threads,
                         now.registers_per_thread,
                         shared < 0x1p62 ? (uint64_t)shared : TBP_UNKNOWN};
    tbp_occupancy room = tbp_gpu_occupancy(&gpu, demand);
    uint64_t warps = tbp_divide_up(threads, gpu.limits[TBP_GPU_WARP_SIZE]);
    double blocks =
        room.fits ? fmin(ceil(advice->advised_warps / (double)warps), (double)room.blocks_per_sm)
                  : 0;
    double resident = blocks * (double)warps;
    return (tbp_block_size){
        .block_threads = threads,
        .blocks_per_sm = (uint64_t)blocks,
        .warps_per_sm = (uint64_t)resident,
        .saturates = resident >= advice->warps,
        .is_current_size = threads == now.threads_per_block,
        .freed_registers = (tbp_resident_warps(work) - resident) *
                           parameters->values[TBP_GPU_WARP_SIZE] *
                           tbp_real(now.registers_per_thread),
        .freed_shared_bytes =
            (double)work->occupancy.blocks_per_sm * tbp_real(now.shared_bytes) - blocks * shared,
    };
}

/* The usual sizes that fit, with the launch's own in its place among them. */
static void list_sizes(tbp_thread_advice *advice, const tbp_outlook *outlook,
                       const tbp_parameters *parameters, tbp_model_mode mode)
{
    const tbp_workload *work = &outlook->cases[TBP_LIKELY];
    static const uint64_t usual[] = {32, 64, 96, 128, 192, 256, 384, 512, 768, 1024, UINT64_MAX};
    uint64_t own = work->demand.threads_per_block, last = 0;
    for (size_t i = 0; usual[i] < UINT64_MAX || last < own;) {
        last = last < own && own < usual[i] ? own : usual[i++];
        tbp_block_size size = try_size(work, parameters, last, advice);
        if (!size.blocks_per_sm)
            continue;
        tbp_prediction then = tbp_foresee(outlook, parameters, mode, (double)size.warps_per_sm);
        size.cycles = then.cycles;
        size.cycles_low = then.cycles_low;
        size.cycles_high = then.cycles_high;
        advice->sizes[advice->size_count++] = size;
    }
}

static double saturating_warps(const tbp_prediction *now)
{
    return fmax(ceil(now->alone / now->service), 1);
}

static double advised_warps(const tbp_workload *workload, const tbp_parameters *parameters,
                            tbp_model_mode mode, const tbp_prediction *now)
{
    double warps = saturating_warps(now);
    while (mode == TBP_MODERN && warps < now->warps_per_sm &&
           tbp_predict(workload, parameters, mode, warps).cycles > TOLERATED_SLOWDOWN * now->cycles)
        warps++;
    return warps;
}

static void add_case(tbp_thread_advice *advice, const tbp_workload *workload,
                     const tbp_parameters *parameters, const char *busiest)
{
    tbp_prediction now =
        tbp_predict(workload, parameters, TBP_MODERN, tbp_resident_warps(workload));
    double warps = advised_warps(workload, parameters, TBP_MODERN, &now);
    double gain = now.cycles / tbp_cycles_without_misses(workload, parameters);
    advice->fewest_advised = fmin(advice->fewest_advised, warps);
    advice->most_advised = fmax(advice->most_advised, warps);
    advice->least_cache_gain = fmin(advice->least_cache_gain, gain);
    advice->most_cache_gain = fmax(advice->most_cache_gain, gain);
    advice->has_other_limit |= now.busiest != busiest;
}

tbp_thread_advice tbp_advise_threads(const tbp_outlook *outlook, const tbp_parameters *parameters,
                                     tbp_model_mode mode)
{
    const tbp_workload *workload = &outlook->cases[TBP_LIKELY];
    tbp_thread_advice advice = {NAN, NAN, NAN, NAN, NAN, NAN, .size_count = 0};
    if (workload->missing)
        return advice;

    tbp_prediction now = tbp_predict(workload, parameters, mode, tbp_resident_warps(workload));
    advice.warps = saturating_warps(&now);
    advice.advised_warps = advised_warps(workload, parameters, mode, &now);
    for (tbp_case which = 0; mode == TBP_MODERN && which < TBP_CASE_COUNT; which++)
        add_case(&advice, tbp_case_of(outlook, which), parameters, now.busiest);
    list_sizes(&advice, outlook, parameters, mode);

    const double *values = parameters->values;
    double most = ceil(values[TBP_GPU_THREADS_PER_SM] / values[TBP_GPU_WARP_SIZE]);
    advice.point_count = (size_t)fmin(most, TBP_CURVE_MAX);
    for (size_t i = 0; i < advice.point_count; i++) {
        double warps = ceil(most * (double)(i + 1) / (double)advice.point_count);
        advice.curve[i].warps = warps;
        advice.curve[i].cycles = tbp_foresee(outlook, parameters, mode, warps).cycles;
    }
    return advice;
}
