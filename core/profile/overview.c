#include "core/profile/overview.h"

static const double IRREGULAR_VARIATION = 0.1;

bool tbp_assume_durations(tbp_profile *profile, tbp_diag *diag)
{
    enum { AT_MOST_ONE_IN = 10 };
    size_t kernels = profile->kernels.strings.count, timed = 0;
    TBP_AUTOFREE uint64_t(*sums)[2] =
        tbp_alloc(kernels, sizeof *sums, diag); /* time and launches */
    uint64_t total = 0;
    for (size_t launch = 0; sums && launch < profile->columns[TBP_DURATION_NS].count; launch++) {
        uint64_t duration = tbp_value(profile, launch, TBP_DURATION_NS),
                 *own = sums[tbp_value(profile, launch, TBP_KERNEL)];
        own[0] += tbp_known_or(duration, 0);
        own[1] += tbp_known(duration);
        total += tbp_known_or(duration, 0);
        timed += tbp_known(duration);
    }

    size_t untimed = profile->launch_count - timed;
    if (!sums || !total || !untimed || total > TBP_COUNT_MAX / (untimed + 1) ||
        untimed > profile->launch_count / AT_MOST_ONE_IN)
        return sums != NULL;
    profile->assumed_ns = tbp_alloc(kernels, sizeof *profile->assumed_ns, diag);
    for (size_t kernel = 0; profile->assumed_ns && kernel < kernels; kernel++)
        profile->assumed_ns[kernel] =
            sums[kernel][1] ? sums[kernel][0] / sums[kernel][1] : total / timed;
    return profile->assumed_ns != NULL;
}

tbp_work_unit tbp_choose_work_unit(const tbp_profile *profile)
{
    bool any_blocks = tbp_counted_launches(profile) > 0;
    bool timed = profile->assumed_ns || tbp_known_or(tbp_total(profile, TBP_DURATION_NS), 0) > 0;
    if (tbp_known_or(tbp_total(profile, TBP_WARP_INSTS), 0) > 0 && (any_blocks || !timed))
        return TBP_WORK_WARP_INSTS;
    if (timed)
        return TBP_WORK_DURATION;
    return tbp_known(tbp_total(profile, TBP_BLOCKS)) ? TBP_WORK_BLOCKS : TBP_WORK_LAUNCHES;
}

const char *tbp_work_unit_key(tbp_work_unit unit)
{
    static const char *const keys[] = {"warp_insts", "duration_ns", "blocks", "launches"};
    return keys[unit];
}

typedef struct {
    size_t seen, trend_launches[TBP_TREND_POINTS];
    double squares, block_variation; /* the second weighted by work */
} tally;

static void tally_launch(const tbp_profile *profile, size_t launch, double work,
                         tbp_kernel_summary *kernel, tally *sums)
{
    double mean = (double)kernel->work / (double)kernel->launches;
    size_t points = TBP_MIN(kernel->launches, (size_t)TBP_TREND_POINTS);
    size_t point = sums->seen++ * points / kernel->launches;
    kernel->trend[point] += work;
    sums->trend_launches[point]++;
    sums->squares += (work - mean) * (work - mean);
    if (tbp_has_blocks(profile, launch))
        sums->block_variation += work * tbp_block_variation(profile, launch);
}

static void conclude(tbp_kernel_summary *kernel, const tally *sums)
{
    double allowed = IRREGULAR_VARIATION * (double)kernel->work;
    kernel->irregular =
        sqrt(sums->squares * (double)kernel->launches) > allowed || sums->block_variation > allowed;
    for (int point = 0; point < TBP_TREND_POINTS; point++)
        kernel->trend[point] = sums->trend_launches[point]
                                   ? kernel->trend[point] / (double)sums->trend_launches[point]
                                   : NAN;
}

static int compare_costs(const void *left, const void *right, void *items)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const tbp_kernel_summary *kernels = items;
    return kernels[a].work != kernels[b].work ? TBP_COMPARE(kernels[b].work, kernels[a].work)
                                              : TBP_COMPARE(a, b);
}

void tbp_rank_kernels(tbp_kernel_summaries *kernels)
{
    size_t all = kernels->count;
    kernels->count = 0;
    for (size_t i = 0; i < all; i++) {
        kernels->work += kernels->items[i].work;
        if (kernels->items[i].launches)
            kernels->ranking[kernels->count++] = i;
    }

    qsort_r(kernels->ranking, kernels->count, sizeof(size_t), compare_costs, kernels->items);
    double running = 0;
    for (size_t i = 0; i < kernels->count; i++) {
        tbp_kernel_summary *kernel = &kernels->items[kernels->ranking[i]];
        running += (double)kernel->work;
        kernel->share = 100 * (double)kernel->work / (double)kernels->work;
        kernel->running_share = 100 * running / (double)kernels->work;
    }
}

bool tbp_kernel_summaries_init(tbp_kernel_summaries *kernels, const tbp_profile *profile,
                               tbp_diag *diag)
{
    size_t count = profile->kernels.strings.count;
    *kernels = (tbp_kernel_summaries){0, count, tbp_alloc(count, sizeof *kernels->items, diag),
                                      tbp_alloc(count, sizeof *kernels->ranking, diag)};
    return kernels->items && kernels->ranking;
}

bool tbp_survey_kernels(const tbp_profile *profile, tbp_work_unit unit, const bool *selected,
                        tbp_kernel_summaries *kernels, tbp_diag *diag)
{
    TBP_AUTOFREE tally *tallies = tbp_kernel_summaries_init(kernels, profile, diag)
                                      ? tbp_alloc(kernels->count, sizeof *tallies, diag)
                                      : NULL;
    if (!tallies)
        return false;

    for (size_t launch = profile->launch_count; launch--;) {
        if (selected && !selected[launch])
            continue;
        tbp_kernel_summary *kernel = &kernels->items[tbp_value(profile, launch, TBP_KERNEL)];
        kernel->launches++;
        kernel->first_launch = launch;
        kernel->work += tbp_work_in(profile, unit, launch);
    }

    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        size_t kernel = tbp_value(profile, launch, TBP_KERNEL);
        if (!selected || selected[launch])
            tally_launch(profile, launch, (double)tbp_work_in(profile, unit, launch),
                         &kernels->items[kernel], &tallies[kernel]);
    }

    for (size_t kernel = 0; kernel < kernels->count; kernel++)
        conclude(&kernels->items[kernel], &tallies[kernel]);
    tbp_rank_kernels(kernels);
    return true;
}

void tbp_kernel_summaries_free(tbp_kernel_summaries *kernels)
{
    free(kernels->items);
    free(kernels->ranking);
    *kernels = (tbp_kernel_summaries){0};
}
