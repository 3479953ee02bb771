#include "core/model/machine.h"

#include "core/model/model.h"
#include "core/model/replay.h"

typedef struct {
    tbp_machine *machine;
    tbp_observer observer;
    tbp_modelled *counts;
    tbp_replay replay;
    size_t warps_per_block;
} running;

bool tbp_machine_init(tbp_machine *machine, const tbp_bytes *options, tbp_diag *diag)
{
    tbp_resource text = {"the simulator's options", options->items, options->count};
    tbp_geometry geometry;
    *machine = (tbp_machine){0};
    return tbp_geometry_read(options, &geometry, diag) &&
           tbp_parameters_load_resource(&text, &machine->parameters, diag) &&
           tbp_l2_init(&machine->l2, &geometry, &machine->parameters, diag);
}

void tbp_machine_free(tbp_machine *machine)
{
    tbp_l2_free(&machine->l2);
}

static void report(const running *in, tbp_access access, unsigned sectors,
                   const tbp_l2_outcome *outcome)
{
    access.request.sectors = sectors;
    access.warp %= in->warps_per_block;
    in->observer.request(in->observer.context, &access, outcome);
}

static tbp_l1_reply reach(void *context, const tbp_access *access, unsigned sectors, uint64_t now)
{
    running *in = context;
    tbp_machine *machine = in->machine;
    tbp_request request = access->request;
    tbp_l2_outcome outcome;
    request.sectors = sectors;
    tbp_l2_access(&machine->l2, &request, access->step->operation, &outcome);
    tbp_l2_serve(&machine->l2, &request, machine->now + now, &outcome);

    in->counts->of[TBP_L2_ACCESSES] += tbp_sector_count(sectors);
    in->counts->of[TBP_L2_MISSES] += tbp_sector_count(outcome.missed);
    in->counts->of[TBP_DRAM_READS] += tbp_sector_count(outcome.fetched);
    in->counts->of[TBP_DRAM_WRITES] += tbp_sector_count(outcome.written_back);
    if (in->observer.request)
        report(in, *access, sectors, &outcome);
    return (tbp_l1_reply){true, outcome.done_at - machine->now,
                          outcome.fetched ? TBP_IN_DRAM : TBP_IN_L2};
}

static void note_l1_hit(void *context, const tbp_access *access, unsigned sectors)
{
    report(context, *access, sectors, NULL);
}

static void advance(void *context, const tbp_step *step, uint64_t cycle)
{
    tbp_pace_note(((const running *)context)->observer.pace, step, cycle);
}

static void retire(void *context, uint64_t block, tbp_range cycles, const tbp_path *path)
{
    const tbp_observer *observer = &((const running *)context)->observer;
    (void)path;
    observer->epochs->items[block / observer->epoch_blocks] += (double)tbp_range_size(cycles);
}

static tbp_replay_design design_for(running *in, const tbp_trace_header *header)
{
    const tbp_parameters *parameters = &in->machine->parameters;
    tbp_gpu gpu = tbp_parameters_gpu(parameters);
    tbp_workload shape = {.demand = {header->blocks,
                                     header->block[0] * header->block[1] * header->block[2],
                                     header->registers, header->shared_bytes}};
    shape.occupancy = tbp_gpu_occupancy(&gpu, shape.demand);

    tbp_replay_design design = tbp_replay_design_of(&shape, parameters);
    for (int resource = 0; resource < TBP_FIRST_MEMORY_RESOURCE; resource++)
        design.costs[resource] = tbp_sm_cost(resource, parameters);
    design.l1.dirty_pct = in->machine->l2.geometry.l1_dirty_pct;
    design.beyond = (tbp_beyond){reach, in->observer.request ? note_l1_hit : NULL, in};
    if (in->observer.epoch_blocks != design.sms * design.blocks_per_sm)
        in->observer.epoch_blocks = 0;
    design.retire = in->observer.epoch_blocks ? retire : NULL;
    design.advance = in->observer.pace ? advance : NULL;
    in->warps_per_block = header->warps_per_block;
    return design;
}

static bool add_block(void *context, tbp_block_program *block, tbp_diag *diag)
{
    running *in = context;
    if (!in->replay.dispatched)
        in->replay.design = design_for(in, block->header);

    uint64_t epoch_blocks = in->observer.epoch_blocks;
    if (epoch_blocks && in->replay.dispatched % epoch_blocks == 0 &&
        !TBP_PUSH(in->observer.epochs, 0, diag))
        return false;
    return tbp_replay_add(&in->replay, block, diag);
}

bool tbp_machine_run(tbp_machine *machine, const char *trace, tbp_observer observer,
                     tbp_modelled *launch, tbp_diag *diag)
{
    running in = {machine, observer, .counts = launch};
    tbp_l1_counts l1 = {0};
    *launch = (tbp_modelled){0};
    bool ok = tbp_read_programs(trace, NULL, 0, &machine->parameters, add_block, &in, diag);
    tbp_replay_finish(&in.replay, &l1);
    tbp_replay_free(&in.replay);

    launch->of[TBP_L1_ACCESSES] = (double)(l1.counts[TBP_L1_READS] + l1.counts[TBP_L1_WRITES]);
    launch->of[TBP_L1_MISSES] =
        (double)(l1.counts[TBP_L1_READ_MISSES] + l1.counts[TBP_L1_WRITE_MISSES]);
    launch->of[TBP_MODEL_CYCLES] = (double)l1.counts[TBP_L1_CYCLES];
    machine->now += l1.counts[TBP_L1_CYCLES];
    return ok;
}
