#include "core/model/pace.h"

#include <string.h>

static void add_work(tbp_stage_work *sum, tbp_stage_work more, double share)
{
    sum->insts += share * more.insts;
    sum->skipped += share * more.skipped;
}

static void join_slots(tbp_pace_meter *meter)
{
    for (size_t slot = 1; slot < TBP_PACE_SLOTS; slot++) {
        add_work(&meter->slots[slot / 2], meter->slots[slot], 1);
        meter->slots[slot] = (tbp_stage_work){0};
    }
    meter->slot_bits++;
}

static double skipped_at(const tbp_loop_cuts *cuts, uint64_t pc)
{
    for (size_t i = 0; cuts && i < cuts->count; i++)
        if (cuts->items[i].head <= pc && pc <= cuts->items[i].branch)
            return (double)cuts->items[i].trips / (double)tbp_cut_iterations(&cuts->items[i]) - 1;
    return 0;
}

void tbp_pace_note(tbp_pace_meter *meter, const tbp_step *step, uint64_t cycle)
{
    while (cycle >> meter->slot_bits >= TBP_PACE_SLOTS)
        join_slots(meter);

    double skipped = skipped_at(meter->cuts, step->pc);
    add_work(&meter->slots[cycle >> meter->slot_bits], (tbp_stage_work){1, skipped},
             step->thread_insts);
    for (int resource = 0; resource < TBP_FIRST_MEMORY_RESOURCE; resource++)
        meter->demands[resource] += (1 + skipped) * step->demands[resource];
    meter->demands[TBP_LOAD_STORE] += (1 + skipped) * (double)step->request_count;
}

tbp_pace tbp_pace_of(const tbp_pace_meter *meter, double cycles)
{
    tbp_pace pace = {.cycles = cycles};
    memcpy(pace.demands, meter->demands, sizeof pace.demands);

    double stages_a_slot = ldexp(TBP_STAGES, (int)meter->slot_bits) / fmax(cycles, TBP_STAGES);
    for (size_t slot = 0; slot < TBP_PACE_SLOTS; slot++) {
        /* A slot that reaches into the next stage is shared with it. */
        double start = (double)slot * stages_a_slot;
        size_t stage = (size_t)fmin(start, TBP_STAGES - 1);
        double own = fmin((floor(start) + 1 - start) / stages_a_slot, 1);
        add_work(&pace.stages[stage], meter->slots[slot], own);
        add_work(&pace.stages[TBP_MIN(stage + 1, TBP_STAGES - 1)], meter->slots[slot], 1 - own);
    }
    return pace;
}

static double work_before(const tbp_pace *pace, size_t stage, bool with_skipped)
{
    double work = 0;
    for (size_t i = 0; i < stage; i++)
        work += pace->stages[i].insts + (with_skipped ? pace->stages[i].skipped : 0);
    return work;
}

double tbp_pace_done(const tbp_pace *pace, size_t stage, bool with_skipped)
{
    return work_before(pace, stage, with_skipped) /
           fmax(work_before(pace, TBP_STAGES, with_skipped), 1);
}

double tbp_pace_time(const tbp_pace *pace, double done)
{
    double left = done * work_before(pace, TBP_STAGES, false);
    size_t stage = 0;
    for (; stage + 1 < TBP_STAGES && left > pace->stages[stage].insts; stage++)
        left -= pace->stages[stage].insts;
    return ((double)stage + left / fmax(pace->stages[stage].insts, 1)) * pace->cycles / TBP_STAGES;
}

double tbp_crowding(const tbp_pace *pace, const tbp_pace *even)
{
    double first = tbp_pace_done(pace, TBP_FIRST_STEADY, false),
           past = tbp_pace_done(pace, TBP_PAST_STEADY, false);
    double own = tbp_pace_time(pace, past) - tbp_pace_time(pace, first);
    return log(fmax(own / fmax(tbp_pace_time(even, past) - tbp_pace_time(even, first), 1), 1));
}

double tbp_unevenness(const tbp_paces *paces, double block_share)
{
    /* Of the instructions, so that a part which is hardly used does not count. */
    static const double FLOOR = 0.25;
    const double *launch = paces->launch.demands, *slice = paces->slice.demands;
    double most = 0;
    for (int resource = 0; resource < TBP_FIRST_MEMORY_RESOURCE; resource++) {
        double ratio = block_share * (launch[resource] + FLOOR * launch[TBP_ISSUE]) /
                       (slice[resource] + FLOOR * slice[TBP_ISSUE]);
        most = fabs(log(ratio)) > fabs(most) ? log(ratio) : most;
    }
    return most;
}
