#include "core/sampling/jitter.h"

#include "core/base/hash.h"
#include "core/base/keys.h"
#include "core/base/order.h"

#include <gsl/gsl_statistics_double.h>

/* Profilers round to microseconds, and a launch that was rounded to 0 still took time. */
static const double SHORTEST_NS = 500;
/* Only in longer launches does relative jitter show beside the clock's. */
static const double TELLING_NS = 10000;
/* What a profile's jitter is taken to be: at least, without evidence, and at most with much. */
static const double LEAST_JITTER = 0.01, USUAL_JITTER = 0.02, MOST_JITTER = 0.035;
/* Sorted durations that are this many deviations of jitter apart are different work. */
static const double STEP = 3;
/* Durations that vary by more than this many deviations of jitter are mostly work. */
static const double MOSTLY_WORK = M_SQRT2;

typedef struct {
    uint64_t shape, operation, place;
    double duration;
    size_t launch;
} timed;

/* A mean or an error that is NaN follows from each launch's own duration. */
typedef struct tbp_estimate {
    double mean_ns;
    float error, variation;
    unsigned variant;
    bool counts_differ;
} estimate;

typedef struct {
    tbp_timed_works *works;
    tbp_buckets by_kernel;
    tbp_series before;          /* by launch: how many back the last one of its stream is */
    TBP_VECTOR(timed) launches; /* of one kernel, by place */
    TBP_VECTOR(double) variations;
    size_t own; /* the present kind's estimate for a launch that is like no other */
    tbp_diag *diag;
} estimator;

static void estimator_free(estimator *by)
{
    tbp_buckets_free(&by->by_kernel);
    tbp_series_free(&by->before);
    free(by->launches.items);
    free(by->variations.items);
}

static double duration_of(const tbp_profile *profile, size_t launch)
{
    return fmax((double)tbp_value(profile, launch, TBP_DURATION_NS), SHORTEST_NS);
}

static uint64_t shape_of(const tbp_profile *profile, size_t launch)
{
    static const tbp_column columns[] = {TBP_KERNEL,  TBP_GRID_X,  TBP_GRID_Y,  TBP_GRID_Z,
                                         TBP_BLOCK_X, TBP_BLOCK_Y, TBP_BLOCK_Z, TBP_SMEM};
    uint64_t portable[TBP_COUNT_OF(columns)];
    for (size_t i = 0; i < TBP_COUNT_OF(columns); i++)
        portable[i] = htole64(tbp_value(profile, launch, columns[i]));
    return lzma_crc64((const uint8_t *)portable, sizeof portable, 0);
}

static bool follow_streams(estimator *by)
{
    const tbp_profile *profile = by->works->profile;
    TBP_AUTO(tbp_keys) streams = {0};
    TBP_AUTOFREE TBP_VECTOR(size_t) latest = {0};
    for (size_t launch = 0, stream; launch < profile->launch_count; launch++) {
        uint64_t key =
            TBP_HASH(tbp_value(profile, launch, TBP_RANK), tbp_value(profile, launch, TBP_DEVICE),
                     tbp_value(profile, launch, TBP_STREAM));
        if (!tbp_keys_add(&streams, key, &stream, by->diag) ||
            (stream >= latest.count && !TBP_PUSH(&latest, launch, by->diag)) ||
            !tbp_series_set(&by->before, launch, launch - latest.items[stream], by->diag))
            return false;
        latest.items[stream] = launch;
    }
    return true;
}

static timed describe(const estimator *by, size_t launch)
{
    const tbp_profile *profile = by->works->profile;
    uint64_t back = tbp_series_at(&by->before, launch),
             place = tbp_value(profile, launch, TBP_GRAPH_NODE);
    if (!tbp_known(place))
        place = back ? shape_of(profile, launch - back) : 0;
    return (timed){shape_of(profile, launch), tbp_value(profile, launch, TBP_OPERATOR), place,
                   duration_of(profile, launch), launch};
}

static int compare_kinds(const timed *a, const timed *b)
{
    return a->shape != b->shape ? TBP_COMPARE(a->shape, b->shape)
                                : TBP_COMPARE(a->operation, b->operation);
}

static int by_duration(const void *left, const void *right)
{
    const timed *a = left, *b = right;
    return a->duration != b->duration ? TBP_COMPARE(a->duration, b->duration)
                                      : TBP_COMPARE(a->launch, b->launch);
}

