/* A workload without a trace: counts, a profiler's counters, and assumptions for the rest. */
#include "core/model/metrics.h"
#include "core/model/workload.h"
#include "core/trace/instruction.h"

typedef struct {
    double thread_insts, warp_insts, mem_requests, mem_insts, barriers;
} counts;

/* What all blocks of the launch are taken to share. */
typedef struct {
    const tbp_parameters *parameters;
    tbp_workload *workload;
    tbp_premise premise;
    double sectors_per_inst, lane_share;
    double pipe_shares[TBP_PIPE_COUNT], shared_passes; /* for each instruction */
    double dram_share;                                 /* of the sectors requested */
    counts lightest;
} traits;

static double known_or(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

static double lean(const traits *in, double best, double likely, double worst)
{
    return likely + fabs(in->premise.leaning) * ((in->premise.leaning < 0 ? best : worst) - likely);
}

/* Each lane takes 4, 8 or 16 bytes of them. Such warps are taken to stream through memory. */
static bool takes_whole_lines(const traits *in)
{
    double lines = in->sectors_per_inst / TBP_LINE_SECTORS, whole = round(lines);
    return !isnan(in->workload->mem_insts) && (whole == 1 || whole == 2 || whole == 4) &&
           fabs(lines - whole) < 0.015;
}

/*
 * Any other access leaves parts of its lines to its neighbours, and more so if it is only
 * misaligned, as a stencil's is. Lanes that share a word in a loop, as in a matrix product, read
 * the same data again and again. So do lanes that drop out one by one, since each walks along a
 * list. Scattered lanes leave most of each sector unused, and either come back for it in time or do
 * not: counts cannot tell.
 */
static double guess_l1_miss_rate(const traits *in)
{
    enum { ACCESSES_OF_A_LOOP = 5 };
    const tbp_workload *work = in->workload;
    if (takes_whole_lines(in))
        return lean(in, 0.65, 1, 1);

    double accesses =
        known_or(work->mem_insts, 0) / (double)work->demand.blocks / work->warps_per_block;
    double spread =
        in->sectors_per_inst / (TBP_LINE_SECTORS * in->lane_share); /* 1 for adjacent words */
    double rate = (spread > 1 && spread < 1.5 ? 0.6 : 0.9) * sqrt(in->lane_share) *
                  pow(fmin(ACCESSES_OF_A_LOOP / accesses, 1), 2 * fmax(1 - spread, 0));
    double returning = pow(fmax(spread, 1), -0.2);
    return lean(in, 0.42 * rate * returning * returning, rate * returning, fmin(1.2 * rate, 1));
}

static double guess_l2_miss_rate(const traits *in)
{
    return takes_whole_lines(in) ? lean(in, 0.75, 1, 1) : lean(in, 0.25, 0.65, 0.9);
}

/* The most that a cache of so many times the size is taken to change. */
static double resized(double miss_rate, double growth)
{
    return growth >= 1 ? miss_rate / (growth * growth) : 1 - (1 - miss_rate) * growth;
}

static double guess_l2_hit_rate(const traits *in, double footprint)
{
    double arriving = in->workload->mem_requests * (1 - in->workload->l1_hit_rate);
    double missing = arriving * guess_l2_miss_rate(in);
    if (!isnan(footprint) && arriving > 0) {
        /* Every sector comes in once, and again only if it does not fit. */
        double again = fmax(missing - footprint, 0);
        missing = footprint + again * (1 - tbp_warm_share(in->parameters, footprint));
    }
    double cold = 1 - tbp_warm_share(in->parameters, known_or(footprint, missing));
    return arriving > 0 ? fmax(1 - missing * cold / arriving, 0) : 0;
}

/* Counters may give the traffic, or the hit rates. */
static tbp_traffic counted_traffic(tbp_workload *work, const tbp_profile *profile, size_t launch)
{
    double l1 = tbp_metric_of(profile, launch, TBP_METRIC_L1_HIT_PCT) / 100;
    double l2 = tbp_metric_of(profile, launch, TBP_METRIC_L2_HIT_PCT) / 100;
    double dram = tbp_metric_of(profile, launch, TBP_METRIC_DRAM_BYTES) / TBP_SECTOR_BYTES;
    if (isnan(work->mem_requests)) /* a rate near 100% would magnify the counters' noise */
        work->mem_requests =
            dram / fmax((1 - fmin(known_or(l1, 0), 1)) * (1 - fmin(known_or(l2, 0), 1)), 0.01);

    work->l2_hit_rate = l2 > 1 ? 1 : l2;
    double requests = work->mem_requests > 0 ? work->mem_requests : NAN;
    return (tbp_traffic){
        known_or(1 - l1, tbp_metric_of(profile, launch, TBP_METRIC_L2_SECTORS) / requests),
        dram / requests};
}

static void find_hit_rates(traits *in, const tbp_profile *profile, size_t launch)
{
    const double *values = in->parameters->values;
    tbp_workload *work = in->workload;
    tbp_traffic known = counted_traffic(work, profile, launch);
    if (!isnan(in->premise.traffic.to_l2)) {
        known = in->premise.traffic;
        work->l2_hit_rate = NAN;
    }
    if (!isnan(known.to_l2) || !isnan(known.to_dram) || !isnan(work->l2_hit_rate))
        work->evidence = TBP_FROM_COUNTERS;
    if (work->mem_insts > 0)
        in->sectors_per_inst = work->mem_requests / work->mem_insts;

    double to_l2 = fmin(fmax(known_or(known.to_l2, guess_l1_miss_rate(in)), 0), 1);
    bool has_l1 =
        values[TBP_L1_SKIPPED] == 0 && (values[TBP_L1_ADAPTIVE] != 0 || values[TBP_L1_WAYS] != 0);
    work->l1_hit_rate =
        has_l1 ? known_or(values[TBP_L1_HIT_PCT] / 100, 1 - resized(to_l2, in->premise.l1_growth))
               : 0;

    double l2 = known_or(work->l2_hit_rate, 1 - known.to_dram / fmax(1 - work->l1_hit_rate, 1e-9));
    l2 = known_or(l2, guess_l2_hit_rate(in, tbp_real(tbp_value(profile, launch, TBP_FOOTPRINT))));
    work->l2_hit_rate =
        known_or(values[TBP_L2_HIT_PCT] / 100, 1 - resized(fmin(1 - l2, 1), in->premise.l2_growth));

    bool is_changed = !isnan(values[TBP_L1_HIT_PCT]) || !isnan(values[TBP_L2_HIT_PCT]) ||
                      in->premise.l2_growth != 1;
    in->dram_share = isnan(known.to_dram) || is_changed
                         ? (1 - work->l1_hit_rate) * (1 - work->l2_hit_rate)
                         : known.to_dram;
}

static void find_mix(traits *in, const tbp_profile *profile, size_t launch)
{
    static const tbp_metric metrics[TBP_PIPE_COUNT] = {TBP_METRIC_INT_INSTS, TBP_METRIC_FP32_INSTS,
                                                       TBP_METRIC_FP64_INSTS, TBP_METRIC_SFU_INSTS,
                                                       TBP_METRIC_TENSOR_INSTS};
    double insts = fmax(in->workload->warp_insts, 1),
           integer = in->parameters->values[TBP_INT_PIPE_PCT] / 100;
    const double assumed[TBP_PIPE_COUNT] = {
        [TBP_INT] = lean(in, 0.75 * integer, integer, fmin(1.25 * integer, 1)),
        [TBP_FP64] = in->premise.fp64_share};
    for (tbp_pipe pipe = 0; pipe < TBP_PIPE_COUNT; pipe++)
        in->pipe_shares[pipe] =
            known_or(tbp_metric_of(profile, launch, metrics[pipe]) / insts, assumed[pipe]);
    in->shared_passes =
        known_or(tbp_metric_of(profile, launch, TBP_METRIC_SHARED_PASSES) / insts, 0);
}

static double lane_share(const traits *in, double thread_insts, double warp_insts)
{
    double lanes = warp_insts * in->parameters->values[TBP_GPU_WARP_SIZE];
    return lanes > 0 && !isnan(thread_insts) ? fmin(fmax(thread_insts, 0) / lanes, 1) : 1;
}

/*
 * What a block does beyond the launch's lightest falls on fewer of its warps, the fewer lanes it
 * keeps busy. Such divergent code also chases pointers, and so overlaps fewer loads.
 */
static tbp_path slowest_warp(const traits *in, counts block)
{
    const double *values = in->parameters->values;
    double warps = in->workload->warps_per_block;
    double extra = block.warp_insts - in->lightest.warp_insts;
    double extra_loads = fmax(block.mem_insts - in->lightest.mem_insts, 0);
    double busy_warps = fmax(
        warps * pow(lane_share(in, block.thread_insts - in->lightest.thread_insts, extra), 0.25),
        1);
    double insts = in->lightest.warp_insts / warps + extra / busy_warps;
    double loads = (block.mem_insts - extra_loads) / warps + extra_loads / busy_warps;

    double together = 1 + fmax(lean(in, 1.33, 1, 0.85) * values[TBP_LOADS_IN_FLIGHT] - 1, 0) *
                              lane_share(in, block.thread_insts, block.warp_insts);
    double waits = fmin(loads, 1) + fmax(loads - 1, 0) / together;
    double interval = values[TBP_PIPE_INTERVAL + TBP_INT], dependent = values[TBP_DEPENDENT_PCT];
    double latency = values[TBP_PIPE_LATENCY + TBP_INT] + values[TBP_PIPELINE_LATENCY];
    double near = in->workload->l1_hit_rate, l2 = in->workload->l2_hit_rate;
    return (tbp_path){
        .cycles = insts * (interval + fmax(latency - interval, 0) * dependent / 100),
        .barriers = block.barriers / warps,
        .waits = {waits * near, waits * (1 - near) * l2, waits * (1 - near) * (1 - l2)},
    };
}

static counts completed(const traits *in, counts block)
{
    block.mem_insts = known_or(block.mem_insts, block.mem_requests / in->sectors_per_inst);
    block.barriers = known_or(block.barriers, 0);
    return block;
}

static bool add_blocks(const traits *in, counts block, double how_many, tbp_diag *diag)
{
    tbp_wave *wave = tbp_open_wave(in->workload, diag);
    if (!wave)
        return false;

    double demands[TBP_RESOURCE_COUNT] = {0};
    double missed = block.mem_requests * (1 - in->workload->l1_hit_rate);
    for (tbp_pipe pipe = 0; pipe < TBP_PIPE_COUNT; pipe++)
        demands[pipe] = block.warp_insts * in->pipe_shares[pipe];
    demands[TBP_ISSUE] = block.warp_insts;
    demands[TBP_LOAD_STORE] = fmax(block.mem_insts, block.mem_requests / TBP_LINE_SECTORS) +
                              block.warp_insts * in->shared_passes;
    demands[TBP_SM_PORT] = demands[TBP_PENDING_FILLS] = demands[TBP_L2] = missed;
    demands[TBP_DRAM] = block.mem_requests * in->dram_share;
    for (int resource = 0; resource < TBP_RESOURCE_COUNT; resource++)
        wave->demands[resource] += how_many * demands[resource];

    tbp_path path = slowest_warp(in, block);
    tbp_wave_add_path(wave, &path, how_many, in->parameters);
    wave->blocks += how_many;
    return true;
}

static counts counts_of(const traits *in, const tbp_blocks *blocks, size_t block)
{
    double values[TBP_BLOCK_COLUMN_COUNT];
    for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++)
        values[column] = blocks->columns[column] ? (double)blocks->columns[column][block] : NAN;
    return completed(in, (counts){values[TBP_BLOCK_THREAD_INSTS], values[TBP_BLOCK_WARP_INSTS],
                                  values[TBP_BLOCK_MEM_REQUESTS], values[TBP_BLOCK_MEM_INSTS],
                                  values[TBP_BLOCK_BARRIERS]});
}

