#include "core/profile/calls.h"

#include "core/base/order.h"

#include <string.h>

static bool has_format(const tbp_profile *profile, const char *format)
{
    return strcmp(profile->format, format) == 0;
}

bool tbp_counts_from_start(const tbp_profile *profile)
{
    return has_format(profile, TBP_TRACED_FORMAT) || has_format(profile, TBP_LISTED_FORMAT) ||
           has_format(profile, TBP_RECORDED_FORMAT);
}

static int compare_values(const tbp_profile *profile, size_t a, size_t b, tbp_column column)
{
    return tbp_series_compare(&profile->columns[column], a, b);
}

int tbp_compare_contexts(const tbp_profile *profile, size_t a, size_t b)
{
    static const tbp_column columns[] = {TBP_RANK, TBP_DEVICE, TBP_CONTEXT};
    int order = 0;
    for (size_t i = 0; !order && i < TBP_COUNT_OF(columns); i++)
        order = compare_values(profile, a, b, columns[i]);
    return order;
}

static int compare_calls(const void *profile, size_t a, size_t b)
{
    int order = tbp_compare_contexts(profile, a, b);
    return order ? order : TBP_COMPARE(tbp_call_of(profile, a), tbp_call_of(profile, b));
}

static int compare_ids(const void *profile, size_t a, size_t b)
{
    int order = tbp_compare_contexts(profile, a, b);
    return order ? order : compare_values(profile, a, b, TBP_SOURCE_ID);
}

size_t *tbp_call_order(const tbp_profile *profile, tbp_diag *diag)
{
    TBP_AUTOFREE uint32_t *order =
        tbp_order_by(profile->launch_count, compare_calls, profile, diag);
    size_t *launches = order ? tbp_alloc(profile->launch_count, sizeof *launches, diag) : NULL;
    for (size_t i = 0; launches && i < profile->launch_count; i++)
        launches[i] = order[i];
    return launches;
}

bool tbp_find_contexts(const tbp_profile *profile, const bool *is_wanted,
                       tbp_calls_by_context *contexts, tbp_diag *diag)
{
    *contexts = (tbp_calls_by_context){.order = tbp_call_order(profile, diag)};
    if (!contexts->order)
        return false;

    const size_t *end = contexts->order + profile->launch_count;
    for (const size_t *first = contexts->order, *next = first; first < end; first = next) {
        bool holds_wanted = false;
        for (; next < end && !tbp_compare_contexts(profile, *first, *next); next++)
            holds_wanted |= is_wanted[*next];
        tbp_context_calls context = {first, (size_t)(next - first)};
        if (holds_wanted && !TBP_PUSH(&contexts->chosen, context, diag))
            return false;
    }
    return true;
}

void tbp_calls_by_context_free(tbp_calls_by_context *contexts)
{
    free(contexts->order);
    free(contexts->chosen.items);
}

static bool has_several_contexts(const tbp_profile *profile)
{
    for (size_t launch = 1; launch < profile->launch_count; launch++)
        if (tbp_compare_contexts(profile, 0, launch))
            return true;
    return false;
}

static bool is_in_call_order(const tbp_profile *profile)
{
    for (size_t launch = 1; launch < profile->launch_count; launch++)
        if (compare_values(profile, launch - 1, launch, TBP_SOURCE_ID) > 0)
            return false;
    return !has_several_contexts(profile);
}

static bool set_call(tbp_profile *profile, size_t launch, uint64_t call, tbp_diag *diag)
{
    /* Most profiles are in call order, and so need no column. */
    return call == launch || tbp_series_set(&profile->columns[TBP_CALL], launch, call, diag);
}

/* The tracer's ids start at 1, and the collector's at 0. */
static bool take_ids(tbp_profile *profile, tbp_diag *diag)
{
    uint64_t first_id = has_format(profile, TBP_RECORDED_FORMAT) ? 0 : 1;
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        uint64_t id = tbp_value(profile, launch, TBP_SOURCE_ID);
        if (tbp_known(id) && id >= first_id && !set_call(profile, launch, id - first_id, diag))
            return false;
    }
    return true;
}

/* A profiler's ids rise with every call to the driver, so only their order counts. */
static bool rank_ids(tbp_profile *profile, tbp_diag *diag)
{
    TBP_AUTOFREE uint32_t *launches =
        tbp_order_by(profile->launch_count, compare_ids, profile, diag);
    bool ok = launches != NULL;
    for (size_t i = 0, first = 0; ok && i < profile->launch_count; i++) {
        if (tbp_compare_contexts(profile, launches[first], launches[i]))
            first = i;
        ok = set_call(profile, launches[i], i - first, diag);
    }
    tbp_series_pack(&profile->columns[TBP_CALL]);
    return ok;
}

bool tbp_number_calls(tbp_profile *profile, tbp_diag *diag)
{
    if (tbp_has_column(profile, TBP_CALL))
        return true;

    /* A recording's ids run on from one device to the next. */
    bool ids_are_places =
        tbp_counts_from_start(profile) &&
        !(has_format(profile, TBP_RECORDED_FORMAT) && has_several_contexts(profile));
    if (ids_are_places)
        return take_ids(profile, diag);
    return is_in_call_order(profile) || rank_ids(profile, diag);
}
