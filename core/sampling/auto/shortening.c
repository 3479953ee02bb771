#include "core/sampling/auto/shortening.h"

#include "core/sampling/auto/constants.h"
#include "core/sampling/auto/forecast.h"

#include <string.h>

typedef struct {
    tbp_loops loops;
    tbp_loop_cut cuts[TBP_LOOPS_MAX]; /* by head */
    size_t count;
} choice;

tbp_shortening tbp_shortening_of(const tbp_study *study, const tbp_settings *settings)
{
    return (tbp_shortening){study, settings, LEAST_ITERATIONS};
}

tbp_shortening tbp_lengthened(tbp_shortening shortening)
{
    shortening.iterations += TBP_MAX(shortening.iterations / LEAST_ITERATIONS, 1);
    return shortening;
}

/* Where most passes are far shorter than the longest, a cut leaves too little of them to go by. */
static bool is_long(const tbp_loop *loop)
{
    return loop->most_trips >= LEAST_TRIPS && loop->iterations / loop->passes >= LEAST_TRIPS / 2;
}

/* At worst, the passes are either the longest or too short to lose anything. */
static double saved_by(const tbp_loop *loop, const tbp_loop_cut *cut)
{
    double inner = (double)(loop->iterations - 2 * loop->passes) / (double)loop->iterations;
    double kept = (double)tbp_range_size(cut->kept) / (double)(cut->trips - 2);
    return (double)loop->warp_insts * inner * (1 - kept);
}

/* In the middle, as far as can be from the launch's start and its end. */
static tbp_range window_of(const tbp_loop *loop, uint64_t iterations)
{
    uint64_t first = 1 + (loop->most_trips - iterations) / 2;
    return (tbp_range){first, first + iterations - 3};
}

/* The first and the last iteration are kept in any case. */
static tbp_range inner_part(const tbp_loop *loop, tbp_range wanted)
{
    uint64_t last = TBP_MAX(loop->most_trips, 3) - 2,
             first = TBP_MIN(TBP_MAX(wanted.first, 1), last);
    return (tbp_range){first, TBP_MAX(TBP_MIN(wanted.last, last), first)};
}

typedef struct {
    double saved;
    bool is_by_hand;
} saving;

/* Cuts the loop at *index or those inside it, whichever saves more, and steps past them all. */
static saving choose_in(choice *chosen, size_t *index, tbp_shortening shortening, size_t launch,
                        bool is_free)
{
    size_t before = chosen->count;
    const tbp_loop *loop = &chosen->loops.items[(*index)++];
    saving inner = {0};
    while (*index < chosen->loops.count && tbp_loop_encloses(loop, &chosen->loops.items[*index])) {
        saving one = choose_in(chosen, index, shortening, launch, is_free);
        inner = (saving){inner.saved + one.saved, inner.is_by_hand || one.is_by_hand};
    }

    const tbp_override *by_hand = tbp_find_iterations(shortening.settings, launch, loop->head);
    bool pays = is_free && !inner.is_by_hand && is_long(loop) &&
                (double)shortening.iterations <= MOST_KEPT * (double)loop->most_trips;
    bool overlaps = before && chosen->cuts[before - 1].branch >= loop->head;
    if (loop->hindrance || overlaps || !(by_hand || pays))
        return inner;

    tbp_loop_cut cut = {loop->head, loop->branch, loop->most_trips,
                        by_hand ? inner_part(loop, by_hand->blocks)
                                : window_of(loop, shortening.iterations)};
    if (tbp_cut_iterations(&cut) >= cut.trips || (!by_hand && saved_by(loop, &cut) <= inner.saved))
        return inner;

    chosen->cuts[before] = cut;
    chosen->count = before + 1;
    return (saving){saved_by(loop, &cut), by_hand != NULL};
}

static double choose_all(choice *chosen, tbp_shortening shortening, size_t launch, bool is_free)
{
    double saved = 0;
    chosen->count = 0;
    for (size_t index = 0; index < chosen->loops.count;)
        saved += choose_in(chosen, &index, shortening, launch, is_free).saved;
    return saved;
}

/* Gives the share that is left. */
static double choose(choice *chosen, tbp_shortening shortening, size_t launch)
{
    const tbp_profile *profile = shortening.study->profile;
    const tbp_settings *settings = shortening.settings;
    double insts = tbp_real(tbp_value(profile, launch, TBP_WARP_INSTS));
    bool is_by_hand = tbp_override_find(settings, TBP_ITERATIONS, launch);
    chosen->count = 0;
    if (settings->keeps_loops || !(insts >= (is_by_hand ? 1 : LEAST_LOOPING_INSTS)) ||
        tbp_override_find(settings, TBP_FORCE, launch) ||
        tbp_kernel_threshold(settings, tbp_value(profile, launch, TBP_KERNEL), TBP_INTRA) ==
            TBP_OFF)
        return 1;

    tbp_load_loops(profile, launch, &chosen->loops);
    double saved = choose_all(chosen, shortening, launch, true);
    if (saved < (1 - MOST_KEPT) * insts)
        saved = choose_all(chosen, shortening, launch, false);
    return fmax(1 - saved / insts, 1 / insts);
}

tbp_loop_quote tbp_quote_loops(tbp_shortening shortening, size_t launch)
{
    choice chosen;
    double share = choose(&chosen, shortening, launch);
    return (tbp_loop_quote){share, tbp_forecast_loop_cut(share, chosen.cuts, chosen.count)};
}

bool tbp_cut_loops(tbp_shortening shortening, size_t launch, tbp_loop_cuts **cuts, tbp_diag *diag)
{
    choice chosen;
    double share = choose(&chosen, shortening, launch);
    *cuts = chosen.count ? tbp_loop_cuts_new(chosen.count, diag) : NULL;
    if (!*cuts)
        return !chosen.count;

    (*cuts)->share = share;
    memcpy((*cuts)->items, chosen.cuts, chosen.count * sizeof *chosen.cuts);
    return true;
}

bool tbp_check_long_loops(const tbp_profile *profile, size_t launch, size_t number, tbp_diag *diag)
{
    tbp_loops loops = {0};
    double insts = tbp_real(tbp_value(profile, launch, TBP_WARP_INSTS));
    if (insts >= LEAST_LOOPING_INSTS)
        tbp_load_loops(profile, launch, &loops);

    for (const tbp_loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
        double share = (double)loop->warp_insts / insts;
        if (loop->hindrance && share >= STRETCH && is_long(loop))
            return tbp_fail(diag, "the loop at " TBP_PC ", %.0f%% of launch %zu, stays whole: %s",
                            loop->head, 100 * share, number, tbp_hindrance_text(loop->hindrance));
    }
    return true;
}

/* One launch of each kernel speaks for the others. */
void tbp_review_loops(const tbp_sample *sample, tbp_diag *diag)
{
    const tbp_profile *profile = sample->study->profile;
    TBP_AUTOFREE bool *is_named = tbp_alloc(profile->kernels.strings.count, sizeof *is_named, diag);
    tbp_diag trial = {0};
    for (const tbp_cluster *cluster = sample->clusters.items;
         is_named && cluster < TBP_END(&sample->clusters); cluster++) {
        size_t launch = cluster->representative;
        if (!is_named[cluster->kernel] && !tbp_check_long_loops(profile, launch, launch, &trial)) {
            tbp_warn(diag, "%s", trial.error);
            is_named[cluster->kernel] = true;
        }
    }
}
