#include "core/sampling/auto/slicing.h"

#include "core/sampling/auto/constants.h"
#include "core/sampling/auto/forecast.h"

#include <string.h>

/* A window in more doubt than this has little say, and is shown as warm-up. */
static const double WARMING_VARIANCE = 0.01;

tbp_tradeoff tbp_guess_slicing(const tbp_study *study, size_t launch)
{
    tbp_tradeoff whole = {(double)tbp_work(study, launch), 0};
    if (!tbp_has_blocks(study->profile, launch))
        return whole;
    double epochs = (double)tbp_value(study->profile, launch, TBP_BLOCKS) /
                    (double)tbp_launch_occupancy(study->profile, launch, &study->gpu).epoch_blocks;
    if (epochs < (double)LEAST_EPOCHS + 1)
        return whole;
    double kept = (double)LEAST_EPOCHS / epochs;
    return (tbp_tradeoff){whole.cost * kept, tbp_forecast_least_slice(study, launch, 1 - kept)};
}

/* The last whole epoch, and any short one after it, close the slice. */
static size_t closing_epoch(const tbp_epochs *epochs)
{
    return epochs->block_count / epochs->epoch_blocks - 1;
}

/* In an irregular launch a window has neighbours too, and so is shorter. */
static size_t window_epochs(const tbp_slicing *slicing)
{
    return tbp_is_irregular(slicing->study, slicing->launch) ? 1 : WINDOW_EPOCHS;
}

/* A unit's id is its first epoch. */
static tbp_range window_at(const tbp_slicing *slicing, size_t first)
{
    return (tbp_range){
        first, TBP_MIN(first + window_epochs(slicing), closing_epoch(slicing->layout.epochs)) - 1};
}

static size_t place_of(const tbp_slicing *slicing, size_t unit)
{
    return (slicing->units[unit].id - OPENING_EPOCHS) / window_epochs(slicing);
}

static double cost_of(const tbp_slicing *slicing, tbp_range range)
{
    double insts = 0;
    for (size_t epoch = range.first; epoch <= range.last; epoch++)
        if (slicing->layout.roles[epoch] == TBP_ROLE_SKIPPED)
            insts += (double)slicing->layout.epochs->items[epoch].warp_insts;
    uint64_t all = tbp_value(slicing->study->profile, slicing->launch, TBP_WARP_INSTS);
    return (double)tbp_work(slicing->study, slicing->launch) * insts / fmax((double)all, 1);
}

static double requests_in(const tbp_slicing *slicing, tbp_range range)
{
    double requests = 0;
    for (size_t epoch = range.first; epoch <= range.last; epoch++)
        requests += (double)slicing->layout.epochs->items[epoch].mem_requests;
    return requests;
}

static double size_of(const tbp_slicing *slicing, tbp_range range)
{
    return tbp_forecast_window(slicing->study, slicing->launch, slicing->layout.epochs, range).size;
}

static void keep(tbp_slicing *slicing, tbp_range range, tbp_role role)
{
    slicing->now.cost += cost_of(slicing, range);
    for (size_t epoch = range.first; epoch <= range.last; epoch++) {
        if (slicing->layout.roles[epoch] == TBP_ROLE_SKIPPED) {
            slicing->epochs_kept++;
            slicing->size_kept += size_of(slicing, (tbp_range){epoch, epoch});
        }
        if (slicing->layout.roles[epoch] == TBP_ROLE_SKIPPED || role == TBP_ROLE_MEASURED)
            slicing->layout.roles[epoch] = role;
    }
}

/* Among unlike blocks, a window needs its true neighbours: an epoch on each side. */
static tbp_range with_neighbours(const tbp_slicing *slicing, tbp_range window)
{
    size_t margin = tbp_is_irregular(slicing->study, slicing->launch);
    return (tbp_range){window.first - margin, window.last + margin};
}

static double transient(const tbp_slicing *slicing, size_t epochs_before, double requests_before)
{
    return tbp_forecast_transient(epochs_before,
                                  slicing->filling > 0 ? requests_before / slicing->filling : 1);
}

static double relative_variance(const tbp_slicing *slicing, double variance, double size_kept)
{
    return fmax(variance, 0) / pow(slicing->size, 2) +
           tbp_forecast_jumps(1 - size_kept / slicing->size);
}

/* For a window that starts at `first`, when it and its neighbours are kept. */
static double after_jump(const tbp_slicing *slicing, size_t first)
{
    enum { FORGOTTEN_AFTER = 16 };
    size_t start = with_neighbours(slicing, window_at(slicing, first)).first;
    while (start && first - start < FORGOTTEN_AFTER &&
           slicing->layout.roles[start - 1] != TBP_ROLE_SKIPPED)
        start--;
    return start ? tbp_forecast_after_jump(first - start) : 0;
}

