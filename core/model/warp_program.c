/* Runs a warp's instructions through a scoreboard in which memory takes no time. */
#include "core/model/program.h"

#include <string.h>

struct tbp_scoreboard {
    double now, step_start;
    double pipe_free[TBP_PIPE_COUNT], ready[TBP_REGISTERS];
    /* A register is awaited if it was loaded in this round, which each wait ends. */
    uint64_t round, loaded_in[TBP_REGISTERS];
    uint32_t lanes, exited_lanes, lines;
    tbp_step next;
};

/* Idle lanes leave gaps, which are no jumps. */
static tbp_pattern pattern_of(const tbp_instruction *access)
{
    double strides[TBP_WARP_LANES], likeliest = INFINITY;
    unsigned count = 0, lead = 0, agreeing = 0;
    for (uint32_t rest = access->mask; count + 1 < access->lanes; rest &= rest - 1, count++) {
        int lanes = __builtin_ctz(rest & (rest - 1)) - __builtin_ctz(rest);
        int64_t bytes =
            (int64_t)(tbp_lane_address(access, count + 1) - tbp_lane_address(access, count));
        strides[count] = (double)bytes / (lanes * (double)access->width);
        likeliest = lead ? likeliest : strides[count]; /* a majority vote */
        lead = strides[count] == likeliest ? lead + 1 : lead - 1;
    }
    for (unsigned i = 0; i < count; i++)
        agreeing += strides[i] == likeliest;
    return (tbp_pattern){4 * agreeing >= 3 * count ? likeliest : NAN, agreeing < count};
}

static bool is_volatile_load(const tbp_instruction *access)
{
    static const char scope[] = ".STRONG.GPU";
    return access->operation == TBP_OP_LOAD &&
           memmem(access->opcode, strcspn(access->opcode, " \t"), scope, strlen(scope));
}

/* The requests are in order of line. */
static void mark_run(tbp_request *requests, size_t count, uint64_t address, uint64_t size)
{
    for (uint64_t part; size; address += part, size -= part) {
        uint64_t line = address / TBP_LINE_BYTES, offset = address % TBP_SECTOR_BYTES;
        tbp_request *request =
            bsearch(&line, requests, count, sizeof *requests, tbp_compare_counts);
        part = TBP_MIN(size, TBP_SECTOR_BYTES - offset);
        if (request)
            request->bytes[address % TBP_LINE_BYTES / TBP_SECTOR_BYTES] |=
                (uint32_t)(((UINT64_C(1) << part) - 1) << offset);
    }
}

static void mark_bytes(const tbp_instruction *store, tbp_request *requests, size_t count)
{
    if (store->is_strided && store->stride == store->width) {
        mark_run(requests, count, store->addresses[0], store->lanes * store->width);
        return;
    }
    for (unsigned lane = 0; lane < store->lanes; lane++)
        mark_run(requests, count, tbp_lane_address(store, lane), store->width);
}

static bool add_global_requests(tbp_warp_program *warp, const tbp_instruction *access,
                                tbp_diag *diag)
{
    tbp_range runs[TBP_WARP_LANES];
    size_t run_count = tbp_instruction_sectors(access, runs), first = warp->requests.count;
    for (const tbp_range *run = runs; run < runs + run_count; run++)
        for (uint64_t sector = run->first; sector <= run->last; sector++) {
            tbp_request request = {sector / TBP_LINE_SECTORS, 1U << sector % TBP_LINE_SECTORS, {0}};
            if (warp->requests.count > first && TBP_END(&warp->requests)[-1].line == request.line)
                TBP_END(&warp->requests)[-1].sectors |= request.sectors;
            else if (!TBP_PUSH(&warp->requests, request, diag))
                return false;
        }

    if (access->operation == TBP_OP_STORE)
        mark_bytes(access, warp->requests.items + first, warp->requests.count - first);
    return true;
}

/* Local memory is interleaved, so that one word of all of a warp's lanes is one line. */
static bool add_local_requests(tbp_warp_program *warp, const tbp_instruction *access,
                               tbp_diag *diag)
{
    enum { WORD = 4, SECTOR_LANES = TBP_SECTOR_BYTES / WORD };
    size_t first = warp->requests.count;
    unsigned active = 0;
    for (uint32_t rest = access->mask; rest; rest &= rest - 1) {
        unsigned lane = (unsigned)__builtin_ctz(rest);
        uint64_t address = tbp_lane_address(access, active++);
        uint32_t bytes = access->width < WORD ? ((1U << access->width) - 1) << address % WORD : 0xf;

        for (uint64_t word = address / WORD; word <= (address + access->width - 1) / WORD; word++) {
            size_t at = first;
            while (at < warp->requests.count && warp->requests.items[at].line != word)
                at++;
            if (at == warp->requests.count &&
                !TBP_PUSH(&warp->requests, (tbp_request){.line = word}, diag))
                return false;
            warp->requests.items[at].sectors |= 1U << lane / SECTOR_LANES;
            warp->requests.items[at].bytes[lane / SECTOR_LANES] |= bytes
                                                                   << lane % SECTOR_LANES * WORD;
        }
    }
    return true;
}

static bool add_requests(tbp_warp_program *warp, const tbp_instruction *access, tbp_step *step,
                         tbp_diag *diag)
{
    step->first_request = warp->requests.count;
    step->is_global = access->space == TBP_SPACE_GLOBAL;
    step->bypasses_l1 = access->operation > TBP_OP_STORE || is_volatile_load(access);
    step->pattern = pattern_of(access);

    bool ok = (step->is_global ? add_global_requests : add_local_requests)(warp, access, diag);
    step->request_count = warp->requests.count - step->first_request;
    return ok;
}

