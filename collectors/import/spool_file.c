#include "collectors/import/spool_file.h"

#include "collectors/cupti/rows.h"
#include "core/base/text.h"
#include "core/io/cbor.h"
#include "core/io/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

_Static_assert((int)TBP_TWIN_COUNTERS == (int)TBP_BLOCK_COLUMN_COUNT, "a counter for each column");

typedef struct {
    tbp_spool_file *spool;
    tbp_pool *pool;
    tbp_stream *stream;
    tbp_diag *diag;
    char *rest;               /* of the line */
    TBP_VECTOR(size_t) texts; /* the pool's number for each of the spool's */
    uint64_t blocks_due;      /* of the last call */
    bool has_process;
} reader;

static bool read_optional(reader *r, uint64_t *value)
{
    const char *word = strsep(&r->rest, " ");
    *value = TBP_UNKNOWN;
    return (word && (strcmp(word, "-") == 0 || tbp_parse_count(word, value))) ||
           tbp_fail(r->diag, "expected a number, not \"%.40s\"", word ? word : "");
}

static bool read_numbers(reader *r, uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!read_optional(r, &values[i]) ||
            !(tbp_known(values[i]) || tbp_fail(r->diag, "a number is missing")))
            return false;
    return true;
}

static const char *read_rest(reader *r)
{
    const char *rest = r->rest ? r->rest : "";
    r->rest = NULL;
    return rest;
}

static bool read_text_number(reader *r, uint64_t *number)
{
    if (!read_optional(r, number))
        return false;
    if (tbp_known(*number) && *number >= r->texts.count)
        return tbp_fail(r->diag, "it refers to a text that has not been given");
    if (tbp_known(*number))
        *number = r->texts.items[*number];
    return true;
}

static bool read_facts(reader *r, tbp_spooled_launch *launch)
{
    *launch = (tbp_spooled_launch){.line = tbp_stream_line_number(r->stream)};
    launch->remark = launch->range = launch->context = launch->stream = TBP_UNKNOWN;
    launch->start_ns = launch->duration_ns = launch->graph_node = TBP_UNKNOWN;
    launch->rows = launch->batch = launch->counters = TBP_UNKNOWN;
    if (!r->has_process)
        return tbp_fail(r->diag, "a launch comes before the process line");

    return read_numbers(r, &launch->correlation, 1) && read_text_number(r, &launch->kernel) &&
           read_numbers(r, launch->shape, TBP_COUNT_OF(launch->shape)) &&
           read_optional(r, &launch->registers) && read_optional(r, &launch->shared_bytes) &&
           read_optional(r, &launch->device);
}

static bool read_request(reader *r, tbp_spooled_launch *launch)
{
    uint64_t flags;
    if (!read_facts(r, launch) || !read_numbers(r, &flags, 1) ||
        !read_text_number(r, &launch->remark))
        return false;

    launch->flags = (unsigned)flags;
    if (r->spool->version == 1) {
        launch->flags = (flags ? TBP_CALL_MEMORY_INCOMPLETE : 0) |
                        (tbp_known(launch->remark) ? 0 : TBP_CALL_HAS_ROWS);
        return true;
    }
    return read_optional(r, &launch->context) && read_text_number(r, &launch->range) &&
           read_optional(r, &launch->batch) && read_optional(r, &launch->rows);
}

static bool add_launch(const reader *r, tbp_spooled_launches *launches,
                       const tbp_spooled_launch *launch)
{
    return tbp_check_size(launches->count + 1, 0, r->diag) &&
           TBP_ADD_RECORD(launches, launch, r->diag);
}

static bool read_call(reader *r)
{
    tbp_spool_file *spool = r->spool;
    tbp_spooled_launch launch;
    if (!read_request(r, &launch))
        return false;

    tbp_spooled_rows own = {spool->packed_rows.count, tbp_spooled_blocks(&launch), false};
    if (launch.flags & TBP_CALL_HAS_ROWS) {
        launch.rows = spool->rows.count;
        r->blocks_due = own.blocks;
        if (!TBP_PUSH(&spool->rows, own, r->diag))
            return false;
    }
    if (tbp_known(launch.rows) &&
        (launch.rows >= spool->rows.count || spool->rows.items[launch.rows].blocks != own.blocks))
        return tbp_fail(r->diag, "it refers to counts that have not been given");
    return add_launch(r, &spool->calls, &launch);
}

