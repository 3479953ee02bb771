#include "core/model/replay.h"

#include "core/model/model.h"

#define NEVER UINT64_MAX

/* Each step takes a warp through these, from the first. */
typedef enum { IDLE, AWAITING_DATA, COMPUTING, READY, SENDING, AT_BARRIER } phase;

typedef struct {
    phase phase;
    const tbp_step *step;
    uint64_t data_at, stored_at;
    size_t in_transit; /* requests that L1 has yet to take */
    int reach;         /* the furthest level of the loads since its last wait, or -1 */
    bool has_stored;
    tbp_path path; /* since the last barrier */
} warp;

typedef struct {
    tbp_block_program *program; /* NULL in a free slot */
    uint64_t number, start;
    size_t running, at_barrier;
    tbp_path path;
} block;

typedef struct tbp_sm {
    const tbp_replay_design *design;
    tbp_l1 l1;
    tbp_mrpb buffer;
    size_t number, warps_per_block, warp_count, resident;
    block *blocks;
    warp *warps;
    uint64_t *wakes_at; /* by warp, or NEVER; apart from the rest, as they are searched */
    uint64_t now, next_wake;
    double free_at[TBP_FIRST_MEMORY_RESOURCE];

    size_t ready_count, sender, sent; /* the coalescer serves the sender, if that is SENDING */
    bool is_latched;                  /* a request stands before L1 until it is taken */
    tbp_access latch;
    uint64_t retry_at;
} sm;

tbp_replay_design tbp_replay_design_of(const tbp_workload *totals, const tbp_parameters *parameters)
{
    double shared = (double)tbp_known_or(totals->demand.shared_bytes, 0);
    return (tbp_replay_design){
        .sms = (size_t)parameters->values[TBP_GPU_SMS],
        .blocks_per_sm = totals->occupancy.blocks_per_sm,
        .costs[TBP_ISSUE] = tbp_sm_cost(TBP_ISSUE, parameters),
        .l1 = tbp_l1_design_of(parameters, shared * (double)totals->occupancy.blocks_per_sm),
    };
}

static void sleep_until(sm *core, warp *one, phase next, uint64_t cycle)
{
    one->phase = next;
    core->wakes_at[one - core->warps] = cycle;
    core->next_wake = TBP_MIN(core->next_wake, cycle);
}

/* Requests are never reordered across a barrier, so there too a warp waits for L1 to take them. */
static void await_data(sm *core, warp *one)
{
    const tbp_step *step = one->step;
    bool needs_data = step->waits || step->operation == TBP_OP_EXIT;
    bool is_held = one->in_transit && (needs_data || step->operation == TBP_OP_BARRIER);
    uint64_t until = needs_data ? one->data_at : 0;
    if (step->operation == TBP_OP_EXIT)
        until = TBP_MAX(until, one->stored_at);
    sleep_until(core, one, AWAITING_DATA, is_held ? NEVER : until);
}

static void next_step(sm *core, warp *one)
{
    one->step++;
    await_data(core, one);
}

static void compute(sm *core, warp *one)
{
    const tbp_step *step = one->step;
    if (step->operation == TBP_OP_EXIT && one->has_stored)
        one->reach = TBP_MAX(one->reach, TBP_IN_L2); /* a warp ends once L2 has its stores */
    if ((step->waits || step->operation == TBP_OP_EXIT) && one->reach >= 0) {
        one->path.waits[one->reach]++;
        one->reach = -1;
    }

    one->path.cycles += step->cycles;
    double now = (double)core->now, done = now + step->cycles;
    for (int resource = 0; resource < TBP_FIRST_MEMORY_RESOURCE; resource++) {
        if (!step->demands[resource])
            continue;
        double held = step->demands[resource] * core->design->costs[resource];
        core->free_at[resource] = TBP_MAX(core->free_at[resource], now) + held;
        done = TBP_MAX(done, core->free_at[resource]);
    }
    sleep_until(core, one, COMPUTING, (uint64_t)done);
}

static double length_of(const sm *core, const tbp_path *path)
{
    return path->cycles + path->waits[TBP_IN_L1] * (double)core->l1.design.hit_cycles +
           (path->waits[TBP_IN_L2] + path->waits[TBP_IN_DRAM]) *
               (double)core->l1.design.miss_cycles;
}

