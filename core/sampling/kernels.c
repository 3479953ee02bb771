#include "core/sampling/kernels.h"

static const double IRREGULAR_VARIATION = 0.1;

typedef struct {
    size_t seen, trend_launches[TBP_TREND_POINTS];
    double squares, block_variation; /* the second weighted by work */
    const tbp_cluster *last_mixed;
} tally;

/* It counts once for each kernel that has a launch in it. */
static void count_mixed(const tbp_study *study, const tbp_cluster *cluster,
                        tbp_kernel_summary *items, tally *tallies)
{
    for (size_t i = 0; i < cluster->count; i++) {
        size_t kernel = tbp_value(study->profile, cluster->members[i], TBP_KERNEL);
        items[kernel].clusters += tallies[kernel].last_mixed != cluster;
        items[kernel].covered_work += tbp_work(study, cluster->members[i]);
        tallies[kernel].last_mixed = cluster;
    }
}

static void count_launches(const tbp_sample *sample, tbp_kernel_summary *items, tally *tallies)
{
    const tbp_profile *profile = sample->study->profile;
    for (size_t launch = profile->launch_count; launch--;) {
        if (!tbp_is_studied(sample->study, launch))
            continue;
        tbp_kernel_summary *kernel = &items[tbp_value(profile, launch, TBP_KERNEL)];
        kernel->launches++;
        kernel->first_launch = launch;
        kernel->work += tbp_work(sample->study, launch);
    }
    for (size_t i = 0; i < sample->clusters.count; i++) {
        const tbp_cluster *cluster = &sample->clusters.items[i];
        if (cluster->mixed) {
            count_mixed(sample->study, cluster, items, tallies);
        } else {
            items[cluster->kernel].clusters++;
            items[cluster->kernel].covered_work += cluster->work;
        }
        items[cluster->kernel].simulated_work += cluster->simulated_work;
    }
}

static void tally_launch(const tbp_study *study, size_t launch, tbp_kernel_summary *kernel,
                         tally *sums)
{
    double work = (double)tbp_work(study, launch);
    double mean = (double)kernel->work / (double)kernel->launches;
    size_t points = TBP_MIN(kernel->launches, (size_t)TBP_TREND_POINTS);
    size_t point = sums->seen++ * points / kernel->launches;
    kernel->trend[point] += work;
    sums->trend_launches[point]++;
    sums->squares += (work - mean) * (work - mean);
    if (tbp_has_blocks(study->profile, launch))
        sums->block_variation += work * study->profile->block_variation[launch];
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

static void rank(tbp_kernel_summaries *kernels)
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

bool tbp_summarize_kernels(const tbp_sample *sample, tbp_kernel_summaries *kernels, tbp_diag *diag)
{
    const tbp_profile *profile = sample->study->profile;
    size_t count = profile->kernels.strings.count;
    *kernels = (tbp_kernel_summaries){0, count, tbp_alloc(count, sizeof *kernels->items, diag),
                                      tbp_alloc(count, sizeof *kernels->ranking, diag)};
    tally *tallies = tbp_alloc(count, sizeof *tallies, diag);
    bool ok = kernels->items && kernels->ranking && tallies;
    if (ok) {
        count_launches(sample, kernels->items, tallies);
        for (size_t launch = 0; launch < profile->launch_count; launch++) {
            size_t kernel = tbp_value(profile, launch, TBP_KERNEL);
            if (tbp_is_studied(sample->study, launch))
                tally_launch(sample->study, launch, &kernels->items[kernel], &tallies[kernel]);
        }
        for (size_t kernel = 0; kernel < count; kernel++)
            conclude(&kernels->items[kernel], &tallies[kernel]);
        rank(kernels);
    }
    free(tallies);
    return ok;
}

void tbp_kernel_summaries_free(tbp_kernel_summaries *kernels)
{
    free(kernels->items);
    free(kernels->ranking);
    *kernels = (tbp_kernel_summaries){0};
}
