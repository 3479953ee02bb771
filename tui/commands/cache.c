#include "core/base/parallel.h"
#include "tui/commands/modelled.h"

typedef struct {
    const tbp_analysis *state;
    tbp_plan *plan; /* NULL for whole launches */
    tbp_parameters parameters;
    cache_studies studies;
} studying;

static bool is_of(const studying *job, size_t launch, size_t kernel)
{
    return tbp_value(job->state->doc->profile, launch, TBP_KERNEL) == kernel &&
           tbp_is_in_question(job->state, launch);
}

/* L1 is flushed between launches, so a slice that only warms the caches adds nothing. */
static bool study_kernel(void *context, size_t index, tbp_diag *diag)
{
    studying *job = context;
    const tbp_profile *profile = job->state->doc->profile;
    kernel_caches *one = &job->studies.kernels.items[index];
    size_t count = job->plan ? job->plan->slices.count : profile->launch_count;
    for (size_t i = 0; i < count; i++) {
        tbp_slice part = job->plan ? job->plan->slices.items[i] : (tbp_slice){.launch = i};
        if (!part.warmup && is_of(job, part.launch, one->kernel) &&
            !tbp_cache_study_add(&one->study, profile, part.launch, part.blocks.items,
                                 part.blocks.count, &job->parameters, diag))
            return false;
    }
    return true;
}

static bool study_kernels(studying *job, tbp_diag *diag)
{
    const tbp_kernel_summaries *kernels = &job->state->kernels;
    for (size_t i = 0; i < kernels->count; i++)
        if (!TBP_PUSH(&job->studies.kernels, ((kernel_caches){.kernel = kernels->ranking[i]}),
                      diag))
            return false;
    if (!tbp_parallel_for(kernels->count, study_kernel, job, diag))
        return false;

    kernel_caches *items = job->studies.kernels.items;
    size_t kept = 0;
    for (size_t i = 0; i < job->studies.kernels.count; i++)
        if (items[i].study.launches)
            items[kept++] = items[i];
    job->studies.kernels.count = kept;
    return kept || tbp_fail(diag, "every launch is left out");
}

/* Without --gpu, a plan brings its own. */
static bool read_inputs(const invocation *call, studying *job, tbp_diag *diag)
{
    const char *path = option_value(call, OPT_PLAN);
    const tbp_document *doc = job->state->doc;
    if (path && !((job->plan = tbp_plan_load(path, diag)) &&
                  tbp_plan_check_profile(job->plan, doc->profile, doc->title, diag)))
        return false;
    if (job->plan && !option_value(call, OPT_GPU))
        return tbp_parameters_of_gpu(&job->plan->gpu, &job->parameters, diag) &&
               tbp_assume(&job->parameters, option_values(call, OPT_SET), diag);
    return parameters_as_asked(call, job->state, &job->parameters, diag);
}

static bool report(const invocation *call, const tbp_analysis *state, tbp_diag *diag)
{
    studying job = {state, .studies = {.doc = state->doc}};
    bool ok = read_inputs(call, &job, diag) && study_kernels(&job, diag);
    if (ok) {
        table loads = loads_table(&job.studies);
        const section sections[] = {
            {loads,
             .remark = loads.row_count ? LOADS_LEGEND : "There are no global loads to advise on."},
            {mrpb_table(&job.studies),
             .remark = job.plan ? MRPB_LEGEND
                           " These are sums over the plan's slices, not a projection."
                                : MRPB_LEGEND},
        };
        assumptions behind = assumptions_behind(&job.parameters, TBP_FOR_LOADS | TBP_FOR_MRPB);
        ok = print_sections(call, sections, TBP_COUNT_OF(sections), &behind, diag);
    }

    cache_studies_free(&job.studies);
    tbp_plan_free(job.plan);
    return ok;
}

static int run(const invocation *call, tbp_diag *diag)
{
    return check_shown(call, "loads, mrpb", diag) ? report_on_profile(call, report, diag)
                                                  : EXIT_USAGE;
}

const command cache_command = {
    .name = "cache",
    .usage = "PROFILE",
    .summary = "from traces: which loads should use L1, and what MRPB would gain",
    .example = "cache traces/ --gpu fermi --plan plan.json --set drain=round-robin",
    .options = MODELLING_OPTIONS | OPTION(OPT_GPU) | OPTION(OPT_PLAN),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
