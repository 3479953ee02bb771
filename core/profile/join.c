#include "core/profile/join.h"

#include "core/base/names.h"
#include "core/profile/builder.h"

#include <string.h>

/* One function's launches in each run. */
typedef struct {
    TBP_VECTOR(size_t) counted;
    size_t timed_count, paired;
} function;

typedef struct {
    const tbp_profile *counted, *timed;
    tbp_pool names;
    size_t *of_counted_kernel, *of_timed_kernel;
    function *functions;
} pairing;

/* Profilers spell templates and parameters differently, so only the bare name is compared. */
static size_t *number_functions(const tbp_profile *profile, tbp_pool *names, tbp_diag *diag)
{
    size_t *numbers = tbp_alloc(profile->kernels.strings.count, sizeof *numbers, diag);
    for (size_t kernel = 0; numbers && kernel < profile->kernels.strings.count; kernel++) {
        char *name = tbp_short_name(profile->kernels.strings.items[kernel], diag);
        if (name)
            name[strcspn(name, "<. ")] = '\0';
        if (!name || !tbp_pool_add(names, name, &numbers[kernel], diag)) {
            free(numbers);
            numbers = NULL;
        }
        free(name);
    }
    return numbers;
}

static function *timed_function(const pairing *pairs, size_t launch)
{
    return &pairs->functions[pairs->of_timed_kernel[tbp_value(pairs->timed, launch, TBP_KERNEL)]];
}

static bool pair_up(pairing *pairs, tbp_diag *diag)
{
    pairs->of_counted_kernel = number_functions(pairs->counted, &pairs->names, diag);
    pairs->of_timed_kernel = number_functions(pairs->timed, &pairs->names, diag);
    pairs->functions = tbp_alloc(pairs->names.strings.count, sizeof *pairs->functions, diag);
    if (!pairs->of_counted_kernel || !pairs->of_timed_kernel || !pairs->functions)
        return false;
    for (size_t launch = 0; launch < pairs->counted->launch_count; launch++) {
        function *own = &pairs->functions[pairs->of_counted_kernel[tbp_value(pairs->counted, launch,
                                                                             TBP_KERNEL)]];
        if (!TBP_PUSH(&own->counted, launch, diag))
            return false;
    }
    for (size_t launch = 0; launch < pairs->timed->launch_count; launch++)
        timed_function(pairs, launch)->timed_count++;
    for (size_t i = 0; i < pairs->names.strings.count; i++) {
        const function *each = &pairs->functions[i];
        if (each->counted.count && each->counted.count != each->timed_count)
            return tbp_fail(
                diag,
                "%.200s has %zu launches with metrics but %zu in the timing run; both must be "
                "whole runs of one program on one input",
                pairs->names.strings.items[i], each->counted.count, each->timed_count);
    }
    return true;
}

static bool differ(uint64_t a, uint64_t b)
{
    return tbp_known(a) && tbp_known(b) && a != b;
}

static void fill_gaps(tbp_launch *launch, const tbp_profile *profile, size_t index)
{
    for (tbp_column column = 0; column < TBP_KERNEL; column++)
        launch->values[column] =
            tbp_known_or(launch->values[column], tbp_value(profile, index, column));
    launch->file = launch->file ? launch->file : tbp_text(profile, index, TBP_FILE);
    launch->remark = launch->remark ? launch->remark : tbp_text(profile, index, TBP_REMARK);
    launch->range = launch->range ? launch->range : tbp_text(profile, index, TBP_RANGE);
}

static bool copy_metrics(tbp_builder *builder, const tbp_profile *profile, size_t launch,
                         tbp_diag *diag)
{
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (!tbp_builder_set_metric(builder, profile->metric_names.strings.items[i],
                                    profile->metrics.items[i][launch], diag))
            return false;
    return true;
}

static bool add_launch(const pairing *pairs, size_t timed, tbp_builder *builder, tbp_diag *diag)
{
    function *own = timed_function(pairs, timed);
    bool paired = own->paired < own->counted.count;
    size_t counted = paired ? own->counted.items[own->paired++] : 0;
    tbp_launch launch = tbp_launch_of(tbp_text(pairs->timed, timed, TBP_KERNEL));
    launch.values[TBP_DURATION_NS] = tbp_value(pairs->timed, timed, TBP_DURATION_NS);
    launch.values[TBP_START_NS] = tbp_value(pairs->timed, timed, TBP_START_NS);
    if (paired && (differ(tbp_value(pairs->counted, counted, TBP_BLOCKS),
                          tbp_value(pairs->timed, timed, TBP_BLOCKS)) ||
                   differ(tbp_threads_per_block(pairs->counted, counted),
                          tbp_threads_per_block(pairs->timed, timed))))
        return tbp_fail(
            diag,
            "launch %zu of the timing run has another shape than launch %zu with metrics; both "
            "must be runs on one input",
            timed, counted);
    if (paired)
        fill_gaps(&launch, pairs->counted, counted);
    fill_gaps(&launch, pairs->timed, timed);
    tbp_blocks blocks = {0};
    bool has_blocks = paired && tbp_has_blocks(pairs->counted, counted);
    bool ok = (!has_blocks || tbp_load_blocks(pairs->counted, counted, &blocks, diag)) &&
              tbp_builder_add(builder, &launch, has_blocks ? &blocks : NULL, diag) &&
              copy_metrics(builder, pairs->timed, timed, diag) &&
              (!paired || copy_metrics(builder, pairs->counted, counted, diag));
    tbp_blocks_free(&blocks);
    return ok;
}

static bool copy_facts(tbp_builder *builder, const tbp_profile *profile, tbp_diag *diag)
{
    if (profile->has_device)
        tbp_builder_set_device(builder, &profile->device);
    if (profile->incomplete)
        tbp_builder_mark_incomplete(builder);
    for (size_t i = 0; i < profile->notes.strings.count; i++)
        if (!tbp_builder_note(builder, diag, "%s", profile->notes.strings.items[i]))
            return false;
    return true;
}

tbp_profile *tbp_profile_join(const tbp_profile *counted, const tbp_profile *timed, tbp_diag *diag)
{
    pairing pairs = {.counted = counted, .timed = timed};
    tbp_builder *builder = tbp_builder_new(counted->format, diag);
    bool ok = builder &&
              (timed->columns[TBP_DURATION_NS] ||
               tbp_fail(diag, "the timing run has no durations; swap the two")) &&
              pair_up(&pairs, diag) && copy_facts(builder, counted, diag) &&
              copy_facts(builder, timed, diag) &&
              (!counted->source || tbp_builder_set_source(builder, counted->source, diag));
    for (size_t launch = 0; ok && launch < timed->launch_count; launch++)
        ok = add_launch(&pairs, launch, builder, diag);
    for (size_t i = 0; pairs.functions && i < pairs.names.strings.count; i++)
        free(pairs.functions[i].counted.items);
    free(pairs.functions);
    free(pairs.of_counted_kernel);
    free(pairs.of_timed_kernel);
    tbp_pool_free(&pairs.names);
    if (ok)
        return tbp_builder_finish(builder);
    tbp_builder_free(builder);
    return NULL;
}
