#include "core/profile/join.h"

#include "core/profile/builder.h"
#include "core/profile/calls.h"
#include "core/profile/names.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

/* The launches that may pair up with each other. */
typedef struct {
    TBP_VECTOR(size_t) counted;
    size_t timed_count, paired;
} function;

typedef struct {
    const tbp_profile *counted, *timed;
    tbp_pool keys;
    size_t *of_counted, *of_timed; /* by launch, in `functions` */
    function *functions;
    int64_t lead; /* the calls that came before the timing run's first */
} pairing;

static bool varies(const tbp_profile *profile, tbp_column column)
{
    for (size_t launch = 1; launch < profile->launch_count; launch++)
        if (tbp_value(profile, launch, column) != tbp_value(profile, 0, column))
            return true;
    return false;
}

/* Without spaces and, if `bare`, without template arguments, which profilers spell differently. */
static bool name_kernels(const tbp_profile *profile, bool bare, tbp_pool *names, size_t *numbers,
                         tbp_diag *diag)
{
    bool ok = true;
    for (size_t kernel = 0; ok && kernel < profile->kernels.strings.count; kernel++) {
        const char *stored = profile->kernels.strings.items[kernel];
        char *name = bare ? tbp_short_name(stored, diag) : tbp_demangle(stored, diag), *out = name;
        for (const char *in = name; in && *in && !(bare && strchr("<. ", *in)); in++)
            if (*in != ' ')
                *out++ = *in;
        if (name)
            *out = '\0';
        ok = name && tbp_pool_add(names, name, &numbers[kernel], diag);
        free(name);
    }
    return ok;
}

/* Several GPUs or processes interleave differently in each run, so each is paired by itself. */
static size_t *key_launches(pairing *pairs, const tbp_profile *profile, const tbp_pool *names,
                            const size_t *numbers, tbp_diag *diag)
{
    bool by_device = varies(pairs->counted, TBP_DEVICE) && varies(pairs->timed, TBP_DEVICE);
    bool by_rank = !by_device && varies(pairs->counted, TBP_RANK) && varies(pairs->timed, TBP_RANK);
    tbp_column column = by_device ? TBP_DEVICE : TBP_RANK;
    size_t *keys = tbp_alloc(profile->launch_count, sizeof *keys, diag);
    for (size_t launch = 0; keys && launch < profile->launch_count; launch++) {
        assert(names->strings.items); /* every launch has a kernel */
        const char *name = names->strings.items[numbers[tbp_value(profile, launch, TBP_KERNEL)]];
        TBP_AUTOFREE char *key =
            by_device || by_rank
                ? tbp_format(diag, "%s on %s %" PRIu64, name, tbp_column_key(column),
                             tbp_value(profile, launch, column))
                : tbp_format(diag, "%s", name);
        if (!key || !tbp_pool_add(&pairs->keys, key, &keys[launch], diag)) {
            free(keys);
            keys = NULL;
        }
    }
    return keys;
}

/* By full names, if the timing run has every one of them. */
static bool key_both(pairing *pairs, tbp_diag *diag)
{
    TBP_AUTO(tbp_pool) names = {0};
    TBP_AUTOFREE size_t *counted =
        tbp_alloc(pairs->counted->kernels.strings.count, sizeof *counted, diag);
    TBP_AUTOFREE size_t *timed =
        tbp_alloc(pairs->timed->kernels.strings.count, sizeof *timed, diag);
    if (!counted || !timed || !name_kernels(pairs->timed, false, &names, timed, diag))
        return false;

    size_t timed_names = names.strings.count;
    if (!name_kernels(pairs->counted, false, &names, counted, diag))
        return false;

    bool names_differ = names.strings.count > timed_names;
    if (names_differ && !(name_kernels(pairs->timed, true, &names, timed, diag) &&
                          name_kernels(pairs->counted, true, &names, counted, diag)))
        return false;

    pairs->of_counted = key_launches(pairs, pairs->counted, &names, counted, diag);
    pairs->of_timed = key_launches(pairs, pairs->timed, &names, timed, diag);
    return pairs->of_counted && pairs->of_timed;
}

