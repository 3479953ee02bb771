/* A workload from a trace: the L1 model's misses go on to the tags of an L2 and of DRAM's rows. */
#include "core/model/replay.h"

enum { L2_WAYS = 16, ROW_LINES = 16, CHANNEL_LINES = 2 /* before the next channel's turn */ };

typedef struct {
    tbp_workload *workload;
    tbp_parameters typical; /* see tbp_workload_from_trace */
    tbp_replay replay;
    tbp_tags l2, rows;
    double cold; /* the share of misses in L2 that are real, though it starts empty */
} measuring;

static tbp_wave *wave_of(const measuring *in, uint64_t block)
{
    return &in->workload->waves.items[block / in->workload->occupancy.epoch_blocks];
}

/* Brings the line in, and says whether it was there. */
static bool touch(tbp_tags *tags, uint64_t line, tbp_way **way)
{
    uint64_t unused;
    if ((*way = tbp_tags_find(tags, line)))
        return true;
    if ((*way = tbp_tags_victim(tags, line, 0, &unused)))
        tbp_tags_replace(tags, *way, line);
    return false;
}

static bool opens_row(measuring *in, uint64_t line)
{
    uint64_t channels = in->rows.sets, channel = line / CHANNEL_LINES % channels;
    tbp_way *bank;
    return !touch(&in->rows, line / (ROW_LINES * channels) * channels + channel, &bank);
}

/* A sector's write-back is charged when it becomes dirty, though it may come after the launch. */
static tbp_level reach(void *context, const tbp_access *access, unsigned sectors)
{
    measuring *in = context;
    double *demands = wave_of(in, access->block)->demands;
    tbp_operation operation = access->step->operation;
    tbp_way *way, nowhere = {0};
    touch(&in->l2, access->request.line, &way);
    way = way ? way : &nowhere;
    unsigned read = operation == TBP_OP_STORE ? 0 : sectors & ~way->readable;
    unsigned dirtied = operation == TBP_OP_LOAD ? 0 : sectors & ~way->written;
    way->readable |= operation != TBP_OP_STORE || access->step->fills_sectors ? sectors : 0;
    way->written |= dirtied;

    demands[TBP_SM_PORT] += tbp_sector_count(sectors);
    demands[TBP_L2] += tbp_sector_count(sectors);
    demands[TBP_PENDING_FILLS] += operation == TBP_OP_LOAD ? tbp_sector_count(sectors) : 0;
    demands[TBP_DRAM] += in->cold * (tbp_sector_count(read) + tbp_sector_count(dirtied));
    if ((read || dirtied) && opens_row(in, access->request.line))
        demands[TBP_DRAM_ROWS] += in->cold;
    return read ? TBP_IN_DRAM : TBP_IN_L2;
}

static void retire(void *context, uint64_t block, const tbp_path *path)
{
    const measuring *in = context;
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

/*
 * Memory's timing only interleaves the warps here, so a typical one is used. One reading of the
 * trace then serves every latency and bandwidth.
 */
bool tbp_workload_from_trace(const char *path, double warm_share, const tbp_parameters *parameters,
                             tbp_workload *workload, tbp_diag *diag)
{
    const double *values = parameters->values;
    measuring in = {workload,
                    tbp_default_parameters(),
                    {.design = tbp_replay_design_of(workload, parameters)},
                    .cold = 1 - warm_share};
    tbp_replay_design *design = &in.replay.design;
    tbp_l1_design typical = tbp_l1_design_of(&in.typical, 0);
    design->schedulers = in.typical.values[TBP_SCHEDULERS];
    design->l1.mshrs = typical.mshrs;
    design->l1.hit_cycles = typical.hit_cycles;
    design->l1.miss_cycles = typical.miss_cycles;
    design->beyond = (tbp_beyond){reach, &in};
    design->retire = retire;

    size_t sets = (size_t)(values[TBP_GPU_L2_BYTES] / TBP_LINE_BYTES / L2_WAYS);
    tbp_l1_counts counts = {0};
    bool ok = tbp_tags_init(&in.l2, TBP_MAX(sets, 1), sets ? L2_WAYS : 0, true, diag) &&
              tbp_tags_init(&in.rows, (size_t)values[TBP_CHANNELS], (size_t)values[TBP_DRAM_BANKS],
                            false, diag) &&
              tbp_read_programs(path, NULL, 0, parameters, add_block, &in, diag) &&
              (workload->waves.count || tbp_fail(diag, "%s: the trace has no instructions", path));
    if (ok) {
        tbp_replay_finish(&in.replay, &counts);
        find_hit_rates(workload, counts.counts);
        workload->evidence = TBP_FROM_TRACE;
    }
    tbp_replay_free(&in.replay);
    tbp_tags_free(&in.l2);
    tbp_tags_free(&in.rows);
    return ok;
}
