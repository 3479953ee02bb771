#include "core/model/model.h"

#include "core/base/figures.h"
#include "core/model/metrics.h"
#include "core/model/mwp_cwp.h"
#include "core/trace/instruction.h"

#include <string.h>

static const char *const resource_names[TBP_RESOURCE_COUNT] = {
    [TBP_INT] = "integer pipe",
    [TBP_FP32] = "FP32 pipe",
    [TBP_FP64] = "FP64 pipe",
    [TBP_SFU] = "SFU pipe",
    [TBP_TENSOR] = "tensor pipe",
    [TBP_ISSUE] = "issue slots",
    [TBP_LOAD_STORE] = "load/store unit",
    [TBP_SM_PORT] = "SM's memory port",
    [TBP_PENDING_FILLS] = "MSHRs",
    [TBP_L2] = "L2 bandwidth",
    [TBP_DRAM] = "DRAM bandwidth",
    [TBP_DRAM_ROWS] = "DRAM rows",
};

static double bytes_per_cycle(const tbp_parameters *parameters)
{
    return parameters->values[TBP_DRAM_GBPS] * 1000 / parameters->values[TBP_CLOCK_MHZ];
}

double tbp_roof(const tbp_parameters *parameters, double intensity)
{
    return fmin(parameters->values[TBP_GPU_SMS] * parameters->values[TBP_SCHEDULERS],
                intensity * bytes_per_cycle(parameters));
}

double tbp_shared_cost(tbp_resource_id resource, const tbp_parameters *parameters)
{
    const double *values = parameters->values;
    double clock = values[TBP_CLOCK_MHZ];
    if (resource == TBP_DRAM)
        return TBP_SECTOR_BYTES / bytes_per_cycle(parameters) * 100 /
               values[TBP_DRAM_EFFICIENCY_PCT];
    if (resource == TBP_DRAM_ROWS)
        return values[TBP_ROW_INTERVAL] * clock / values[TBP_DRAM_MHZ] / values[TBP_CHANNELS];
    return (isnan(values[TBP_L2_MHZ]) ? 1 : clock / values[TBP_L2_MHZ]) / values[TBP_CHANNELS] /
           values[TBP_SLICES_PER_CHANNEL];
}

static bool is_sectored(const tbp_parameters *parameters)
{
    return parameters->values[TBP_FILL_BYTES] == TBP_FILL_SECTOR;
}

double tbp_sm_cost(int resource, const tbp_parameters *parameters)
{
    const double *values = parameters->values;
    if (resource == TBP_ISSUE)
        return 1 / values[TBP_SCHEDULERS];
    if (resource == TBP_LOAD_STORE)
        return is_sectored(parameters) ? fmax(TBP_LINE_SECTORS / values[TBP_L1_BANKS], 1) : 1;

    double units = values[TBP_PIPE_UNITS + resource];
    return values[TBP_PIPE_INTERVAL + resource] /
           (units > 0 ? units : fmax(values[TBP_PIPE_UNITS + TBP_FP32], 1));
}

/* The cycles for which a unit of demand holds a resource. */
static double cost_of(int resource, const tbp_workload *workload, const tbp_parameters *parameters)
{
    if (resource < TBP_FIRST_MEMORY_RESOURCE)
        return tbp_sm_cost(resource, parameters);
    if (resource >= TBP_FIRST_COMMON_RESOURCE)
        return tbp_shared_cost(resource, parameters);
    if (resource == TBP_SM_PORT)
        return 1;

    double hits = workload->l2_hit_rate;
    return (hits * tbp_load_latency(parameters, TBP_IN_L2) +
            (1 - hits) * tbp_load_latency(parameters, TBP_IN_DRAM)) /
           parameters->values[TBP_MSHRS] / (is_sectored(parameters) ? 1 : TBP_LINE_SECTORS);
}

/*
 * The paper's three cases come to the largest of three times. Where those are close, warps queue
 * for one resource while another idles, so the corners are rounded.
 */
static double overlap(double latency, double memory, double computation)
{
    return cbrt(pow(latency, 3) + pow(memory, 3) + pow(computation, 3));
}

/* Cycles, summed over the waves so far. */
typedef struct {
    double elapsed, last_end;
    double latency, waiting, busy[TBP_RESOURCE_COUNT];
} tally;

static int busiest(const double *busy, int first, int end)
{
    for (int resource = first + 1; resource < end; resource++)
        first = busy[resource] > busy[first] ? resource : first;
    return first;
}

