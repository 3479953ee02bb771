/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/graphs.h"

#include "collectors/cupti/nvtx.h"

#include <inttypes.h>
#include <search.h>

static _Thread_local tbp_graph_facts cloned; /* since an instantiation began */

void tbp_capture_begins(tbp_graphs *graphs, uint32_t correlation)
{
    graphs->captures++;
    graphs->range_around_capture = tbp_current_range();
    tbp_spool_line(graphs->spool, "capture %" PRIu32, correlation);
}

void tbp_capture_ends(tbp_graphs *graphs)
{
    for (int open = graphs->captures;
         open && !atomic_compare_exchange_weak(&graphs->captures, &open, open - 1);)
        continue;
}

static void *as_key(uint64_t id)
{
    return (void *)(uintptr_t)id; /* NOLINT(performance-no-int-to-ptr) */
}

static int compare_keys(const void *a, const void *b)
{
    return TBP_COMPARE((uintptr_t)a, (uintptr_t)b);
}

/* The ranges around a capture are not those around its replays, so a node keeps only the inner. */
static const char *range_within_capture(const tbp_graphs *graphs)
{
    const tbp_kept_text *now = tbp_current_range(), *around = graphs->range_around_capture;
    if (!now || now == around)
        return "";

    size_t length = around ? strlen(around->text) : 0, gap = strlen(TBP_NVTX_SEPARATOR);
    bool is_inside = length && strncmp(now->text, around->text, length) == 0 &&
                     strncmp(now->text + length, TBP_NVTX_SEPARATOR, gap) == 0;
    return now->text + (is_inside ? length + gap : 0);
}

void tbp_node_captured(tbp_graphs *graphs, CUgraphNode node, bool must_not_wait)
{
    uint64_t id;
    if (graphs->api->cuptiGetGraphNodeId(node, &id) != CUPTI_SUCCESS)
        return;

    const char *range = range_within_capture(graphs);
    if (*range)
        tbp_spool_line(graphs->spool, "captured %" PRIu64 " %s", id & INT64_MAX, range);
    pthread_mutex_lock(&graphs->lock);
    if (must_not_wait)
        tsearch(as_key(id), &graphs->unwaited, compare_keys);
    pthread_mutex_unlock(&graphs->lock);
}

void tbp_node_cloned(tbp_graphs *graphs, CUgraphNode node, CUgraphNode original)
{
    uint64_t id, original_id;
    if (graphs->api->cuptiGetGraphNodeId(node, &id) != CUPTI_SUCCESS ||
        graphs->api->cuptiGetGraphNodeId(original, &original_id) != CUPTI_SUCCESS)
        return;

    tbp_spool_line(graphs->spool, "cloned %" PRIu64 " %" PRIu64, id & INT64_MAX,
                   original_id & INT64_MAX);
    cloned.kernels++;
    pthread_mutex_lock(&graphs->lock);
    if (tfind(as_key(original_id), &graphs->unwaited, compare_keys)) {
        tsearch(as_key(id), &graphs->unwaited, compare_keys);
        cloned.must_not_wait = true;
    }
    pthread_mutex_unlock(&graphs->lock);
}

void tbp_instantiation_begins(void)
{
    cloned = (tbp_graph_facts){0};
}

static tbp_graph_facts *find_instance(const tbp_graphs *graphs, CUgraphExec handle)
{
    for (size_t i = graphs->instances.count; i--;)
        if (graphs->instances.items[i].handle == handle)
            return &graphs->instances.items[i];
    return NULL;
}

/* The handle of one that was destroyed may be given out again. */
void tbp_instantiation_ends(tbp_graphs *graphs, CUgraphExec made)
{
    cloned.handle = made;
    pthread_mutex_lock(&graphs->lock);
    tbp_graph_facts *earlier = find_instance(graphs, made);
    if (earlier)
        *earlier = cloned;
    else
        (void)TBP_PUSH(&graphs->instances, cloned, &(tbp_diag){0});
    pthread_mutex_unlock(&graphs->lock);
}

/* One whose nodes were not seen may hold any kernel that was captured. */
tbp_graph_facts tbp_graph_facts_of(tbp_graphs *graphs, CUgraphExec handle)
{
    pthread_mutex_lock(&graphs->lock);
    const tbp_graph_facts *found = find_instance(graphs, handle);
    tbp_graph_facts facts = {handle, 0, graphs->unwaited != NULL};
    if (found && found->kernels)
        facts = *found;
    pthread_mutex_unlock(&graphs->lock);
    return facts;
}
