#include "core/trace/loop_finder.h"

#include "core/base/random.h"

/* Instructions take 16 bytes from Volta on, and 8 before. */
enum { VOLTA = 70 };

static void hinder(tbp_loop *loop, tbp_hindrance hindrance)
{
    loop->hindrance = TBP_MAX(loop->hindrance, hindrance);
}

/* TBP_LOOPS_MAX if there is no room for another. */
static size_t find_loop(tbp_loops *loops, uint64_t head)
{
    size_t index = 0;
    while (index < loops->count && loops->items[index].head != head)
        index++;
    if (index == loops->count && index < TBP_LOOPS_MAX)
        loops->items[loops->count++] = (tbp_loop){.head = head};
    return index;
}

static tbp_loop_visit *find_visit(const tbp_warp_loops *warp, size_t loop)
{
    for (tbp_loop_visit *visit = warp->visits.items; visit < TBP_END(&warp->visits); visit++)
        if (visit->loop == loop)
            return visit;
    return NULL;
}

/* For an iteration that lies between two back edges. */
static void take_iteration(tbp_loop *loop, tbp_loop_visit *visit, tbp_warp_course now)
{
    tbp_warp_course then = visit->at_edge;
    tbp_warp_course iteration = {now.insts - then.insts, now.barriers - then.barriers,
                                 now.address_sum - then.address_sum, now.polls - then.polls,
                                 now.waits - then.waits};
    if (iteration.polls && visit->trips > 2 &&
        iteration.address_sum == visit->iteration.address_sum)
        hinder(loop, TBP_SPINS);
    if (iteration.waits)
        hinder(loop, TBP_WAITS);

    loop->warp_insts += iteration.insts;
    visit->has_barriers |= iteration.barriers > 0;
    visit->iteration = iteration;
}

static void end_passes(const tbp_loops *loops, tbp_warp_loops *warp, tbp_back_edge edge)
{
    for (tbp_loop_visit *inner = warp->visits.items; inner < TBP_END(&warp->visits); inner++)
        if (loops->items[inner->loop].head > edge.head) {
            inner->has_returned |= edge.is_return && inner->trips;
            inner->trips = 0;
        }
}

/* At a back edge, of the loops whose functions have returned since the last one. */
static void note_calls(tbp_loops *loops, tbp_warp_loops *warp, tbp_loop *caller,
                       bool is_in_iteration)
{
    for (tbp_loop_visit *callee = warp->visits.items; callee < TBP_END(&warp->visits); callee++) {
        tbp_loop *called = &loops->items[callee->loop];
        if (callee->has_returned && is_in_iteration && called->head > caller->head) {
            hinder(called, TBP_CALLED);
            hinder(caller, called->hindrance >= TBP_SPINS ? TBP_WAITS : TBP_UNHINDERED);
        }
        callee->has_returned &= called->head <= caller->head;
    }
}

static bool go_round(tbp_loops *loops, tbp_warp_loops *warp, tbp_back_edge edge, tbp_diag *diag)
{
    end_passes(loops, warp, edge);
    if (edge.is_return)
        return true;

    size_t index = find_loop(loops, edge.head);
    if (index == TBP_LOOPS_MAX)
        return true;
    tbp_loop_visit first = {index, .barriers_before = warp->course.barriers};
    if (!find_visit(warp, index) && !TBP_PUSH(&warp->visits, first, diag))
        return false;

    tbp_loop *loop = &loops->items[index];
    tbp_loop_visit *visit = find_visit(warp, index);
    note_calls(loops, warp, loop, visit->trips > 0);
    if (visit->trips) {
        take_iteration(loop, visit, warp->course);
    } else {
        loop->passes++;
        loop->iterations++;
        visit->trips++;
    }

    loop->iterations++;
    visit->trips++;
    loop->most_trips = TBP_MAX(loop->most_trips, visit->trips);
    loop->branch = TBP_MAX(loop->branch, edge.branch);
    visit->barrier_key = tbp_scramble(visit->barrier_key + visit->trips) + warp->course.barriers;
    visit->at_edge = warp->course;
    return true;
}

bool tbp_finder_follow(tbp_loop_finder *finder, tbp_warp_loops *warp, tbp_trace_run run,
                       tbp_diag *diag)
{
    tbp_back_edge edge = {0};
    if (tbp_follow_branch(finder->header, &warp->branch, run, &edge) &&
        !go_round(&finder->loops, warp, edge, diag))
        return false;

    const tbp_run_counts *counts = run.counts;
    warp->course.insts += counts->warp_insts;
    warp->course.barriers += counts->barriers;
    warp->course.address_sum += counts->address_sum;
    warp->course.polls += counts->may_poll;
    warp->course.waits += counts->waits || !counts->warp_insts;
    return true;
}

/* A cut drops the same barriers of warps that go round in step, and none of one that has left. */
void tbp_finder_compare(tbp_loop_finder *finder, const tbp_warp_loops *one,
                        const tbp_warp_loops *other)
{
    for (const tbp_loop_visit *own = one->visits.items; own < TBP_END(&one->visits); own++) {
        if (!own->has_barriers || other->course.barriers <= own->barriers_before)
            continue;
        const tbp_loop_visit *theirs = find_visit(other, own->loop);
        if (!theirs || theirs->barrier_key != own->barrier_key)
            hinder(&finder->loops.items[own->loop], TBP_UNEQUAL_BARRIERS);
    }
}

/* Of a loop that never has more than two trips, only the length of its code is known. */
static double estimate_insts(const tbp_loop_finder *finder, const tbp_loop *loop,
                             double inner_insts)
{
    uint64_t seen = loop->iterations - 2 * loop->passes;
    if (seen)
        return fmax((double)loop->warp_insts / (double)seen * (double)loop->iterations,
                    inner_insts);

    double length =
        (double)(loop->branch - loop->head) / (finder->header->arch < VOLTA ? 8 : 16) + 1;
    return length * (double)loop->iterations + inner_insts;
}

/* Compilers put a rare path behind the kernel. Its way back into a loop is no loop of its own. */
static void drop_detours(tbp_loops *loops)
{
    size_t count = 0;
    for (size_t index = 0; index < loops->count; index++) {
        tbp_loop loop = loops->items[index];
        bool is_detour = false;
        for (size_t outer = 0; outer < count; outer++)
            is_detour |= tbp_loop_encloses(&loops->items[outer], &loop) &&
                         loop.branch > loops->items[outer].branch;
        if (!is_detour || loop.most_trips > 2)
            loops->items[count++] = loop;
    }
    loops->count = count;
}

void tbp_finder_finish(tbp_loop_finder *finder, uint64_t warp_insts)
{
    tbp_loops *loops = &finder->loops;
    tbp_sort(loops->items, loops->count, sizeof *loops->items, tbp_compare_counts);
    drop_detours(loops);

    for (size_t index = loops->count; index--;) {
        tbp_loop *loop = &loops->items[index];
        double inner_insts = 0;
        uint64_t counted_to = loop->head;
        for (const tbp_loop *inner = loop + 1;
             inner < loops->items + loops->count && tbp_loop_encloses(loop, inner); inner++) {
            if (inner->hindrance >= TBP_SPINS)
                hinder(loop, TBP_WAITS);
            inner_insts += inner->head > counted_to ? (double)inner->warp_insts : 0;
            counted_to = TBP_MAX(counted_to, inner->branch);
        }
        loop->warp_insts =
            (uint64_t)fmin(round(estimate_insts(finder, loop, inner_insts)), (double)warp_insts);
    }
}