static bool add_counted_blocks(traits *in, const tbp_profile *profile, size_t launch,
                               tbp_diag *diag)
{
    TBP_AUTO(tbp_blocks) blocks = {0};
    if (!tbp_load_blocks(profile, launch, &blocks, diag))
        return false;

    const uint64_t *insts = blocks.columns[TBP_BLOCK_WARP_INSTS];
    size_t lightest = 0;
    for (size_t block = 1; block < blocks.count; block++)
        lightest = insts[block] < insts[lightest] ? block : lightest;
    in->lightest = counts_of(in, &blocks, lightest);

    bool ok = true;
    for (size_t block = 0; ok && block < blocks.count; block++)
        ok = add_blocks(in, counts_of(in, &blocks, block), 1, diag);
    return ok;
}

/* Equal blocks need no epochs but the last, which may be short. */
static bool add_mean_blocks(traits *in, const tbp_profile *profile, size_t launch, tbp_diag *diag)
{
    const tbp_workload *work = in->workload;
    double blocks = (double)work->demand.blocks;
    double last = fmod(blocks - 1, (double)work->occupancy.epoch_blocks) + 1;
    in->lightest =
        completed(in, (counts){tbp_real(tbp_value(profile, launch, TBP_THREAD_INSTS)) / blocks,
                               work->warp_insts / blocks, work->mem_requests / blocks,
                               work->mem_insts / blocks, work->barriers / blocks});
    return (blocks == last || add_blocks(in, in->lightest, blocks - last, diag)) &&
           add_blocks(in, in->lightest, last, diag);
}

bool tbp_workload_from_counts(const tbp_profile *profile, size_t launch,
                              const tbp_parameters *parameters, tbp_premise premise,
                              tbp_workload *workload, tbp_diag *diag)
{
    traits in = {parameters, workload, premise, .sectors_per_inst = TBP_LINE_SECTORS};
    in.lane_share = lane_share(&in, tbp_real(tbp_value(profile, launch, TBP_THREAD_INSTS)),
                               workload->warp_insts);
    find_hit_rates(&in, profile, launch);
    find_mix(&in, profile, launch);
    return (tbp_has_blocks(profile, launch) ? add_counted_blocks : add_mean_blocks)(&in, profile,
                                                                                    launch, diag);
}