static double variance_if_drawn(const tbp_slicing *slicing, size_t unit)
{
    return tbp_forecast_transient(slicing->epochs_kept, 1) +
           after_jump(slicing, slicing->units[unit].id);
}

/* Ranks by variance saved over sqrt(cost). By plain cost, the cheapest epochs would always win. */
static void consider(tbp_slicing *slicing, size_t unit, double *best)
{
    const tbp_survey *survey = &slicing->survey;
    if (unit == TBP_NONE || survey->is_barred[unit])
        return;
    double left = survey->variance - tbp_survey_gain(survey, tbp_stratum_of(survey, unit), INFINITY,
                                                     variance_if_drawn(slicing, unit));
    tbp_tradeoff offer = {
        cost_of(slicing, with_neighbours(slicing, window_at(slicing, slicing->units[unit].id))),
        relative_variance(slicing, left, slicing->size_kept + slicing->units[unit].size)};
    double worth =
        fmax(slicing->now.slice_variance - offer.slice_variance, 0) / sqrt(offer.cost + 1);
    if (worth > *best) {
        *best = worth;
        slicing->next = offer;
        slicing->next_unit = unit;
    }
}

/* The next window is from any stratum, or follows a recent one and so saves a jump. */
static void price_next(tbp_slicing *slicing)
{
    enum { RECENT = 16 };
    const tbp_survey *survey = &slicing->survey;
    double best = -1;
    slicing->now.slice_variance = relative_variance(slicing, survey->variance, slicing->size_kept);
    slicing->next = (tbp_tradeoff){INFINITY, slicing->now.slice_variance};
    for (size_t stratum = 0; stratum < survey->stratum_count; stratum++)
        consider(slicing, survey->states[stratum].next, &best);
    for (size_t i = survey->draws.count - TBP_MIN(survey->draws.count, RECENT);
         i < survey->draws.count; i++) {
        size_t place = place_of(slicing, survey->draws.items[i].unit) + 1;
        if (place < survey->unit_count)
            consider(slicing, slicing->units_in_order[place], &best);
    }
}

static bool draw(tbp_slicing *slicing, size_t unit, double slice_variance, tbp_diag *diag)
{
    tbp_range window = window_at(slicing, slicing->units[unit].id);
    keep(slicing, with_neighbours(slicing, window), TBP_ROLE_WARMUP);
    keep(slicing, window, TBP_ROLE_MEASURED);
    return tbp_survey_draw(&slicing->survey, unit, slicing->units[unit], slice_variance, diag);
}

bool tbp_slicing_extend(tbp_slicing *slicing, tbp_diag *diag)
{
    if (!draw(slicing, slicing->next_unit, variance_if_drawn(slicing, slicing->next_unit), diag))
        return false;
    price_next(slicing);
    return true;
}

static bool are_alike(const tbp_epoch *a, const tbp_epoch *b)
{
    return fabs(log((1 + (double)a->warp_insts) / (1 + (double)b->warp_insts))) <= UNLIKE &&
           fabs(log((1 + (double)a->mem_requests) / (1 + (double)b->mem_requests))) <= UNLIKE;
}

/* Blocks of the stretch before still run beside those of a stretch's first epochs. */
static bool opens_stretch(const tbp_epochs *epochs, size_t epoch)
{
    const tbp_epoch *own = &epochs->items[epoch];
    bool goes_on = epoch + OPENING_EPOCHS < closing_epoch(epochs) && are_alike(own, own + 1) &&
                   are_alike(own, own + OPENING_EPOCHS) && own->variation <= UNLIKE;
    return goes_on && !(are_alike(own, own - 1) && are_alike(own, own - OPENING_EPOCHS));
}

static bool start_survey(tbp_slicing *slicing, gsl_rng *random, tbp_diag *diag)
{
    const tbp_layout *layout = &slicing->layout;
    size_t count =
        tbp_divide_up(closing_epoch(layout->epochs) - OPENING_EPOCHS, window_epochs(slicing));
    tbp_unit *units = slicing->units = tbp_alloc(count, sizeof *units, diag);
    for (size_t i = 0; units && i < count; i++) {
        tbp_range window = window_at(slicing, OPENING_EPOCHS + i * window_epochs(slicing));
        size_t region = tbp_region_of(layout, window.first);
        units[i] = tbp_forecast_window(slicing->study, slicing->launch, layout->epochs, window);
        units[i].is_barred = opens_stretch(layout->epochs, window.first);
        units[i].label = region == TBP_NONE ? 0 : region + 1;
    }
    if (!units || !tbp_survey_init(&slicing->survey, units, count, MOST_STRATA / 2, random, diag))
        return false;
    slicing->units_in_order = tbp_alloc(count, sizeof(size_t), diag);
    for (size_t unit = 0; slicing->units_in_order && unit < count; unit++)
        slicing->units_in_order[place_of(slicing, unit)] = unit;
    return slicing->units_in_order != NULL;
}

