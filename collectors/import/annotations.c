#include "collectors/import/annotations.h"

#include "core/base/hash.h"
#include "core/io/encoding.h"

enum { OPEN_MAX = 1024 };

bool tbp_annotations_add_range(tbp_annotations *all, tbp_host_range range, const char *name,
                               tbp_diag *diag)
{
    size_t number;
    if (!tbp_pool_add_text(&all->names, name, &number, diag))
        return false;
    range.name = number;
    return TBP_ADD_RECORD(&all->ranges, &range, diag);
}

bool tbp_annotations_share_main_thread(tbp_annotations *all, uint64_t process, tbp_diag *diag)
{
    TBP_AUTO(tbp_keys) threads = {0};
    TBP_AUTOFREE TBP_VECTOR(double) open = {0};
    size_t thread, longest = 0;
    for (size_t i = 0; i < all->ranges.count; i++) {
        if (TBP_MEMBER(&all->ranges, i, process) != process)
            continue;

        tbp_host_range range = TBP_RECORD(&all->ranges, i);
        if (!tbp_keys_add(&threads, range.thread, &thread, diag) ||
            (thread >= open.count && !TBP_PUSH(&open, 0, diag)))
            return false;
        if (tbp_known(range.end))
            open.items[thread] += (double)range.end - (double)range.start;
    }

    for (thread = 1; thread < open.count; thread++)
        if (open.items[thread] > open.items[longest])
            longest = thread;
    return !open.count ||
           tbp_keys_add(&all->main_threads, TBP_HASH(process, threads.all.items[longest]), &thread,
                        diag);
}

void tbp_annotations_forget_processes(tbp_annotations *all)
{
    if (all->calls.count)
        tbp_series_free(TBP_SERIES_OF(&all->calls, process));
    if (all->ranges.count)
        tbp_series_free(TBP_SERIES_OF(&all->ranges, process));
}

/* Outer before inner. */
static int compare_ranges(const void *context, size_t a, size_t b)
{
    const tbp_host_ranges *ranges = context;
    int order = TBP_COMPARE_MEMBERS(ranges, a, b, start);
    order = order ? order : TBP_COMPARE_MEMBERS(ranges, b, a, end);
    return order ? order : TBP_COMPARE_MEMBERS(ranges, a, b, name);
}

static int compare_times(const void *calls, size_t a, size_t b)
{
    return TBP_COMPARE_MEMBERS((const tbp_host_calls *)calls, a, b, time);
}

static int compare_identity(const tbp_host_calls *calls, size_t call, uint64_t process,
                            uint64_t correlation)
{
    uint64_t own = TBP_MEMBER(calls, call, process);
    if (own != process)
        return TBP_COMPARE(own, process);
    own = TBP_MEMBER(calls, call, correlation);
    return TBP_COMPARE(own, correlation);
}

static int compare_identities(const void *context, size_t a, size_t b)
{
    const tbp_host_calls *calls = context;
    return compare_identity(calls, a, TBP_MEMBER(calls, b, process),
                            TBP_MEMBER(calls, b, correlation));
}

typedef struct {
    tbp_host_range items[OPEN_MAX];
    size_t count, next;
} open_ranges;

static void advance_to(open_ranges *open, const tbp_annotations *all, uint64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++)
        if (open->items[i].end >= time)
            open->items[kept++] = open->items[i];

    for (; open->next < all->ranges.count && TBP_MEMBER(&all->ranges, open->next, start) <= time;
         open->next++) {
        tbp_host_range range = TBP_RECORD(&all->ranges, open->next);
        range.is_shared |=
            tbp_keys_find(&all->main_threads, TBP_HASH(range.process, range.thread), &(size_t){0});
        if (range.end >= time && kept < OPEN_MAX)
            open->items[kept++] = range;
    }
    open->count = kept;
}

static bool name_call(const open_ranges *open, tbp_annotations *all, size_t call, tbp_pool *paths,
                      tbp_diag *diag)
{
    char path[TBP_RANGE_PATH_MAX + sizeof TBP_RANGE_SEPARATOR], *end = path;
    uint64_t process = TBP_MEMBER(&all->calls, call, process),
             thread = TBP_MEMBER(&all->calls, call, thread);
    for (const tbp_host_range *range = open->items; range < open->items + open->count; range++) {
        const char *name = all->names.strings.items[range->name];
        if (range->process == process && (range->is_shared || range->thread == thread) &&
            (size_t)(end - path) + strlen(name) <= TBP_RANGE_PATH_MAX)
            end = stpcpy(stpcpy(end, end > path ? TBP_RANGE_SEPARATOR : ""), name);
    }

    size_t number;
    return end == path || (tbp_pool_add(paths, path, &number, diag) &&
                           TBP_SET_MEMBER(&all->calls, call, range, number, diag));
}

bool tbp_annotations_resolve(tbp_annotations *all, tbp_pool *paths, tbp_diag *diag)
{
    open_ranges open = {0};
    if (!tbp_records_sort(&all->ranges.all, compare_ranges, diag) ||
        !tbp_records_sort(&all->calls.all, compare_times, diag))
        return false;

    for (size_t call = 0; all->ranges.count && call < all->calls.count; call++) {
        advance_to(&open, all, TBP_MEMBER(&all->calls, call, time));
        if (!name_call(&open, all, call, paths, diag))
            return false;
    }
    tbp_records_free(&all->ranges.all);
    return tbp_records_sort(&all->calls.all, compare_identities, diag);
}

bool tbp_annotations_find(const tbp_annotations *all, uint64_t process, uint64_t correlation,
                          size_t *place)
{
    size_t low = 0, high = tbp_known(correlation) ? all->calls.count : 0;
    for (size_t tried = *place + 1 < high ? *place + 1 : high / 2; low < high;
         tried = low + (high - low) / 2) {
        int order = compare_identity(&all->calls, tried, process, correlation);
        if (!order) {
            *place = tried;
            return true;
        }
        if (order < 0)
            low = tried + 1;
        else
            high = tried;
    }
    return false;
}

void tbp_annotations_free(tbp_annotations *all)
{
    tbp_records_free(&all->ranges.all);
    tbp_records_free(&all->calls.all);
    tbp_pool_free(&all->names);
    tbp_keys_free(&all->main_threads);
}