/* A sectored L1 has a bank for each sector of a line, and takes sectors until one's bank is busy.
 */
static double l1_passes(const tbp_warp_program *warp, const tbp_step *step,
                        const tbp_parameters *parameters)
{
    if (parameters->values[TBP_FILL_BYTES] != TBP_FILL_SECTOR)
        return (double)step->request_count;

    unsigned passes = step->request_count > 0, busy = 0;
    for (size_t i = step->first_request; i < warp->requests.count; i++)
        for (unsigned left = warp->requests.items[i].sectors; left; left &= left - 1) {
            unsigned bank = left & -left;
            passes += (busy & bank) != 0;
            busy = busy & bank ? bank : busy | bank;
        }
    return passes;
}

static bool close_step(tbp_block_program *block, tbp_warp_program *warp, tbp_operation operation,
                       tbp_diag *diag)
{
    struct tbp_scoreboard *board = warp->scoreboard;
    tbp_step step = board->next;
    step.operation = operation;
    step.cycles = board->now - board->step_start;
    board->step_start = board->now;
    board->next = (tbp_step){0};

    for (int resource = 0; resource < TBP_FIRST_MEMORY_RESOURCE; resource++)
        block->demands[resource] += step.demands[resource];
    return TBP_PUSH(&warp->steps, step, diag);
}

static void issue(struct tbp_scoreboard *board, const tbp_instruction *instruction,
                  const tbp_operands *operands, int pipe, const double *values)
{
    double start = board->now + 1, latency = values[TBP_PIPELINE_LATENCY];
    for (unsigned i = 0; i < operands->count; i++) {
        start = TBP_MAX(start, board->ready[operands->numbers[i]]);
        if (board->loaded_in[operands->numbers[i]] == board->round) {
            board->next.waits = true;
            board->round++;
        }
    }
    if (pipe != TBP_NO_PIPE) {
        start = TBP_MAX(start, board->pipe_free[pipe]);
        board->pipe_free[pipe] = start + values[TBP_PIPE_INTERVAL + pipe];
        latency += values[TBP_PIPE_LATENCY + pipe];
    } else if (operands->bank_passes) {
        latency += values[TBP_SHARED_LATENCY] + operands->bank_passes - 1;
    }
    bool is_load = tbp_reaches_memory(instruction);
    for (unsigned i = 0; i < operands->written; i++) {
        board->ready[operands->numbers[i]] = is_load ? start : start + latency;
        board->loaded_in[operands->numbers[i]] = is_load ? board->round : 0;
    }
    board->now = start;

    board->next.pc = instruction->pc;
    board->next.thread_insts += instruction->lanes;
    board->next.demands[TBP_ISSUE]++;
    board->next.demands[TBP_LOAD_STORE] += operands->bank_passes;
    if (pipe != TBP_NO_PIPE)
        board->next.demands[pipe]++;
}

static bool has_ended(const tbp_warp_program *warp)
{
    return warp->steps.count && TBP_END(&warp->steps)[-1].operation == TBP_OP_EXIT;
}

static bool need_scoreboard(tbp_warp_program *warp, tbp_diag *diag)
{
    if (!warp->scoreboard && (warp->scoreboard = tbp_alloc(1, sizeof *warp->scoreboard, diag)))
        warp->scoreboard->round = 1;
    return warp->scoreboard != NULL;
}

bool tbp_warp_end(tbp_block_program *block, tbp_warp_program *warp, tbp_diag *diag)
{
    if (has_ended(warp))
        return true;
    bool ok = need_scoreboard(warp, diag) && close_step(block, warp, TBP_OP_EXIT, diag);
    free(warp->scoreboard);
    warp->scoreboard = NULL;
    block->ended_warps++;
    return ok;
}

bool tbp_warp_add(tbp_block_program *block, tbp_warp_program *warp, const tbp_decoded *line,
                  const tbp_parameters *parameters, tbp_diag *diag)
{
    const tbp_instruction *instruction = &line->instruction;
    if (has_ended(warp))
        return true;
    if (!need_scoreboard(warp, diag))
        return false;
    struct tbp_scoreboard *board = warp->scoreboard;
    board->next.line = board->lines++;
    if (instruction->operation == TBP_OP_MARKER)
        return true;

    issue(board, instruction, &line->operands, line->pipe, parameters->values);

    board->lanes |= instruction->mask;
    if (instruction->operation == TBP_OP_EXIT && instruction->mask) {
        board->exited_lanes |= instruction->mask;
        return board->exited_lanes != board->lanes || tbp_warp_end(block, warp, diag);
    }
    if (instruction->operation == TBP_OP_BARRIER && instruction->mask)
        return close_step(block, warp, TBP_OP_BARRIER, diag);
    if (!tbp_reaches_memory(instruction))
        return true;
    if (!add_requests(warp, instruction, &board->next, diag))
        return false;
    block->demands[TBP_LOAD_STORE] += l1_passes(warp, &board->next, parameters);
    /* A bulk copy, whichever way it goes, passes L1 by as an atomic does. */
    return close_step(block, warp, TBP_MIN(instruction->operation, TBP_OP_ATOMIC), diag);
}