/* The windows that fill a cold L2, and those that the user wants. */
static bool draw_needed(tbp_slicing *slicing, const tbp_settings *settings, tbp_diag *diag)
{
    const tbp_survey *survey = &slicing->survey;
    size_t filled_at = 0;
    for (double requests = 0;
         requests < slicing->filling && filled_at < slicing->layout.epochs->count; filled_at++)
        requests += requests_in(slicing, (tbp_range){filled_at, filled_at});
    for (size_t unit = 0; unit < survey->unit_count; unit++) {
        size_t first = slicing->units[unit].id;
        double filled = (double)first / fmax((double)filled_at, 1);
        if ((first < filled_at ||
             tbp_forces_blocks(
                 settings, slicing->launch,
                 tbp_blocks_of_epochs(slicing->layout.epochs, window_at(slicing, first)))) &&
            !draw(slicing, unit, tbp_forecast_transient(first, filled), diag))
            return false;
    }
    return true;
}

/* The rate of a long stretch cannot be had from the others', however like its traits are. */
static bool draw_stretches(tbp_slicing *slicing, tbp_diag *diag)
{
    const tbp_layout *layout = &slicing->layout;
    for (const tbp_region *region = layout->regions.items; region < TBP_END(&layout->regions);
         region++) {
        size_t length = tbp_range_size(region->epochs), middle = region->epochs.first + length / 2;
        if (length < LEAST_EPOCHS || (double)length < STRETCH * (double)layout->epochs->count ||
            memchr(layout->roles + region->epochs.first, TBP_ROLE_MEASURED, length))
            continue;

        size_t unit = slicing->units_in_order[(middle - OPENING_EPOCHS) / window_epochs(slicing)];
        if (!slicing->survey.is_barred[unit] &&
            !draw(slicing, unit, variance_if_drawn(slicing, unit), diag))
            return false;
    }

    price_next(slicing);
    return true;
}

void tbp_slicing_shorten(tbp_slicing *slicing, tbp_shortening shortening)
{
    slicing->shortening = shortening;
    slicing->loops = tbp_quote_loops(shortening, slicing->launch);
    slicing->longer_loops = tbp_quote_loops(tbp_lengthened(shortening), slicing->launch);
}

bool tbp_slicing_init(tbp_slicing *slicing, tbp_shortening shortening, size_t launch,
                      gsl_rng *random, tbp_diag *diag)
{
    const tbp_study *study = shortening.study;
    const tbp_settings *settings = shortening.settings;
    *slicing = (tbp_slicing){study, launch, .now = {(double)tbp_work(study, launch), 0},
                             .next = {INFINITY, 0}};
    tbp_slicing_shorten(slicing, shortening);
    if (!tbp_lay_out_regions(study, settings, launch, &slicing->layout, diag))
        return false;
    const tbp_epochs *epochs = slicing->layout.epochs;
    if (!epochs || tbp_guess_slicing(study, launch).slice_variance == 0 ||
        tbp_override_find(settings, TBP_FORCE, launch))
        return true;
    slicing->now.cost = 0;
    slicing->filling = tbp_expects_priming(study) ? 0 : tbp_forecast_filling(study, launch);
    memset(slicing->layout.roles, TBP_ROLE_SKIPPED, epochs->count);
    keep(slicing, (tbp_range){0, OPENING_EPOCHS - 1}, TBP_ROLE_WARMUP);
    keep(slicing, (tbp_range){closing_epoch(epochs), epochs->count - 1}, TBP_ROLE_SIMULATED);
    slicing->epochs_kept = OPENING_EPOCHS; /* the closing ones warm nothing */
    if (!start_survey(slicing, random, diag))
        return false;
    slicing->size = slicing->size_kept + slicing->survey.size;
    if (!draw_needed(slicing, settings, diag))
        return false;
    price_next(slicing);
    do {
        if (!isinf(slicing->next.cost) && !tbp_slicing_extend(slicing, diag))
            return false;
    } while (slicing->epochs_kept + 1 < LEAST_EPOCHS && !isinf(slicing->next.cost));
    return draw_stretches(slicing, diag);
}

typedef struct {
    size_t first_epoch, draw;
} placed_draw;

static int compare_places(const void *left, const void *right)
{
    return TBP_COMPARE(((const placed_draw *)left)->first_epoch,
                       ((const placed_draw *)right)->first_epoch);
}