/* All warps are at a barrier or done. The block has taken as long as the slowest of them. */
static void join_warps(sm *core, size_t slot)
{
    block *owner = &core->blocks[slot];
    warp *first = &core->warps[slot * core->warps_per_block];
    tbp_path longest = {0};
    for (warp *one = first; one < first + core->warps_per_block; one++) {
        if (length_of(core, &one->path) > length_of(core, &longest))
            longest = one->path;
        one->path = (tbp_path){0};
        if (one->phase == AT_BARRIER)
            next_step(core, one);
    }

    longest.barriers = owner->running > 1;
    tbp_path_add(&owner->path, &longest, 1);
    owner->at_barrier = 0;
    if (owner->running)
        return;

    if (core->design->retire)
        core->design->retire(core->design->beyond.context, owner->number,
                             (tbp_range){owner->start, core->now}, &owner->path);
    tbp_block_release(owner->program);
    owner->program = NULL;
    core->resident--;
}

static void finish_computing(sm *core, size_t number)
{
    warp *one = &core->warps[number];
    block *owner = &core->blocks[number / core->warps_per_block];
    if (core->design->advance)
        core->design->advance(core->design->beyond.context, one->step, core->now);
    if (one->step->request_count) {
        one->phase = READY;
        core->ready_count++;
        return;
    }

    one->phase = one->step->operation == TBP_OP_BARRIER ? AT_BARRIER : IDLE;
    owner->at_barrier += one->phase == AT_BARRIER;
    owner->running -= one->phase == IDLE;
    if (owner->at_barrier == owner->running)
        join_warps(core, number / core->warps_per_block);
}

static void wake_warps(sm *core)
{
    uint64_t next_wake = core->next_wake = NEVER;
    for (size_t number = 0; number < core->warp_count; number++) {
        if (core->wakes_at[number] > core->now) {
            next_wake = TBP_MIN(next_wake, core->wakes_at[number]);
            continue;
        }

        core->wakes_at[number] = NEVER;
        if (core->warps[number].phase == AWAITING_DATA)
            compute(core, &core->warps[number]);
        else if (core->warps[number].phase == COMPUTING)
            finish_computing(core, number);
    }
    core->next_wake = TBP_MIN(core->next_wake, next_wake);
}

/* Where Accel-Sim keeps that word of the sending warp: beside the same word of all others. */
static uint64_t local_line(const sm *core, uint64_t word)
{
    static const uint64_t FIRST_LINE = 0x1f880000 / TBP_LINE_BYTES;
    uint64_t slot = core->sender / core->warps_per_block * core->design->sms + core->number;
    return FIRST_LINE + word * core->design->sms * core->warp_count + slot * core->warps_per_block +
           core->sender % core->warps_per_block;
}

/* One request a cycle leaves the coalescer. Gives whether one did. */
static bool coalesce(sm *core)
{
    if (core->warps[core->sender].phase != SENDING) {
        if (!core->ready_count)
            return false;
        do
            core->sender = (core->sender + 1) % core->warp_count;
        while (core->warps[core->sender].phase != READY);
        core->warps[core->sender].phase = SENDING;
        core->ready_count--;
        core->sent = 0;
    }

    warp *one = &core->warps[core->sender];
    const block *owner = &core->blocks[core->sender / core->warps_per_block];
    const tbp_warp_program *program = &owner->program->warps[core->sender % core->warps_per_block];
    tbp_access access = {program->requests.items[one->step->first_request + core->sent], one->step,
                         owner->number, core->sender};
    if (!one->step->is_global)
        access.request.line = local_line(core, access.request.line);

    tbp_mrpb_answer answer = tbp_mrpb_offer(&core->buffer, &access, core->now);
    if (answer == TBP_MRPB_REFUSED || (answer == TBP_MRPB_GOES_AROUND && core->is_latched))
        return false;

    if (answer == TBP_MRPB_GOES_AROUND) {
        core->latch = access;
        core->is_latched = true;
    }

    one->in_transit++;
    if (++core->sent == one->step->request_count)
        next_step(core, one);
    return true;
}

static void serve_latch(sm *core)
{
    tbp_l1_reply reply = tbp_l1_access(&core->l1, &core->latch, core->now);
    core->is_latched = !reply.is_taken;
    if (!reply.is_taken) {
        core->retry_at = reply.cycle;
        core->l1.counts.counts[TBP_L1_STALLS] += reply.cycle - core->now;
        return;
    }

    warp *one = &core->warps[core->latch.warp];
    if (core->latch.step->operation == TBP_OP_STORE) {
        one->has_stored = true;
        one->stored_at = TBP_MAX(one->stored_at, reply.cycle);
    } else {
        one->reach = TBP_MAX(one->reach, (int)reply.level);
        one->data_at = TBP_MAX(one->data_at, reply.cycle);
    }
    if (!--one->in_transit && one->phase == AWAITING_DATA)
        await_data(core, one);
}