static bool pair_up(pairing *pairs, tbp_diag *diag)
{
    pairs->functions = key_both(pairs, diag)
                           ? tbp_alloc(pairs->keys.strings.count, sizeof *pairs->functions, diag)
                           : NULL;
    if (!pairs->functions)
        return false;

    for (size_t launch = 0; launch < pairs->counted->launch_count; launch++)
        if (!TBP_PUSH(&pairs->functions[pairs->of_counted[launch]].counted, launch, diag))
            return false;
    for (size_t launch = 0; launch < pairs->timed->launch_count; launch++)
        pairs->functions[pairs->of_timed[launch]].timed_count++;
    for (size_t i = 0; i < pairs->keys.strings.count; i++) {
        const function *each = &pairs->functions[i];
        if (each->counted.count && each->counted.count != each->timed_count)
            return tbp_fail(
                diag,
                "%.200s has %zu launches with metrics but %zu in the timing run; both must be "
                "whole runs of one program on one input",
                pairs->keys.strings.items[i], each->counted.count, each->timed_count);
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
    launch->operation =
        launch->operation ? launch->operation : tbp_text(profile, index, TBP_OPERATOR);
    launch->loops = launch->loops ? launch->loops : tbp_text(profile, index, TBP_LOOPS);
}

/* The timing run may be a window, whose calls then count on from the counted run's. */
static void note_lead(pairing *pairs, size_t counted, size_t timed)
{
    if (tbp_counts_from_start(pairs->counted))
        pairs->lead = (int64_t)tbp_call_of(pairs->counted, counted) -
                      (int64_t)tbp_call_of(pairs->timed, timed);
}

static void note_first_lead(pairing *pairs)
{
    for (size_t timed = 0; timed < pairs->timed->launch_count; timed++) {
        const function *own = &pairs->functions[pairs->of_timed[timed]];
        if (own->counted.count) {
            note_lead(pairs, own->counted.items[0], timed);
            return;
        }
    }
}

static bool add_launch(pairing *pairs, size_t timed, tbp_builder *builder, tbp_diag *diag)
{
    function *own = &pairs->functions[pairs->of_timed[timed]];
    bool paired = own->paired < own->counted.count;
    size_t counted = paired ? own->counted.items[own->paired++] : 0;
    tbp_launch launch = tbp_launch_of(tbp_text(pairs->timed, timed, TBP_KERNEL));
    static const tbp_column of_timeline[] = {TBP_DURATION_NS, TBP_START_NS, TBP_DEVICE,
                                             TBP_STREAM,      TBP_RANK,     TBP_CONTEXT};
    for (size_t i = 0; i < TBP_COUNT_OF(of_timeline); i++)
        launch.values[of_timeline[i]] = tbp_value(pairs->timed, timed, of_timeline[i]);
    launch.range = tbp_text(pairs->timed, timed, TBP_RANGE);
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
        note_lead(pairs, counted, timed);
    launch.values[TBP_CALL] =
        (uint64_t)TBP_MAX((int64_t)tbp_call_of(pairs->timed, timed) + pairs->lead, 0);
    if (paired)
        fill_gaps(&launch, pairs->counted, counted);
    fill_gaps(&launch, pairs->timed, timed);

    TBP_AUTO(tbp_blocks) blocks = {0};
    bool has_blocks = paired && tbp_has_blocks(pairs->counted, counted);
    return (!has_blocks || tbp_load_blocks(pairs->counted, counted, &blocks, diag)) &&
           tbp_builder_add(builder, &launch, has_blocks ? &blocks : NULL, diag) &&
           tbp_builder_copy_metrics(builder, pairs->timed, timed, diag) &&
           (!paired || tbp_builder_copy_metrics(builder, pairs->counted, counted, diag));
}

static bool join(pairing *pairs, tbp_builder *builder, tbp_diag *diag)
{
    const tbp_profile *counted = pairs->counted, *timed = pairs->timed;
    if (!tbp_has_column(timed, TBP_DURATION_NS))
        return tbp_fail(diag, "the timing run has no durations; swap the two");
    if (!pair_up(pairs, diag))
        return false;

    if (!tbp_builder_copy_facts(builder, counted, diag) ||
        !tbp_builder_copy_facts(builder, timed, diag))
        return false;
    if (counted->source && !tbp_builder_set_source(builder, counted->source, diag))
        return false;

    note_first_lead(pairs);
    for (size_t launch = 0; launch < timed->launch_count; launch++)
        if (!add_launch(pairs, launch, builder, diag))
            return false;
    return true;
}

tbp_profile *tbp_profile_join(const tbp_profile *counted, const tbp_profile *timed, tbp_diag *diag)
{
    pairing pairs = {.counted = counted, .timed = timed};
    tbp_builder *builder = tbp_builder_new(counted->format, diag);
    bool ok = builder && join(&pairs, builder, diag);

    for (size_t i = 0; pairs.functions && i < pairs.keys.strings.count; i++)
        free(pairs.functions[i].counted.items);
    free(pairs.functions);
    free(pairs.of_counted);
    free(pairs.of_timed);
    tbp_pool_free(&pairs.keys);

    if (ok)
        return tbp_builder_finish(builder);
    tbp_builder_free(builder);
    return NULL;
}