/* Only now is it known which windows run first, on a GPU that has not settled. */
static void weigh_transients(tbp_slicing *slicing, const placed_draw *order, size_t *places)
{
    size_t epoch = 0, epochs = 0;
    double requests = 0;
    for (size_t place = 0; place < slicing->survey.draws.count; place++) {
        for (; epoch < order[place].first_epoch; epoch++) {
            if (slicing->layout.roles[epoch] != TBP_ROLE_SKIPPED) {
                epochs++;
                requests += (double)slicing->layout.epochs->items[epoch].mem_requests;
            }
        }
        slicing->survey.draws.items[order[place].draw].slice_variance =
            transient(slicing, epochs, requests) + after_jump(slicing, epoch);
        places[order[place].draw] = place;
    }
}

/* The survey counts the epochs that lead windows in among those that are not drawn. */
static double share_skipped(const tbp_slicing *slicing)
{
    const tbp_survey *survey = &slicing->survey;
    double undrawn = survey->size;
    for (size_t i = 0; i < survey->draws.count; i++)
        undrawn -= survey->draws.items[i].drawn.size;
    return fmax(slicing->size - slicing->size_kept, 0) / undrawn;
}

static bool list_windows(tbp_slicing *slicing, const placed_draw *order, const size_t *places,
                         tbp_diag *diag)
{
    const tbp_survey *survey = &slicing->survey;
    double skipped = share_skipped(slicing);
    for (size_t place = 0; place < survey->draws.count; place++) {
        const tbp_draw *drawn = &survey->draws.items[order[place].draw];
        tbp_range epochs = window_at(slicing, order[place].first_epoch);
        tbp_window window = {tbp_blocks_of_epochs(slicing->layout.epochs, epochs),
                             skipped * (drawn->weight - 1), drawn->doubt};
        window.doubt.like = window.doubt.spread > 0 ? places[drawn->doubt.like] : 0;
        window.doubt.deviation =
            hypot(skipped * window.doubt.deviation, window.weight * sqrt(drawn->slice_variance));
        if (drawn->slice_variance > WARMING_VARIANCE)
            memset(slicing->layout.roles + epochs.first, TBP_ROLE_WARMUP, tbp_range_size(epochs));
        if (!TBP_PUSH(&slicing->layout.windows, window, diag))
            return false;
    }
    return true;
}

static bool weigh_windows(tbp_slicing *slicing, tbp_diag *diag)
{
    tbp_survey *survey = &slicing->survey;
    size_t count = survey->draws.count;
    placed_draw *order = tbp_alloc(count, sizeof *order, diag);
    size_t *places = tbp_alloc(count, sizeof *places, diag);
    bool ok = order && places;
    if (ok) {
        for (size_t i = 0; i < count; i++)
            order[i] = (placed_draw){survey->draws.items[i].drawn.id, i};
        tbp_sort(order, count, sizeof *order, compare_places);
        weigh_transients(slicing, order, places);
        ok = tbp_survey_weigh(survey, NULL, diag) && list_windows(slicing, order, places, diag);
    }
    free(order);
    free(places);
    return ok;
}

double tbp_slicing_cold_start(const tbp_slicing *slicing)
{
    double cold = tbp_forecast_cold_start(slicing->study, slicing->launch);
    double filling = tbp_forecast_filling(slicing->study, slicing->launch);
    if (!(slicing->size > 0) || slicing->filling > 0 || filling == 0)
        return cold;

    /* It counts on priming. Without that, its windows run while L2 is still filling. */
    double kept = slicing->size_kept / slicing->size;
    double requests =
        kept * tbp_real(tbp_value(slicing->study->profile, slicing->launch, TBP_MEM_REQUESTS));
    return hypot(cold, (1 - kept) * UNFILLED / 2 * fmin(filling / requests, 1));
}

bool tbp_slicing_finish(tbp_slicing *slicing, tbp_layout *layout, tbp_diag *diag)
{
    if (slicing->layout.epochs &&
        memchr(slicing->layout.roles, TBP_ROLE_SKIPPED, slicing->layout.epochs->count)) {
        if (!weigh_windows(slicing, diag))
            return false;
        tbp_count_skipped(&slicing->layout);
    } else if (slicing->layout.epochs) {
        memset(slicing->layout.roles, TBP_ROLE_SIMULATED, slicing->layout.epochs->count);
    }
    *layout = slicing->layout;
    slicing->layout = (tbp_layout){0};
    return tbp_cut_loops(slicing->shortening, slicing->launch, &layout->loops, diag);
}

void tbp_slicing_free(tbp_slicing *slicing)
{
    tbp_layout_free(&slicing->layout);
    tbp_survey_free(&slicing->survey);
    free(slicing->units);
    free(slicing->units_in_order);
}
