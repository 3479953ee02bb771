#include "core/results/timings.h"

#include <inttypes.h>

bool tbp_timings_init(tbp_timings *timings, size_t count, tbp_diag *diag)
{
    *timings = (tbp_timings){.items = tbp_alloc(count, sizeof *timings->items, diag)};
    timings->count = timings->items ? count : 0;
    for (size_t i = 0; i < timings->count; i++)
        timings->items[i].end = TBP_UNKNOWN;
    return timings->items != NULL;
}

void tbp_timings_free(tbp_timings *timings)
{
    for (size_t i = 0; i < timings->count; i++)
        tbp_timing_free(&timings->items[i]);
    free(timings->items);
    free(timings->counters);
    free(timings->statistics);
    tbp_pool_free(&timings->options);
    *timings = (tbp_timings){0};
}

enum { OWNER, BLOCK, START, END, COLUMN_COUNT };

static bool take_row(tbp_timings *timings, const uint64_t *row, const char *owner,
                     const tbp_stream *stream, tbp_diag *diag)
{
    if (row[OWNER] >= timings->count)
        return tbp_stream_fail(
            stream, diag, "there is no %s %" PRIu64 ", the last is %zu; is this another run's?",
            owner, row[OWNER], timings->count - 1);
    if (row[END] < row[START])
        return tbp_stream_fail(stream, diag, "end_cycle is before start_cycle");

    tbp_timing *timing = &timings->items[row[OWNER]];
    if (tbp_known(row[BLOCK]))
        return TBP_PUSH(&timing->blocks, ((tbp_block_time){row[BLOCK], row[START], row[END]}),
                        diag);
    if (tbp_known(timing->end))
        return tbp_stream_fail(stream, diag, "%s %" PRIu64 " has its length given twice; keep one",
                               owner, row[OWNER]);

    timing->start = row[START];
    timing->end = row[END];
    return true;
}

bool tbp_timings_read_csv(tbp_timings *timings, tbp_stream *stream, const char *owner,
                          const tbp_row_check *check, tbp_diag *diag)
{
    const char *const keys[] = {owner, "block", "start_cycle", "end_cycle", NULL};
    TBP_AUTOPTR(tbp_csv) csv = tbp_csv_open(stream, keys, diag);
    if (!csv)
        return false;

    int columns[COLUMN_COUNT];
    for (int i = 0; i < COLUMN_COUNT; i++)
        columns[i] = tbp_csv_column(csv, keys[i]);

    tbp_read read;
    while ((read = tbp_csv_next(csv, diag)) == TBP_READ_OK) {
        uint64_t row[COLUMN_COUNT];
        for (int i = 0; i < COLUMN_COUNT; i++)
            if (!tbp_csv_count(csv, columns[i], i == BLOCK ? TBP_CELL_OPTIONAL : TBP_CELL_NEEDED,
                               &row[i], diag))
                return false;
        if (!take_row(timings, row, owner, stream, diag))
            return false;
        if (check && !check->passes(check->context, csv, row[OWNER], diag))
            return tbp_stream_fail(stream, diag, "%s", diag->error);
    }
    return read == TBP_READ_END;
}

void tbp_timings_sort(tbp_timings *timings)
{
    for (tbp_timing *timing = timings->items; timing < TBP_END(timings); timing++)
        tbp_sort(timing->blocks.items, timing->blocks.count, sizeof(tbp_block_time),
                 tbp_compare_counts);
}

bool tbp_timing_concurrency(const tbp_timing *timing, size_t *peak, tbp_diag *diag)
{
    /* An event is twice its cycle, plus one for a start, so that ends sort first. */
    size_t count = 2 * timing->blocks.count;
    TBP_AUTOFREE uint64_t *events = tbp_alloc(count, sizeof *events, diag);
    if (!events)
        return false;

    for (size_t i = 0; i < timing->blocks.count; i++) {
        events[2 * i] = 2 * timing->blocks.items[i].start + 1;
        events[2 * i + 1] = 2 * timing->blocks.items[i].end;
    }

    tbp_sort(events, count, sizeof *events, tbp_compare_counts);
    ptrdiff_t running = 0, most = 1;
    for (size_t i = 0; i < count; i++) {
        running += events[i] % 2 ? 1 : -1;
        most = TBP_MAX(most, running);
    }
    *peak = (size_t)most;
    return true;
}

const tbp_block_time *tbp_timing_block(const tbp_timing *result, uint64_t block)
{
    if (!result->blocks.count)
        return NULL;
    return bsearch(&block, result->blocks.items, result->blocks.count, sizeof(tbp_block_time),
                   tbp_compare_counts);
}