static bool read_replay(reader *r)
{
    tbp_spooled_launch launch;
    return read_request(r, &launch) && TBP_PUSH(&r->spool->replays, launch, r->diag);
}

static bool add_blocks(reader *r, uint64_t repeats, const tbp_counter_row *row)
{
    if (!repeats || repeats > r->blocks_due)
        return tbp_fail(r->diag, "these blocks are not in the launch's grid");

    r->blocks_due -= repeats;
    tbp_encoder encoder = {.bytes = &r->spool->packed_rows, .diag = r->diag};
    tbp_put_uint(&encoder, repeats);
    for (size_t i = 0; i < TBP_TWIN_COUNTERS; i++) {
        if (row->sums[i] > TBP_COUNT_MAX)
            return tbp_fail(r->diag, "a count is out of range");
        tbp_put_uint(&encoder, row->sums[i]);
    }
    return !encoder.failed;
}

/* Of version 1. */
static bool read_blocks(reader *r)
{
    uint64_t repeats;
    tbp_counter_row row;
    return read_numbers(r, &repeats, 1) && read_numbers(r, row.sums, TBP_TWIN_COUNTERS) &&
           add_blocks(r, repeats, &row);
}

static bool read_rows(reader *r)
{
    uint64_t repeats;
    tbp_counter_row row = {0};
    for (const char *text = read_rest(r); *text;) {
        if (!tbp_decode_run(&text, &row, &repeats))
            return tbp_fail(r->diag, "these are no block counts");
        if (!add_blocks(r, repeats, &row))
            return false;
    }
    return true;
}

static bool read_changed(reader *r)
{
    uint64_t rows;
    if (!read_numbers(r, &rows, 1))
        return false;
    if (rows >= r->spool->rows.count)
        return tbp_fail(r->diag, "it refers to counts that have not been given");
    return r->spool->rows.items[rows].have_changed = true;
}

static bool read_run(reader *r)
{
    tbp_spooled_launch launch;
    uint64_t end_ns, from_gpu = 0;
    if (!read_facts(r, &launch) || !read_optional(r, &launch.stream) ||
        !read_optional(r, &launch.start_ns) || !read_optional(r, &end_ns) ||
        !read_optional(r, &launch.graph_node) ||
        (r->spool->version > 1 &&
         (!read_optional(r, &launch.context) || !read_numbers(r, &from_gpu, 1))))
        return false;

    /* CUPTI gives 0 for a time that it does not have. */
    if (launch.start_ns && tbp_known(end_ns) && end_ns >= launch.start_ns)
        launch.duration_ns = end_ns - launch.start_ns;
    else
        launch.start_ns = TBP_UNKNOWN;
    launch.has_run = true;
    launch.is_from_gpu = from_gpu != 0;
    return add_launch(r, &r->spool->runs, &launch);
}

static bool read_batch(reader *r)
{
    tbp_spooled_batch batch = {.first = r->spool->counters.count};
    return read_numbers(r, &batch.number, 1) && read_numbers(r, &batch.dropped, 1) &&
           TBP_PUSH(&r->spool->batches, batch, r->diag);
}

static bool read_counters(reader *r)
{
    tbp_spooled_counters counters;
    if (!r->spool->batches.count)
        return tbp_fail(r->diag, "counters come before any batch");
    for (int i = 0; i < TBP_HARDWARE_COUNT; i++)
        if (!read_optional(r, &counters.values[i]))
            return false;

    TBP_END(&r->spool->batches)[-1].count++;
    return TBP_ADD_RECORD(&r->spool->counters, &counters, r->diag);
}

static bool read_number_and_text(reader *r, tbp_spooled_pairs *pairs)
{
    uint64_t key;
    size_t text;
    return read_numbers(r, &key, 1) && tbp_pool_add(r->pool, read_rest(r), &text, r->diag) &&
           TBP_PUSH(pairs, ((tbp_spooled_pair){key, text}), r->diag);
}

static bool read_captured(reader *r)
{
    return read_number_and_text(r, &r->spool->captured);
}

static bool read_uuid(reader *r)
{
    return read_number_and_text(r, &r->spool->uuids);
}

static bool read_identity(reader *r)
{
    return read_number_and_text(r, &r->spool->identities);
}

static bool read_cloned(reader *r)
{
    tbp_spooled_pair pair;
    return read_numbers(r, &pair.key, 1) && read_numbers(r, &pair.value, 1) &&
           TBP_PUSH(&r->spool->originals, pair, r->diag);
}