static int by_place(const void *left, const void *right)
{
    const timed *a = left, *b = right;
    if (compare_kinds(a, b))
        return compare_kinds(a, b);
    return a->place != b->place ? TBP_COMPARE(a->place, b->place) : by_duration(a, b);
}

/* How many from the first on are of its kind and, if asked, at its place. */
static size_t count_alike(const timed *first, const timed *end, bool at_one_place)
{
    const timed *next = first + 1;
    while (next < end && !compare_kinds(first, next) &&
           (!at_one_place || next->place == first->place))
        next++;
    return (size_t)(next - first);
}

typedef struct {
    double mean, variation;
} moments;

static moments moments_of(const timed *launches, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += launches[i].duration;
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(launches[i].duration / mean - 1, 2);
    return (moments){mean, sqrt(squares / fmax((double)count - 1, 1))};
}

static int by_launch(const void *left, const void *right)
{
    return TBP_COMPARE(((const timed *)left)->launch, ((const timed *)right)->launch);
}

/* From successive differences (von Neumann, 1941), which leave out work that drifts. */
static double variation_from_one_to_next(timed *launches, size_t count, double mean)
{
    double squares = 0;
    tbp_sort_many(launches, count, sizeof *launches, by_launch);
    for (size_t i = 1; i < count; i++)
        squares += pow((launches[i].duration - launches[i - 1].duration) / mean, 2);
    return sqrt(squares / (2 * ((double)count - 1)));
}

static bool gather(estimator *by, size_t kernel)
{
    by->launches.count = 0;
    for (size_t i = by->by_kernel.starts[kernel]; i < by->by_kernel.starts[kernel + 1]; i++) {
        size_t launch = by->by_kernel.items[i];
        if (tbp_is_timed(by->works, launch) &&
            !TBP_PUSH(&by->launches, describe(by, launch), by->diag))
            return false;
    }
    tbp_sort_many(by->launches.items, by->launches.count, sizeof(timed), by_place);
    return tbp_progress(by->diag, "telling work from jitter", kernel,
                        by->works->profile->kernels.strings.count);
}

static bool add_variations(estimator *by)
{
    const timed *end = TBP_END(&by->launches);
    size_t alike;
    for (timed *first = by->launches.items; first < end; first += alike) {
        alike = count_alike(first, end, true);
        moments seen = moments_of(first, alike);
        if (alike <= 2 || seen.mean < TELLING_NS)
            continue;
        double variation = variation_from_one_to_next(first, alike, seen.mean);
        if (!TBP_PUSH(&by->variations, fmin(variation, seen.variation), by->diag))
            return false;
    }
    return true;
}

/* One or two kernels that vary may well follow their data; many do not. */
static double jitter_among(double *variations, size_t count)
{
    double most = fmin(USUAL_JITTER + LEAST_JITTER * (double)count, MOST_JITTER);
    return count ? fmin(fmax(gsl_stats_median(variations, 1, count), LEAST_JITTER), most)
                 : USUAL_JITTER;
}

static double jitter_at(const tbp_timed_works *works, double duration)
{
    return hypot(works->jitter, TBP_CLOCK_JITTER_NS / duration);
}

/* How many from the first on, which are sorted by duration, have no jump between them. */
static size_t count_until_jump(const estimator *by, const timed *first, const timed *end)
{
    const timed *next = first + 1;
    while (next < end &&
           next->duration / next[-1].duration - 1 <= STEP * jitter_at(by->works, next[-1].duration))
        next++;
    return (size_t)(next - first);
}

static bool is_mostly_work(const estimator *by, moments seen)
{
    return seen.variation > MOSTLY_WORK * jitter_at(by->works, seen.mean);
}

static void share_estimate(const estimator *by, const timed *launches, size_t count, size_t number)
{
    for (const timed *one = launches; one < launches + count; one++)
        by->works->estimate_of[one->launch] = (uint32_t)number;
}

static bool estimate_group(const estimator *by, const timed *launches, size_t count)
{
    if (count == 1)
        return true;

    moments seen = moments_of(launches, count);
    bool is_work = is_mostly_work(by, seen);
    double jitter = jitter_at(by->works, seen.mean);
    estimate made = {is_work ? NAN : seen.mean,
                     (float)(is_work ? jitter : jitter / sqrt((double)count)),
                     is_work ? (float)seen.variation : 0,
                     .variant = by->works->estimates.items[by->own].variant};
    share_estimate(by, launches, count, by->works->estimates.count);
    return TBP_PUSH(&by->works->estimates, made, by->diag);
}

