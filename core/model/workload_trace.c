/* A workload from a trace: the L1 model's misses go on to the tags of an L2 and of DRAM's rows. */
#include "core/model/lead_in.h"
#include "core/model/model.h"
#include "core/model/replay.h"

typedef struct {
    tbp_workload *workload;
    tbp_parameters typical; /* see tbp_workload_from_trace */
    tbp_replay replay;
    tbp_l2 l2;
    double cold; /* the share of misses in L2 that are real, where its contents at the start are
                    unknown */
} measuring;

static tbp_wave *wave_of(const measuring *in, uint64_t block)
{
    return &in->workload->waves.items[block / in->workload->occupancy.epoch_blocks];
}

/* A sector's write-back is charged when it becomes dirty, though it may come after the launch. */
static tbp_l1_reply reach(void *context, const tbp_access *access, unsigned sectors, uint64_t now)
{
    measuring *in = context;
    tbp_request request = access->request;
    tbp_l2_outcome outcome;
    (void)now;
    request.sectors = sectors;
    tbp_l2_access(&in->l2, &request, access->step->operation, &outcome);

    double *demands = wave_of(in, access->block)->demands;
    demands[TBP_SM_PORT] += tbp_sector_count(sectors);
    demands[TBP_L2] += tbp_sector_count(sectors);
    demands[TBP_PENDING_FILLS] +=
        access->step->operation == TBP_OP_LOAD ? tbp_sector_count(sectors) : 0;
    demands[TBP_DRAM] +=
        in->cold * (tbp_sector_count(outcome.fetched) + tbp_sector_count(outcome.dirtied));
    if ((outcome.fetched || outcome.dirtied) && tbp_l2_opens_row(&in->l2, request.line))
        demands[TBP_DRAM_ROWS] += in->cold;
    return (tbp_l1_reply){true, 0, outcome.fetched ? TBP_IN_DRAM : TBP_IN_L2};
}

static void retire(void *context, uint64_t block, tbp_range cycles, const tbp_path *path)
{
    const measuring *in = context;
    (void)cycles;
    tbp_path warmed = *path;
    warmed.waits[TBP_IN_L2] += (1 - in->cold) * path->waits[TBP_IN_DRAM];
    warmed.waits[TBP_IN_DRAM] *= in->cold;
    tbp_wave_add_path(wave_of(in, block), &warmed, 1, &in->typical);
}

static bool add_block(void *context, tbp_block_program *block, tbp_diag *diag)
{
    measuring *in = context;
    tbp_wave *wave = tbp_open_wave(in->workload, diag);
    if (!wave)
        return false;
    wave->blocks++;
    for (int resource = 0; resource < TBP_FIRST_MEMORY_RESOURCE; resource++)
        wave->demands[resource] += block->demands[resource];
    return tbp_replay_add(&in->replay, block, diag);
}

static void find_hit_rates(tbp_workload *workload, const uint64_t *l1)
{
    double arriving = 0, leaving = 0;
    for (size_t i = 0; i < workload->waves.count; i++) {
        arriving += workload->waves.items[i].demands[TBP_L2];
        leaving += workload->waves.items[i].demands[TBP_DRAM];
    }
    workload->l1_hit_rate =
        l1[TBP_L1_READS] ? 1 - (double)l1[TBP_L1_READ_MISSES] / (double)l1[TBP_L1_READS] : 0;
    workload->l2_hit_rate = arriving > 0 ? fmax(1 - leaving / arriving, 0) : 0;
}

static bool warm_up(measuring *in, const tbp_profile *profile, size_t launch,
                    const tbp_parameters *parameters, tbp_diag *diag)
{
    bool is_complete;
    if (!tbp_replay_lead_in(profile, launch, parameters, &in->l2, &is_complete, diag))
        return false;
    if (!is_complete)
        in->cold -= tbp_warm_share(
            parameters,
            tbp_real(tbp_known_or(tbp_value(profile, launch, TBP_FOOTPRINT), TBP_COUNT_MAX)));
    return true;
}

/*
 * Memory's timing only interleaves the warps here, so a typical one is used. One reading of the
 * trace then serves every latency and bandwidth.
 */
bool tbp_workload_from_trace(const char *path, const tbp_profile *profile, size_t launch,
                             const tbp_parameters *parameters, tbp_workload *workload,
                             tbp_diag *diag)
{
    measuring in = {workload,
                    tbp_default_parameters(),
                    {.design = tbp_replay_design_of(workload, parameters)},
                    .cold = 1};
    tbp_replay_design *design = &in.replay.design;
    tbp_l1_design typical = tbp_l1_design_of(&in.typical, 0);
    design->costs[TBP_ISSUE] = tbp_sm_cost(TBP_ISSUE, &in.typical);
    design->l1.mshrs = typical.mshrs;
    design->l1.hit_cycles = typical.hit_cycles;
    design->l1.miss_cycles = typical.miss_cycles;
    design->beyond = (tbp_beyond){reach, NULL, &in};
    design->retire = retire;

    tbp_l1_counts counts = {0};
    bool ok = tbp_l2_init(&in.l2, NULL, parameters, diag) &&
              warm_up(&in, profile, launch, parameters, diag) &&
              tbp_read_programs(path, NULL, 0, parameters, add_block, &in, diag) &&
              (workload->waves.count || tbp_fail(diag, "%s: the trace has no instructions", path));
    if (ok) {
        tbp_replay_finish(&in.replay, &counts);
        find_hit_rates(workload, counts.counts);
        workload->evidence = TBP_FROM_TRACE;
    }
    tbp_replay_free(&in.replay);
    tbp_l2_free(&in.l2);
    return ok;
}
