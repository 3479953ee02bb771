#include "tui/tables/tables.h"

enum { LAUNCH, HEAD, BRANCH, DEPTH, PASSES, MEAN, MOST, SHARE, FIRST, LAST, KEPT, COUNT };

static const column columns[COUNT] = {
    [LAUNCH] = {"launch", NULL, AS_ID, 9},
    [HEAD] = {"head", "head", AS_TEXT, 0},
    [BRANCH] = {"branch", "branch", AS_TEXT, 4},
    [DEPTH] = {"depth", "depth", AS_COUNT, 2},
    [PASSES] = {"passes", "passes", AS_COUNT, 3},
    [MEAN] = {"mean_trips", "mean trips", AS_REAL, 1},
    [MOST] = {"most_trips", "most", AS_COUNT, 0},
    [SHARE] = {"work_pct", "work", AS_PERCENT, 0},
    [FIRST] = {"first_kept", NULL, AS_ID, 9},
    [LAST] = {"last_kept", NULL, AS_ID, 9},
    [KEPT] = {"kept", "iterations kept", AS_TEXT, 0},
};

void find_loops(launch_loops *found, const tbp_analysis *state, size_t launch)
{
    const tbp_cluster *cluster = tbp_cluster_of(state->sample, launch);
    found->launch = launch;
    found->warp_insts = tbp_value(state->doc->profile, launch, TBP_WARP_INSTS);
    found->is_simulated = cluster && cluster->representative == launch;
    found->cuts = found->is_simulated ? cluster->layout.loops : NULL;
    tbp_load_loops(state->doc->profile, launch, &found->loops);
}

short_text describe_kept(const launch_loops *source, size_t row)
{
    const tbp_loop *loop = &source->loops.items[row];
    const tbp_loop_cut *cut = tbp_find_loop_cut(source->cuts, loop->head);
    if (cut)
        return format_short("0, %s, %" PRIu64, format_range(cut->kept).text, cut->trips - 1);
    if (loop->hindrance)
        return format_short("all: %s", tbp_hindrance_text(loop->hindrance));
    return format_short(source->is_simulated ? "all" : "not simulated");
}

static cell get(const void *data, size_t row, int index)
{
    const launch_loops *source = data;
    const tbp_loop *loop = &source->loops.items[row];
    const tbp_loop_cut *cut = tbp_find_loop_cut(source->cuts, loop->head);
    const cell cells[COUNT] = {
        [LAUNCH] = count_cell(source->launch),
        [HEAD] = {.own = format_short(TBP_PC, loop->head)},
        [BRANCH] = {.own = format_short(TBP_PC, loop->branch)},
        [DEPTH] = count_cell(tbp_loop_depth(&source->loops, row)),
        [PASSES] = count_cell(loop->passes),
        [MEAN] = real_cell((double)loop->iterations / (double)loop->passes),
        [MOST] = count_cell(loop->most_trips),
        [SHARE] = real_cell(100 * (double)loop->warp_insts / tbp_real(source->warp_insts)),
        [FIRST] = count_cell(cut ? cut->kept.first : TBP_UNKNOWN),
        [LAST] = count_cell(cut ? cut->kept.last : TBP_UNKNOWN),
        [KEPT] = {.own = describe_kept(source, row)},
    };
    return cells[index];
}

table loops_table(const launch_loops *source)
{
    static const table_kind kind = {"loops", columns, COUNT, get};
    return (table){&kind, source, source->loops.count, NULL};
}