/* Ends early once it has fewer than `blocks`. Skips the cycles in which nothing can happen. */
static void take_turn(sm *core, size_t blocks)
{
    enum { TURN_CYCLES = 32 };
    for (uint64_t end = core->now + TURN_CYCLES; core->resident >= blocks && core->now < end;) {
        if (core->next_wake <= core->now)
            wake_warps(core);
        bool has_sent = coalesce(core);
        if (!core->is_latched)
            core->is_latched = tbp_mrpb_drain(&core->buffer, core->now, &core->latch);
        if (core->is_latched && core->retry_at <= core->now)
            serve_latch(core);

        bool is_busy =
            core->buffer.held || core->ready_count || core->warps[core->sender].phase == SENDING;
        uint64_t next = core->is_latched ? TBP_MIN(core->retry_at, core->next_wake)
                        : is_busy        ? 0
                                         : core->next_wake;
        core->now =
            has_sent || core->resident < blocks ? core->now + 1 : TBP_MAX(next, core->now + 1);
    }
}

static sm *add_sm(tbp_replay *replay, size_t warps_per_block, tbp_diag *diag)
{
    const tbp_replay_design *design = &replay->design;
    sm *core = tbp_alloc(1, sizeof *core, diag);
    if (!core || !TBP_PUSH(&replay->sms, core, diag)) {
        free(core);
        return NULL;
    }

    *core = (sm){.design = design,
                 .number = replay->sms.count - 1,
                 .warps_per_block = warps_per_block,
                 .warp_count = design->blocks_per_sm * warps_per_block};
    core->sender = core->warp_count - 1;

    bool ok = tbp_l1_init(&core->l1, &design->l1, design->beyond, diag) &&
              tbp_mrpb_init(&core->buffer, &design->buffer, design->blocks_per_sm, warps_per_block,
                            diag) &&
              (core->blocks = tbp_alloc(design->blocks_per_sm, sizeof *core->blocks, diag)) &&
              (core->warps = tbp_alloc(core->warp_count, sizeof *core->warps, diag)) &&
              (core->wakes_at = tbp_alloc(core->warp_count, sizeof *core->wakes_at, diag));
    return ok ? core : NULL;
}

/* The one that is furthest behind, of those with at least `blocks`. NULL if there is none. */
static sm *earliest(const tbp_replay *replay, size_t blocks)
{
    sm *first = NULL;
    for (size_t i = 0; i < replay->sms.count; i++) {
        sm *core = replay->sms.items[i];
        if (core->resident >= blocks &&
            (!first || core->now < first->now ||
             (core->now == first->now && core->resident < first->resident)))
            first = core;
    }
    return first;
}

static sm *first_with_room(const tbp_replay *replay)
{
    sm *core;
    while ((core = earliest(replay, 0))->resident == replay->design.blocks_per_sm)
        take_turn(core, core->resident);
    return core;
}

bool tbp_replay_add(tbp_replay *replay, tbp_block_program *program, tbp_diag *diag)
{
    sm *core = replay->sms.count < replay->design.sms ? add_sm(replay, program->warp_count, diag)
                                                      : first_with_room(replay);
    if (!core)
        return false;

    size_t slot = 0;
    while (core->blocks[slot].program)
        slot++;
    core->blocks[slot] =
        (block){program, replay->dispatched++, core->now, .running = program->warp_count};
    program->users++;
    core->resident++;

    for (size_t i = 0; i < program->warp_count; i++) {
        warp *one = &core->warps[slot * program->warp_count + i];
        *one = (warp){.step = program->warps[i].steps.items, .reach = -1};
        await_data(core, one);
    }
    return true;
}

void tbp_replay_finish(tbp_replay *replay, tbp_l1_counts *sum)
{
    for (sm *core; (core = earliest(replay, 1));)
        take_turn(core, 1);

    uint64_t end = 0;
    for (size_t i = 0; i < replay->sms.count; i++) {
        const sm *core = replay->sms.items[i];
        end = TBP_MAX(end, core->now);
        for (int counter = 0; counter < TBP_L1_COUNTER_COUNT; counter++)
            sum->counts[counter] += core->l1.counts.counts[counter];
    }
    sum->counts[TBP_L1_CYCLES] += end;
}

void tbp_replay_free(tbp_replay *replay)
{
    for (size_t i = 0; i < replay->sms.count; i++) {
        TBP_AUTOFREE sm *core = replay->sms.items[i];
        for (size_t slot = 0; core->blocks && slot < replay->design.blocks_per_sm; slot++)
            tbp_block_release(core->blocks[slot].program);
        tbp_l1_free(&core->l1);
        tbp_mrpb_free(&core->buffer);
        free(core->blocks);
        free(core->warps);
        free(core->wakes_at);
    }
    free(replay->sms.items);
}