static bool read_versions(reader *r)
{
    return read_numbers(r, &r->spool->driver_version, 1) &&
           read_numbers(r, &r->spool->cupti_version, 1);
}

static bool read_client(reader *r)
{
    return tbp_pool_add(&r->spool->clients, read_rest(r), &(size_t){0}, r->diag);
}

static bool read_capture(reader *r)
{
    uint64_t correlation;
    if (!read_numbers(r, &correlation, 1))
        return false;
    r->spool->first_capture = TBP_MIN(r->spool->first_capture, correlation);
    return true;
}

static bool read_late(reader *r)
{
    return r->spool->launched_late = true;
}

static bool read_displaced(reader *r)
{
    return r->spool->was_displaced = true;
}

static bool read_text(reader *r)
{
    size_t number;
    return tbp_pool_add(r->pool, read_rest(r), &number, r->diag) &&
           TBP_PUSH(&r->texts, number, r->diag);
}

static bool read_process(reader *r)
{
    if (r->has_process)
        return tbp_fail(r->diag, "a second process begins");
    if (!read_optional(r, &r->spool->rank) || !read_numbers(r, &r->spool->pid, 1))
        return false;

    r->has_process = true;
    r->spool->mode = tbp_mode_named(read_rest(r));
    return r->spool->mode != TBP_MODES ||
           tbp_fail(r->diag, "the mode is not count, launches or time");
}

static bool read_device(reader *r)
{
    uint64_t ordinal, limits[TBP_GPU_ARCH + 1];
    if (!read_numbers(r, &ordinal, 1) || !read_numbers(r, limits, TBP_COUNT_OF(limits)))
        return false;
    tbp_spooled_device device = {ordinal, tbp_gpu_named(read_rest(r))};
    memcpy(device.gpu.limits, limits, sizeof limits);
    return tbp_gpu_check(&device.gpu, "device", r->diag) &&
           TBP_PUSH(&r->spool->devices, device, r->diag);
}

static bool read_only(reader *r)
{
    return tbp_patterns_add(&r->spool->filters.only, read_rest(r), r->diag);
}

static bool read_except(reader *r)
{
    return tbp_patterns_add(&r->spool->filters.except, read_rest(r), r->diag);
}

static bool read_range(reader *r)
{
    return read_numbers(r, &r->spool->filters.first, 1) &&
           read_numbers(r, &r->spool->filters.last, 1);
}

static bool read_dropped(reader *r)
{
    uint64_t dropped;
    if (!read_numbers(r, &dropped, 1))
        return false;
    r->spool->dropped = tbp_known_or(tbp_add(r->spool->dropped, dropped), TBP_COUNT_MAX);
    return true;
}

static bool read_unreadable(reader *r)
{
    r->spool->has_unreadable_records = true;
    return true;
}

static bool read_note(reader *r)
{
    size_t number;
    return tbp_pool_add(&r->spool->notes, read_rest(r), &number, r->diag);
}

static bool read_failure(reader *r)
{
    free(r->spool->failure);
    r->spool->failure = tbp_format(r->diag, "%s", read_rest(r));
    return r->spool->failure;
}

static bool read_progress(reader *r)
{
    return read_rest(r);
}

static bool read_end(reader *r)
{
    r->spool->has_ended = true;
    return true;
}

static const struct {
    const char *keyword;
    bool (*read)(reader *r);
} lines[] = {
    {"blocks", read_blocks},
    {"call", read_call},
    {"run", read_run},
    {"text", read_text},
    {"process", read_process},
    {"device", read_device},
    {"only", read_only},
    {"except", read_except},
    {"range", read_range},
    {"dropped", read_dropped},
    {"note", read_note},
    {"failed", read_failure},
    {"progress", read_progress},
    {"unreadable", read_unreadable},
    {"end", read_end},
    {"rows", read_rows},
    {"counters", read_counters},
    {"batch", read_batch},
    {"replay", read_replay},
    {"changed", read_changed},
    {"cloned", read_cloned},
    {"captured", read_captured},
    {"uuid", read_uuid},
    {"identity", read_identity},
    {"versions", read_versions},
    {"client", read_client},
    {"displaced", read_displaced},
    {"capture", read_capture},
    {"late", read_late},
};