static void add_wave(tally *sum, const tbp_wave *wave, double blocks_per_sm, double at_once,
                     const double *costs, const tbp_parameters *parameters)
{
    double busy[TBP_RESOURCE_COUNT];
    for (int resource = 0; resource < TBP_RESOURCE_COUNT; resource++) {
        double share = resource < TBP_FIRST_COMMON_RESOURCE ? blocks_per_sm / wave->blocks : 1;
        busy[resource] = wave->demands[resource] * costs[resource] * share;
        sum->busy[resource] += busy[resource];
    }

    double turns = blocks_per_sm / at_once / wave->blocks;
    double latency = tbp_path_cycles(&wave->sum, parameters) * turns;
    sum->latency += latency;
    sum->waiting += latency - wave->sum.cycles * turns;
    sum->last_end = fmax(sum->last_end, sum->elapsed + tbp_path_cycles(&wave->longest, parameters));
    sum->elapsed +=
        overlap(latency, busy[busiest(busy, TBP_FIRST_MEMORY_RESOURCE, TBP_RESOURCE_COUNT)],
                busy[busiest(busy, 0, TBP_FIRST_MEMORY_RESOURCE)]);
}

static tbp_path within_l1(tbp_path path)
{
    double waits = path.waits[TBP_IN_L1] + path.waits[TBP_IN_L2] + path.waits[TBP_IN_DRAM];
    return (tbp_path){path.cycles, path.barriers, .waits[TBP_IN_L1] = waits};
}

static tbp_wave without_misses(const tbp_wave *wave)
{
    tbp_wave ideal = {wave->blocks, .sum = within_l1(wave->sum),
                      .longest = within_l1(wave->longest)};
    memcpy(ideal.demands, wave->demands, TBP_FIRST_MEMORY_RESOURCE * sizeof *ideal.demands);
    return ideal;
}

static void predict_modern(const tbp_workload *work, const tbp_parameters *parameters,
                           bool always_hits, tbp_prediction *out)
{
    const double *values = parameters->values;
    double costs[TBP_RESOURCE_COUNT], warps = 0, dram_sectors = 0;
    for (int resource = 0; resource < TBP_RESOURCE_COUNT; resource++)
        costs[resource] = cost_of(resource, work, parameters);

    tally sum = {0};
    for (const tbp_wave *wave = work->waves.items; wave < TBP_END(&work->waves); wave++) {
        /* Later waves even out, but a lone one ends with its fullest SM. */
        double blocks_per_sm = wave->blocks / values[TBP_GPU_SMS];
        blocks_per_sm = work->waves.count == 1 ? ceil(blocks_per_sm) : blocks_per_sm;
        tbp_wave taken = always_hits ? without_misses(wave) : *wave;
        add_wave(&sum, &taken, blocks_per_sm, out->warps_per_sm / work->warps_per_block, costs,
                 parameters);
        warps += blocks_per_sm * work->warps_per_block;
        dram_sectors += wave->demands[TBP_DRAM];
    }

    int limit = busiest(sum.busy, 0, TBP_RESOURCE_COUNT);
    double memory = sum.busy[busiest(sum.busy, TBP_FIRST_MEMORY_RESOURCE, TBP_RESOURCE_COUNT)];
    double computation = sum.busy[busiest(sum.busy, 0, TBP_FIRST_MEMORY_RESOURCE)];
    double resident = out->warps_per_sm;
    out->cycles = fmax(sum.elapsed, sum.last_end) + values[TBP_GPU_LAUNCH_LATENCY] +
                  values[TBP_BLOCK_LATENCY] * (double)work->demand.blocks;
    out->mwp = fmax(fmin(sum.waiting * resident / memory, resident), 1);
    out->cwp = fmax(fmin(sum.latency * resident / computation, resident), 1);
    out->alone = sum.latency * resident / warps;
    out->service = sum.busy[limit] / warps;
    out->busiest = resource_names[limit];
    out->limited_by = sum.latency > sum.busy[limit] ? "latency" : out->busiest;
    if (sum.last_end > 1.25 * sum.elapsed && work->waves.count > 1)
        out->limited_by = "slowest block";
    if (values[TBP_GPU_LAUNCH_LATENCY] > out->cycles / 2)
        out->limited_by = "launch latency";
    out->l1_hit_pct = 100 * work->l1_hit_rate;
    out->l2_hit_pct = 100 * work->l2_hit_rate;
    out->intensity = work->warp_insts / (dram_sectors * TBP_SECTOR_BYTES);
}

