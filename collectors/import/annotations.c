#include "collectors/import/annotations.h"

#include "core/base/order.h"
#include "core/io/encoding.h"

#include <string.h>

enum { OPEN_MAX = 1024 };

bool tbp_annotations_add_range(tbp_annotations *all, tbp_host_range range, const char *name,
                               tbp_diag *diag)
{
    return tbp_pool_add_text(&all->names, name, &range.name, diag) &&
           TBP_PUSH(&all->ranges, range, diag);
}

bool tbp_annotations_share_main_thread(tbp_annotations *all, uint64_t process, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_keyed *threads = tbp_alloc(all->ranges.count, sizeof *threads, diag);
    if (!threads)
        return false;

    size_t count = 0;
    for (size_t i = 0; i < all->ranges.count; i++)
        if (all->ranges.items[i].process == process)
            threads[count++] = (tbp_keyed){all->ranges.items[i].thread, i};
    tbp_order(threads, count);

    uint64_t main_thread = 0;
    double longest = -1, open = 0;
    for (size_t i = 0; i < count; i++) {
        const tbp_host_range *range = &all->ranges.items[threads[i].item];
        if (i && threads[i].key != threads[i - 1].key)
            open = 0;
        if (tbp_known(range->end))
            open += (double)range->end - (double)range->start;
        if (open > longest) {
            longest = open;
            main_thread = range->thread;
        }
    }

    for (size_t i = 0; i < count; i++)
        all->ranges.items[threads[i].item].is_shared |= threads[i].key == main_thread;
    return true;
}

/* Outer before inner. */
static int compare_ranges(const void *left, const void *right)
{
    const tbp_host_range *a = left, *b = right;
    if (a->start != b->start)
        return TBP_COMPARE(a->start, b->start);
    return a->end != b->end ? TBP_COMPARE(b->end, a->end) : TBP_COMPARE(a->name, b->name);
}

static int compare_times(const void *left, const void *right)
{
    return TBP_COMPARE(((const tbp_host_call *)left)->time, ((const tbp_host_call *)right)->time);
}

static int compare_identities(const void *left, const void *right)
{
    const tbp_host_call *a = left, *b = right;
    return a->process != b->process ? TBP_COMPARE(a->process, b->process)
                                    : TBP_COMPARE(a->correlation, b->correlation);
}

typedef struct {
    const tbp_host_range *items[OPEN_MAX];
    size_t count, next;
} open_ranges;

static void advance_to(open_ranges *open, const tbp_annotations *all, uint64_t time)
{
    size_t kept = 0;
    for (size_t i = 0; i < open->count; i++)
        if (open->items[i]->end >= time)
            open->items[kept++] = open->items[i];
    for (; open->next < all->ranges.count && all->ranges.items[open->next].start <= time;
         open->next++)
        if (all->ranges.items[open->next].end >= time && kept < OPEN_MAX)
            open->items[kept++] = &all->ranges.items[open->next];
    open->count = kept;
}

static bool name_call(const open_ranges *open, const tbp_annotations *all, tbp_host_call *call,
                      tbp_pool *paths, tbp_diag *diag)
{
    char path[TBP_RANGE_PATH_MAX + sizeof TBP_RANGE_SEPARATOR] = "", *end = path;
    for (size_t i = 0; i < open->count; i++) {
        const tbp_host_range *range = open->items[i];
        const char *name = all->names.strings.items[range->name];
        if (range->process == call->process &&
            (range->is_shared || range->thread == call->thread) &&
            (size_t)(end - path) + strlen(name) <= TBP_RANGE_PATH_MAX)
            end = stpcpy(stpcpy(end, end > path ? TBP_RANGE_SEPARATOR : ""), name);
    }
    call->range = SIZE_MAX;
    return !*path || tbp_pool_add(paths, path, &call->range, diag);
}

bool tbp_annotations_resolve(tbp_annotations *all, tbp_pool *paths, tbp_diag *diag)
{
    open_ranges open = {0};
    tbp_sort(all->ranges.items, all->ranges.count, sizeof(tbp_host_range), compare_ranges);
    tbp_sort(all->calls.items, all->calls.count, sizeof(tbp_host_call), compare_times);
    for (size_t i = 0; i < all->calls.count; i++) {
        advance_to(&open, all, all->calls.items[i].time);
        if (!name_call(&open, all, &all->calls.items[i], paths, diag))
            return false;
    }
    tbp_sort(all->calls.items, all->calls.count, sizeof(tbp_host_call), compare_identities);
    return true;
}

tbp_host_call *tbp_annotations_find(const tbp_annotations *all, uint64_t process,
                                    uint64_t correlation)
{
    tbp_host_call wanted = {.process = process, .correlation = correlation};
    if (!all->calls.count || !tbp_known(correlation))
        return NULL;
    return bsearch(&wanted, all->calls.items, all->calls.count, sizeof wanted, compare_identities);
}

void tbp_annotations_free(tbp_annotations *all)
{
    free(all->ranges.items);
    free(all->calls.items);
    tbp_pool_free(&all->names);
}