static bool read_line(reader *r, char *line)
{
    r->rest = line;
    const char *keyword = strsep(&r->rest, " ");
    if (!*keyword && !r->rest)
        return true;

    for (size_t i = 0; i < TBP_COUNT_OF(lines); i++) {
        if (strcmp(keyword, lines[i].keyword) != 0)
            continue;
        if (r->blocks_due && lines[i].read != read_blocks && lines[i].read != read_rows)
            return tbp_fail(r->diag, "the launch above lacks some of its blocks");
        return lines[i].read(r) && (!r->rest || tbp_fail(r->diag, "the line is too long"));
    }
    return tbp_fail(r->diag, "\"%.40s\" starts no line of a spool", keyword);
}

static bool read_version(reader *r, const char *line)
{
    if (!tbp_starts_with(line, TBP_SPOOL_MAGIC))
        return tbp_stream_fail(r->stream, r->diag, "not a spool of tbpoint record");

    const char *version = line + strlen(TBP_SPOOL_MAGIC);
    r->spool->version = *version - '0';
    return strcmp(version, "1") == 0 || strcmp(version, "2") == 0 ||
           tbp_stream_fail(r->stream, r->diag, "the spool is of a later version; update tbpoint");
}

static bool read_lines(reader *r, tbp_spool_extent extent)
{
    tbp_span line;
    tbp_read got;
    while ((got = tbp_stream_line(r->stream, &line, r->diag)) == TBP_READ_OK) {
        uint64_t number = tbp_stream_line_number(r->stream);
        /* A line without its end may have lost digits. */
        if (!tbp_stream_line_was_ended(r->stream) && strcmp(line.data, "end") != 0)
            return true;
        if (number == 1 && !read_version(r, line.data))
            return false;
        if (number > 1 && !read_line(r, line.data))
            return tbp_stream_fail(r->stream, r->diag, "%s; the spool is damaged, so record again",
                                   r->diag->error);
        if (extent == TBP_SPOOL_TO_FIRST_LAUNCH && !r->blocks_due &&
            r->spool->calls.count + r->spool->runs.count)
            return true;
        if (number % (1 << 16) == 0 && !tbp_stream_progress(r->stream, r->diag))
            return false;
    }
    return got == TBP_READ_END;
}

bool tbp_spool_file_read(tbp_stream *stream, tbp_spool_extent extent, tbp_pool *texts,
                         tbp_spool_file *spool, tbp_diag *diag)
{
    *spool = (tbp_spool_file){
        .rank = TBP_UNKNOWN, .first_capture = TBP_UNKNOWN, .filters.last = TBP_COUNT_MAX};
    reader r = {.spool = spool, .pool = texts, .stream = stream, .diag = diag};
    bool ok = tbp_stream_as_text(stream, diag) && read_lines(&r, extent);
    if (ok && r.blocks_due) {
        spool->calls.count--;
        spool->has_ended = false;
    }
    free(r.texts.items);
    return ok;
}

void tbp_spool_file_free(tbp_spool_file *spool)
{
    void *const arrays[] = {spool->devices.items, spool->uuids.items,       spool->identities.items,
                            spool->replays.items, spool->originals.items,   spool->captured.items,
                            spool->rows.items,    spool->packed_rows.items, spool->batches.items,
                            spool->failure};
    for (size_t i = 0; i < TBP_COUNT_OF(arrays); i++)
        free(arrays[i]);
    tbp_records_free(&spool->calls.all);
    tbp_records_free(&spool->runs.all);
    tbp_records_free(&spool->counters.all);
    tbp_filters_free(&spool->filters);
    tbp_pool_free(&spool->notes);
    tbp_pool_free(&spool->clients);
}

bool tbp_spool_file_note(tbp_spool_file *spool, tbp_diag *diag, const char *format, ...)
{
    char text[TBP_MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return tbp_pool_add(&spool->notes, text, &(size_t){0}, diag);
}

bool tbp_spool_file_blocks(const tbp_spool_file *spool, const tbp_spooled_launch *launch,
                           tbp_blocks *blocks, tbp_diag *diag)
{
    if (!tbp_blocks_init(blocks, tbp_spooled_blocks(launch), diag))
        return false;

    for (size_t first = 0, at = spool->rows.items[launch->rows].start; first < blocks->count;) {
        tbp_decoder decoder = {.data = spool->packed_rows.items + at,
                               .size = spool->packed_rows.count - at};
        size_t repeats = tbp_get_uint(&decoder);
        for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++) {
            uint64_t value = tbp_get_uint(&decoder);
            for (size_t block = first; block < first + repeats; block++)
                blocks->columns[column][block] = value;
        }
        first += repeats;
        at = spool->packed_rows.count - decoder.size;
    }
    return true;
}