static bool estimate_by_place(const estimator *by, timed *launches, size_t count)
{
    const timed *end = launches + count;
    tbp_sort_many(launches, count, sizeof *launches, by_place);
    for (const timed *first = launches; first < end;) {
        const timed *next_place = first + count_alike(first, end, true);
        for (size_t alike; first < next_place; first += alike) {
            alike = count_until_jump(by, first, next_place);
            if (!estimate_group(by, first, alike))
                return false;
        }
    }
    return true;
}

static bool estimate_kind(const estimator *by, timed *launches, size_t count)
{
    bool ok = true;
    tbp_sort_many(launches, count, sizeof *launches, by_duration);
    for (size_t first = 0, alike; ok && first < count; first += alike) {
        alike = count_until_jump(by, launches + first, launches + count);
        ok = is_mostly_work(by, moments_of(launches + first, alike))
                 ? estimate_by_place(by, launches + first, alike)
                 : estimate_group(by, launches + first, alike);
    }
    return ok;
}

static bool counts_differ(const tbp_profile *profile, const timed *launches, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (tbp_value(profile, launches[i].launch, TBP_WARP_INSTS) !=
            tbp_value(profile, launches[0].launch, TBP_WARP_INSTS))
            return true;
    return false;
}

/* Most kinds can have the one of the kind before them. */
static bool find_own_estimate(estimator *by, unsigned variant, bool differ)
{
    tbp_timed_works *works = by->works;
    if (works->estimates.count && works->estimates.items[by->own].variant == variant &&
        works->estimates.items[by->own].counts_differ == differ)
        return true;
    by->own = works->estimates.count;
    return TBP_PUSH(&works->estimates, ((estimate){NAN, differ ? 0 : NAN, 0, variant, differ}),
                    by->diag);
}

static bool estimate_kernel(estimator *by, size_t kernel)
{
    const timed *end = TBP_END(&by->launches);
    unsigned variant = 0;
    size_t alike;
    for (timed *first = by->launches.items; first < end; first += alike) {
        alike = count_alike(first, end, false);
        variant = first > by->launches.items && first->shape == first[-1].shape ? variant + 1 : 0;
        by->works->kinds[kernel]++;

        bool differ = counts_differ(by->works->profile, first, alike);
        if (!find_own_estimate(by, variant, differ))
            return false;
        share_estimate(by, first, alike, by->own);
        if (!differ && !estimate_kind(by, first, alike))
            return false;
    }
    return true;
}

/* One kernel is in memory at a time, so each is gathered twice. */
bool tbp_remove_jitter(const tbp_profile *profile, tbp_timed_works *works, tbp_diag *diag)
{
    size_t kernels = profile->kernels.strings.count;
    *works = (tbp_timed_works){
        profile, .estimate_of = tbp_alloc(profile->launch_count, sizeof(uint32_t), diag),
        .kinds = tbp_alloc(kernels, sizeof(unsigned), diag)};
    TBP_AUTO(estimator) by = {works, .diag = diag};
    bool ok = works->estimate_of && works->kinds && follow_streams(&by) &&
              tbp_fill_buckets(&by.by_kernel, &profile->columns[TBP_KERNEL], kernels, diag);
    for (size_t kernel = 0; ok && kernel < kernels; kernel++)
        ok = gather(&by, kernel) && add_variations(&by);

    works->jitter = jitter_among(by.variations.items, by.variations.count);
    for (size_t kernel = 0; ok && kernel < kernels; kernel++)
        ok = gather(&by, kernel) && estimate_kernel(&by, kernel);
    return ok;
}

void tbp_timed_works_free(tbp_timed_works *works)
{
    free(works->estimates.items);
    free(works->estimate_of);
    free(works->kinds);
    *works = (tbp_timed_works){0};
}

tbp_timed_work tbp_timed_work_of(const tbp_timed_works *works, size_t launch)
{
    const estimate *shared = &works->estimates.items[works->estimate_of[launch]];
    double measured = duration_of(works->profile, launch);
    return (tbp_timed_work){measured,
                            isnan(shared->mean_ns) ? measured : shared->mean_ns,
                            isnan(shared->error) ? (float)jitter_at(works, measured)
                                                 : shared->error,
                            shared->variation,
                            shared->counts_differ,
                            works->kinds[tbp_value(works->profile, launch, TBP_KERNEL)],
                            shared->variant};
}
