#include "core/profile/timeline.h"

#include "core/profile/communication.h"

#include <string.h>

static uint64_t covered_before(const tbp_cover *cover, uint64_t time)
{
    size_t low = 0, high = cover->starts.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tbp_series_at(&cover->starts, middle) < time)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return 0;

    uint64_t since = time - tbp_series_at(&cover->starts, low - 1);
    uint64_t whole = low < cover->before.count ? tbp_series_at(&cover->before, low) : cover->total;
    return TBP_MIN(tbp_series_at(&cover->before, low - 1) + since, whole);
}

uint64_t tbp_covered(const tbp_cover *cover, uint64_t start, uint64_t end)
{
    return covered_before(cover, end) - covered_before(cover, start);
}

bool tbp_has_timeline(const tbp_profile *profile)
{
    for (size_t launch = 0; launch < profile->launch_count; launch++)
        if (!tbp_known(tbp_add(tbp_value(profile, launch, TBP_START_NS),
                               tbp_value(profile, launch, TBP_DURATION_NS))))
            return false;
    return true;
}

uint32_t *tbp_start_order(const tbp_profile *profile, tbp_diag *diag)
{
    return tbp_order_by(profile->launch_count, tbp_series_compare, &profile->columns[TBP_START_NS],
                        diag);
}

/* One launch, as it is added. They come in the order of their starts. */
typedef struct {
    uint64_t start, end;
    bool communicates, keeps_spans;
} stay;

static bool extend(tbp_cover *cover, stay more, tbp_diag *diag)
{
    uint64_t start = TBP_MAX(more.start, cover->until), before = cover->total;
    if (more.end <= start)
        return true;

    bool joins = before && start == cover->until;
    if (!before)
        cover->first = start;
    cover->total += more.end - start;
    cover->until = more.end;
    return !more.keeps_spans || joins ||
           (tbp_series_set(&cover->starts, cover->starts.count, start, diag) &&
            tbp_series_set(&cover->before, cover->before.count, before, diag));
}

static int compare_lanes(const tbp_lane *a, const tbp_lane *b)
{
    if (a->rank != b->rank)
        return TBP_COMPARE(a->rank, b->rank);
    return a->device != b->device ? TBP_COMPARE(a->device, b->device)
                                  : TBP_COMPARE(a->stream, b->stream);
}

static tbp_lane *find_lane(tbp_lanes *lanes, const tbp_lane *wanted, tbp_diag *diag)
{
    size_t low = 0, high = lanes->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = compare_lanes(&lanes->items[middle], wanted);
        if (!order)
            return &lanes->items[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }

    if (!TBP_RESERVE(lanes, lanes->count + 1, diag))
        return NULL;
    memmove(lanes->items + low + 1, lanes->items + low, (lanes->count++ - low) * sizeof *wanted);
    lanes->items[low] = *wanted;
    return &lanes->items[low];
}

static bool add_to_lane(tbp_lanes *lanes, const tbp_lane *wanted, stay more, tbp_diag *diag)
{
    tbp_lane *lane = find_lane(lanes, wanted, diag);
    if (!lane)
        return false;

    stay shared = more;
    shared.end = TBP_MIN(more.end, lane->busy.until);
    lane->duration_ns += more.end - more.start;
    return extend(&lane->overlapped, shared, diag) && extend(&lane->busy, more, diag) &&
           (more.communicates || extend(&lane->computing, more, diag));
}

bool tbp_timeline_init(tbp_timeline *timeline, const tbp_profile *profile, const bool *is_wanted,
                       bool keeps_spans, tbp_diag *diag)
{
    *timeline = (tbp_timeline){0};
    TBP_AUTOFREE bool *communicates = tbp_mark_communication(profile, diag);
    TBP_AUTOFREE uint32_t *starts = tbp_start_order(profile, diag);
    if (!communicates || !starts)
        return false;

    tbp_lane gpu = {.stream = TBP_UNKNOWN}, stream = {0};
    for (size_t i = 0; i < profile->launch_count; i++) {
        size_t launch = starts[i];
        if (is_wanted && !is_wanted[launch])
            continue;

        gpu.rank = stream.rank = tbp_value(profile, launch, TBP_RANK);
        gpu.device = stream.device = tbp_value(profile, launch, TBP_DEVICE);
        stream.stream = tbp_value(profile, launch, TBP_STREAM);
        stay more = {tbp_value(profile, launch, TBP_START_NS), tbp_end_of(profile, launch),
                     communicates[tbp_value(profile, launch, TBP_KERNEL)], keeps_spans};
        if (!add_to_lane(&timeline->gpus, &gpu, more, diag) ||
            !add_to_lane(&timeline->streams, &stream, more, diag))
            return false;
        extend(&timeline->busy, (stay){.start = more.start, .end = more.end}, diag);
    }
    return true;
}

static void free_cover(tbp_cover *cover)
{
    tbp_series_free(&cover->starts);
    tbp_series_free(&cover->before);
}

static void free_lanes(tbp_lanes *lanes)
{
    for (tbp_lane *lane = lanes->items; lane < TBP_END(lanes); lane++) {
        free_cover(&lane->busy);
        free_cover(&lane->computing);
        free_cover(&lane->overlapped);
    }
    free(lanes->items);
}

void tbp_timeline_free(tbp_timeline *timeline)
{
    free_lanes(&timeline->gpus);
    free_lanes(&timeline->streams);
    *timeline = (tbp_timeline){0};
}