/* Counts give only the mean request, which is split into coalesced and fully scattered ones. */
static tbp_mwp_inputs paper_inputs(const tbp_workload *work, const tbp_parameters *parameters,
                                   double warps_per_sm)
{
    const double *values = parameters->values;
    double blocks = (double)work->demand.blocks, warps = blocks * work->warps_per_block;
    double scattered = (work->mem_requests - TBP_LINE_SECTORS * work->mem_insts) /
                       (TBP_WARP_LANES - TBP_LINE_SECTORS);
    scattered = fmin(fmax(scattered, 0), work->mem_insts);

    double latency = values[TBP_MEMORY_LATENCY], issue = values[TBP_ISSUE_CYCLES];
    return (tbp_mwp_inputs){
        .computation = fmax(work->warp_insts - work->mem_insts, 0) / warps,
        .uncoalesced = scattered / warps,
        .coalesced = (work->mem_insts - scattered) / warps,
        .barriers = work->barriers / warps,
        .transactions = TBP_WARP_LANES,
        .request_bytes = TBP_LINE_BYTES,
        .blocks = blocks,
        .blocks_per_sm = warps_per_sm / work->warps_per_block,
        .active_sms = fmin(values[TBP_GPU_SMS], blocks),
        .warps_per_sm = warps_per_sm,
        .latency = isnan(latency) ? tbp_load_latency(parameters, TBP_IN_DRAM) : latency,
        .departure_uncoalesced = values[TBP_DEPARTURE_UNCOALESCED],
        .departure_coalesced = values[TBP_DEPARTURE_COALESCED],
        .issue_cycles = isnan(issue) ? 1 / values[TBP_SCHEDULERS] : issue,
        .ghz = values[TBP_CLOCK_MHZ] / 1000,
        .gbps = values[TBP_DRAM_GBPS],
    };
}

static void predict_faithfully(const tbp_workload *work, const tbp_parameters *parameters,
                               tbp_prediction *out)
{
    tbp_mwp_inputs inputs = paper_inputs(work, parameters, out->warps_per_sm);
    tbp_mwp_result paper = tbp_mwp_cwp(&inputs);
    const char *memory = resource_names[paper.bytes > paper.departures ? TBP_DRAM : TBP_SM_PORT];
    const char *const cases[] = {"latency", memory, resource_names[TBP_ISSUE]};
    out->cycles = paper.cycles;
    out->mwp = paper.mwp;
    out->cwp = paper.cwp;
    out->limited_by = cases[paper.paper_case - 1];
    out->alone = paper.comp + paper.mem;
    out->service = fmax(paper.comp, fmax(paper.bytes, paper.departures));
    out->busiest = out->service == paper.comp ? resource_names[TBP_ISSUE] : memory;
    out->intensity = work->warp_insts / (work->mem_insts * TBP_LINE_BYTES);
}

tbp_prediction tbp_predict(const tbp_workload *workload, const tbp_parameters *parameters,
                           tbp_model_mode mode, double warps_per_sm)
{
    tbp_prediction out = {workload->missing, workload->evidence, .limited_by = "", .busiest = ""};
    out.cycles = out.cycles_low = out.cycles_high = out.mwp = out.cwp = out.warps_per_sm = NAN;
    out.alone = out.service = out.l1_hit_pct = out.l2_hit_pct = out.intensity = out.ipc =
        out.roof_ipc = NAN;
    if (out.missing)
        return out;

    out.warps_per_sm = warps_per_sm;
    if (mode == TBP_MODERN)
        predict_modern(workload, parameters, false, &out);
    else
        predict_faithfully(workload, parameters, &out);
    out.ipc = tbp_ipc(workload->warp_insts, out.cycles);
    out.roof_ipc = tbp_roof(parameters, out.intensity);
    return out;
}

double tbp_cycles_without_misses(const tbp_workload *workload, const tbp_parameters *parameters)
{
    tbp_prediction ideal = {.warps_per_sm = tbp_resident_warps(workload)};
    predict_modern(workload, parameters, true, &ideal);
    return ideal.cycles;
}

double tbp_measured_cycles(const tbp_profile *profile, size_t launch,
                           const tbp_parameters *parameters)
{
    double counted = tbp_metric_of(profile, launch, TBP_METRIC_CYCLES);
    return !isnan(counted) ? counted
                           : tbp_real(tbp_value(profile, launch, TBP_DURATION_NS)) *
                                 parameters->values[TBP_CLOCK_MHZ] / 1000;
}
