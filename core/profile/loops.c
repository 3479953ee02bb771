#include "core/profile/loops.h"

#include <stdio.h>

enum { FIELDS = 7, FIELD_MAX = 24 };

bool tbp_parse_pc(const char *text, uint64_t *pc)
{
    char *end;
    *pc = strtoull(text, &end, 16);
    return end > text && !*end && *pc <= TBP_COUNT_MAX;
}

static bool is_sound(const tbp_loop *loop, const tbp_loops *before)
{
    return loop->head <= loop->branch && loop->branch <= TBP_COUNT_MAX && loop->passes &&
           loop->passes <= loop->iterations / 2 && loop->most_trips >= 2 &&
           loop->most_trips <= loop->iterations && loop->iterations <= TBP_COUNT_MAX &&
           (!before->count || before->items[before->count - 1].head < loop->head);
}

/* A malformed loop ends the list, so at worst a launch is simulated whole. */
void tbp_load_loops(const tbp_profile *profile, size_t launch, tbp_loops *loops)
{
    const char *at = tbp_text(profile, launch, TBP_LOOPS);
    for (loops->count = 0; at && *at && loops->count < TBP_LOOPS_MAX; at++) {
        uint64_t fields[FIELDS];
        for (int i = 0; i < FIELDS; i++) {
            char *end;
            fields[i] = strtoull(at, &end, 0);
            at = end;
        }

        tbp_loop loop = {fields[0],
                         fields[1],
                         fields[2],
                         fields[3],
                         fields[4],
                         fields[5],
                         TBP_MIN(fields[6], TBP_WAITS)};
        if (*at != ';' || !is_sound(&loop, loops))
            return;
        loops->items[loops->count++] = loop;
    }
}

char *tbp_loops_text(const tbp_loops *loops, tbp_diag *diag)
{
    char text[TBP_LOOPS_MAX * FIELDS * FIELD_MAX], *end = text;
    for (const tbp_loop *loop = loops->items; loop < loops->items + loops->count; loop++)
        end +=
            sprintf(end, TBP_PC " " TBP_PC " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %d;",
                    loop->head, loop->branch, loop->passes, loop->iterations, loop->most_trips,
                    loop->warp_insts, (int)loop->hindrance);
    *end = '\0';
    return tbp_format(diag, "%s", text);
}

size_t tbp_loop_depth(const tbp_loops *loops, size_t index)
{
    size_t depth = 0;
    for (size_t outer = 0; outer < index; outer++)
        depth += tbp_loop_encloses(&loops->items[outer], &loops->items[index]);
    return depth;
}

const char *tbp_hindrance_text(tbp_hindrance hindrance)
{
    static const char *const texts[TBP_HINDRANCE_COUNT] = {
        [TBP_CALLED] = "another loop calls its function",
        [TBP_UNEQUAL_BARRIERS] = "its warps pass unequal barriers",
        [TBP_SPINS] = "it is a spin loop",
        [TBP_WAITS] = "it waits for other blocks or warps",
    };
    return texts[hindrance];
}

bool tbp_check_iterations(const tbp_loop *loop, tbp_range kept, tbp_diag *diag)
{
    if (loop->hindrance)
        return tbp_fail(diag, "the loop at " TBP_PC " cannot be cut: %s", loop->head,
                        tbp_hindrance_text(loop->hindrance));
    return kept.first < loop->most_trips ||
           tbp_fail(diag, "the loop at " TBP_PC " has only the iterations 0 to %" PRIu64,
                    loop->head, loop->most_trips - 1);
}

tbp_loop_window tbp_cut_window(const tbp_loop_cut *cut, uint64_t trips)
{
    double iterations = (double)tbp_cut_iterations(cut);
    double kept = fmax(round(iterations * (double)trips / (double)cut->trips), 2);
    double before = (double)(cut->kept.first - 1) / ((double)cut->trips - iterations);

    uint64_t start = 1 + (uint64_t)round(before * ((double)trips - kept));
    return (tbp_loop_window){start, start + (uint64_t)kept - 2};
}

tbp_loop_cuts *tbp_loop_cuts_new(size_t count, tbp_diag *diag)
{
    tbp_loop_cuts *cuts = tbp_alloc(1, sizeof *cuts + count * sizeof *cuts->items, diag);
    if (cuts)
        cuts->count = count;
    return cuts;
}

bool tbp_loop_cuts_copy(tbp_loop_cuts **copy, const tbp_loop_cuts *cuts, tbp_diag *diag)
{
    *copy = cuts ? tbp_copy(cuts, 1, sizeof *cuts + cuts->count * sizeof *cuts->items, diag) : NULL;
    return *copy || !cuts;
}

const tbp_loop_cut *tbp_find_loop_cut(const tbp_loop_cuts *cuts, uint64_t head)
{
    return cuts ? bsearch(&head, cuts->items, cuts->count, sizeof *cuts->items, tbp_compare_counts)
                : NULL;
}
