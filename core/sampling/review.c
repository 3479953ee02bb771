/* What a user should know before relying on a sample. */
#include "core/sampling/sample.h"

#include "core/profile/communication.h"
#include "core/profile/names.h"

#include <inttypes.h>

static void review_bases(const tbp_sample *sample, tbp_diag *diag)
{
    size_t launches[TBP_BASIS_COUNT] = {0};
    for (size_t i = 0; i < sample->clusters.count; i++) {
        const tbp_cluster *cluster = &sample->clusters.items[i];
        launches[tbp_group_of(sample->study, cluster->representative)->basis] += cluster->count;
    }

    for (tbp_basis basis = TBP_BASIS_COUNTERS; basis < TBP_BASIS_COUNT; basis++)
        if (launches[basis])
            tbp_warn(diag,
                     "%zu of %zu launches " TBP_LACKS_BLOCKS ", so they are clustered on %s and "
                     "simulated whole; once they are traced, `tbpoint trim` samples inside them",
                     launches[basis], sample->launch_count, tbp_basis_name(basis));
}

bool tbp_check_fit(const tbp_profile *profile, size_t launch, size_t number, const tbp_gpu *gpu,
                   tbp_diag *diag)
{
    tbp_occupancy occupancy = tbp_launch_occupancy(profile, launch, gpu);
    return occupancy.fits ||
           tbp_fail(diag,
                    "a block of launch %zu needs more %s than an SM of %s has, " TBP_DOES_NOT_FIT,
                    number, occupancy.limited_by, gpu->name);
}

static void review_fit(const tbp_sample *sample, tbp_diag *diag)
{
    const tbp_study *study = sample->study;
    tbp_diag trial = {0};
    for (size_t i = 0; i < sample->clusters.count; i++) {
        size_t launch = sample->clusters.items[i].representative;
        if (!tbp_check_fit(study->profile, launch, launch, &study->gpu, &trial)) {
            tbp_warn(diag, "%s", trial.error);
            return;
        }
    }
}

static void review_mixture(const tbp_sample *sample, tbp_criterion criterion, tbp_diag *diag)
{
    const tbp_profile *profile = sample->study->profile;
    tbp_column column = tbp_criterion_column(criterion);
    uint64_t seen = TBP_UNKNOWN;
    for (size_t launch = 0; tbp_has_column(profile, column) && launch < profile->launch_count;
         launch++) {
        uint64_t value =
            tbp_cluster_of(sample, launch) ? tbp_value(profile, launch, column) : TBP_UNKNOWN;
        if (tbp_known(seen) && tbp_known_or(value, seen) != seen) {
            tbp_warn(
                diag,
                "launches of several %ss are added up as if one GPU ran them; choose one with --%s",
                tbp_column_key(column), tbp_column_key(column));
            return;
        }
        seen = tbp_known_or(value, seen);
    }
}

static void review_left_out(const tbp_sample *sample, tbp_diag *diag)
{
    tbp_communication communication = sample->communication;
    double all = fmax((double)(sample->work + sample->left_out_work), 1);
    if (communication.launches)
        tbp_warn(
            diag,
            "%" PRIu64 " NCCL or RCCL %s, %.1f%% of the work, %s left out, since one GPU cannot "
            "run communication; --keep-communication plans it too",
            communication.launches, communication.launches == 1 ? "launch" : "launches",
            100 * (double)communication.work / all, communication.launches == 1 ? "is" : "are");

    size_t others =
        sample->study->profile->launch_count - sample->launch_count - communication.launches;
    if (others)
        tbp_warn(diag, "%zu %s, %.1f%% of the work, %s left out and will not be projected", others,
                 others == 1 ? "launch" : "launches",
                 100 * (double)(sample->left_out_work - communication.work) / all,
                 others == 1 ? "is" : "are");
}

static void review_collectives(const tbp_sample *sample, tbp_diag *diag)
{
    const tbp_study *study = sample->study;
    for (const tbp_group *group = study->groups.items; group < TBP_END(&study->groups); group++) {
        const char *kernel = study->profile->kernels.strings.items[group->kernel];
        if (study->communicates[group->kernel] || !tbp_cluster_of(sample, group->launches[0]))
            continue;

        char *name = tbp_base_name(kernel, &(tbp_diag){0});
        bool is_suspect = name && tbp_is_named_as_collective(name);
        if (is_suspect)
            tbp_warn(diag,
                     "%.200s is planned, though its name suggests that it waits for other GPUs; "
                     "if so, leave it out with --exclude",
                     name);

        free(name);
        if (is_suspect)
            return;
    }
}

void tbp_sample_review(const tbp_sample *sample, tbp_diag *diag)
{
    if (sample->is_over_budget)
        tbp_warn(
            diag,
            "the budget is below the least workable plan, so this is that plan: a sample of %.3g%%",
            tbp_sample_percent(sample));

    if (sample->misses_error)
        tbp_warn(diag,
                 "expect an error of up to %.2g%%: the one asked for is out of reach; raise "
                 "--budget or, if there is none, --error, as no sample cures cold caches",
                 sample->predicted_width);

    if (!sample->ignores_blocks)
        review_bases(sample, diag);
    if (sample->review)
        sample->review(sample, diag);
    review_fit(sample, diag);
    review_mixture(sample, TBP_BY_DEVICE, diag);
    review_mixture(sample, TBP_BY_RANK, diag);
    review_left_out(sample, diag);
    review_collectives(sample, diag);
}
