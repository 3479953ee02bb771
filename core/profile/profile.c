#include "core/profile/profile.h"

#include "core/profile/block_chunk.h"

#include <string.h>
#include <unistd.h>

const char *tbp_column_key(tbp_column column)
{
    static const char *const keys[TBP_COLUMN_COUNT] = {
        [TBP_THREAD_INSTS] = "thread_insts",
        [TBP_WARP_INSTS] = "warp_insts",
        [TBP_MEM_REQUESTS] = "mem_requests",
        [TBP_MEM_INSTS] = "mem_insts",
        [TBP_BARRIERS] = "barriers",
        [TBP_BLOCKS] = "blocks",
        [TBP_DURATION_NS] = "duration_ns",
        [TBP_START_NS] = "start_ns",
        [TBP_FOOTPRINT] = "footprint_sectors",
        [TBP_GRID_X] = "grid_x",
        [TBP_GRID_Y] = "grid_y",
        [TBP_GRID_Z] = "grid_z",
        [TBP_BLOCK_X] = "block_x",
        [TBP_BLOCK_Y] = "block_y",
        [TBP_BLOCK_Z] = "block_z",
        [TBP_REGS] = "regs",
        [TBP_SMEM] = "smem",
        [TBP_ARCH] = "arch",
        [TBP_STREAM] = "stream",
        [TBP_DEVICE] = "device",
        [TBP_RANK] = "rank",
        [TBP_SOURCE_ID] = "source_id",
        [TBP_FLAGS] = "flags",
        [TBP_CALL] = "call",
        [TBP_CONTEXT] = "context",
        [TBP_GRAPH_NODE] = "graph_node",
        [TBP_REPORTED_LEAST] = "least_reported_insts",
        [TBP_REPORTED_MOST] = "most_reported_insts",
        [TBP_KERNEL] = "kernel",
        [TBP_FILE] = "file",
        [TBP_REMARK] = "remark",
        [TBP_RANGE] = "range",
        [TBP_OPERATOR] = "operator",
        [TBP_LOOPS] = "loops",
    };
    return keys[column];
}

tbp_profile *tbp_profile_new(tbp_diag *diag)
{
    tbp_profile *profile = tbp_alloc(1, sizeof *profile, diag);
    if (profile)
        profile->store.fd = -1;
    return profile;
}

/* The first that is the same memory or, given a size, holds the same values. */
static int first_equal_column(const tbp_profile *profile, int column, size_t size)
{
    uint64_t *const *columns = profile->columns;
    int first = 0;
    while (columns[first] != columns[column] &&
           !(size && columns[first] && memcmp(columns[first], columns[column], size) == 0))
        first++;
    return first;
}

void tbp_profile_share_columns(tbp_profile *profile)
{
    for (int column = 0; column < TBP_COLUMN_COUNT; column++) {
        if (!profile->columns[column])
            continue;
        int first = first_equal_column(profile, column, profile->launch_count * sizeof(uint64_t));
        if (profile->columns[first] != profile->columns[column])
            free(profile->columns[column]);
        profile->columns[column] = profile->columns[first];
    }
}

void tbp_profile_free(tbp_profile *profile)
{
    if (!profile)
        return;

    for (int column = TBP_COLUMN_COUNT; column--;)
        if (first_equal_column(profile, column, 0) == column)
            free(profile->columns[column]);
    for (size_t i = 0; i < profile->metrics.count; i++)
        free(profile->metrics.items[i]);
    free(profile->metrics.items);
    tbp_pool_free(&profile->metric_names);
    free(profile->block_variation);
    free(profile->block_chunks);
    if (profile->store.fd >= 0)
        close(profile->store.fd);

    free(profile->store.memory.items);
    free(profile->store.name);
    tbp_pool_free(&profile->kernels);
    tbp_pool_free(&profile->texts);
    tbp_pool_free(&profile->notes);
    free(profile->format);
    free(profile->source);
    free(profile);
}

static bool widen(void *address_of_column, size_t capacity, size_t larger, tbp_diag *diag)
{
    _Static_assert(sizeof(double) == sizeof(uint64_t), "all columns have one width");
    return tbp_grow(address_of_column, &capacity, larger, sizeof(uint64_t), diag);
}

static void fill_unknown(uint64_t *column, size_t from, size_t to)
{
    for (size_t launch = from; launch < to; launch++)
        column[launch] = TBP_UNKNOWN;
}

static void fill_nan(double *column, size_t from, size_t to)
{
    for (size_t launch = from; launch < to; launch++)
        column[launch] = NAN;
}

bool tbp_check_metric_size(size_t metrics, size_t launches, tbp_diag *diag)
{
    return (metrics <= TBP_METRICS_MAX && metrics * launches <= TBP_METRIC_CELLS_MAX) ||
           tbp_fail(diag,
                    "%zu metrics for %zu launches are past the limit of %d metrics or %d values; "
                    "export fewer",
                    metrics, launches, TBP_METRICS_MAX, TBP_METRIC_CELLS_MAX);
}

double *tbp_profile_need_metric(tbp_profile *profile, size_t capacity, const char *name,
                                tbp_diag *diag)
{
    size_t number;
    if (!tbp_pool_add(&profile->metric_names, name, &number, diag))
        return NULL;
    if (number < profile->metrics.count)
        return profile->metrics.items[number];

    bool fits = tbp_check_metric_size(number + 1, profile->launch_count, diag);
    double *values = fits ? tbp_alloc(capacity, sizeof *values, diag) : NULL;
    if (!values || !TBP_PUSH(&profile->metrics, values, diag)) {
        free(values);
        return NULL;
    }
    fill_nan(values, 0, profile->launch_count);
    return values;
}

bool tbp_profile_extend(tbp_profile *profile, size_t *capacity, size_t launches, tbp_diag *diag)
{
    size_t from = profile->launch_count, to = from + launches;
    if (to > TBP_LAUNCHES_MAX)
        return tbp_fail(diag, "there are more launches than the limit of %d", TBP_LAUNCHES_MAX);
    if (!tbp_check_metric_size(profile->metrics.count, to, diag))
        return false;

    if (to > *capacity) {
        size_t larger = TBP_MAX(to, 2 * *capacity);
        if (!widen(&profile->block_chunks, *capacity, larger, diag) ||
            !widen(&profile->block_variation, *capacity, larger, diag))
            return false;
        for (int column = 0; column < TBP_COLUMN_COUNT; column++)
            if (profile->columns[column] &&
                !widen(&profile->columns[column], *capacity, larger, diag))
                return false;
        for (size_t i = 0; i < profile->metrics.count; i++)
            if (!widen(&profile->metrics.items[i], *capacity, larger, diag))
                return false;
        *capacity = larger;
    }

    for (int column = 0; column < TBP_COLUMN_COUNT; column++)
        if (profile->columns[column])
            fill_unknown(profile->columns[column], from, to);
    fill_unknown(profile->block_chunks, from, to);
    fill_nan(profile->block_variation, from, to);
    for (size_t i = 0; i < profile->metrics.count; i++)
        fill_nan(profile->metrics.items[i], from, to);
    profile->launch_count = to;
    return true;
}

bool tbp_profile_need_column(tbp_profile *profile, size_t capacity, tbp_column column,
                             tbp_diag *diag)
{
    if (profile->columns[column])
        return true;
    profile->columns[column] = tbp_alloc(capacity, sizeof(uint64_t), diag);
    if (!profile->columns[column])
        return false;
    fill_unknown(profile->columns[column], 0, profile->launch_count);
    return true;
}

const char *tbp_text(const tbp_profile *profile, size_t launch, tbp_column column)
{
    uint64_t number = tbp_value(profile, launch, column);
    const tbp_pool *pool = column == TBP_KERNEL ? &profile->kernels : &profile->texts;
    return tbp_known(number) ? pool->strings.items[number] : NULL;
}

uint64_t tbp_threads_per_block(const tbp_profile *profile, size_t launch)
{
    uint64_t threads = 1;
    for (tbp_column column = TBP_BLOCK_X; column <= TBP_BLOCK_Z; column++)
        threads = tbp_multiply(threads, tbp_value(profile, launch, column));
    return threads;
}

tbp_occupancy tbp_launch_occupancy(const tbp_profile *profile, size_t launch, const tbp_gpu *gpu)
{
    tbp_demand demand = {
        .blocks = tbp_value(profile, launch, TBP_BLOCKS),
        .threads_per_block = tbp_threads_per_block(profile, launch),
        .registers_per_thread = tbp_value(profile, launch, TBP_REGS),
        .shared_bytes = tbp_value(profile, launch, TBP_SMEM),
    };
    return tbp_gpu_occupancy(gpu, demand);
}

bool tbp_profile_is_traced(const tbp_profile *profile)
{
    return strcmp(profile->format, TBP_TRACED_FORMAT) == 0;
}

tbp_range tbp_reported_insts(const tbp_profile *profile, size_t launch)
{
    uint64_t traced = tbp_value(profile, launch, TBP_THREAD_INSTS);
    return (tbp_range){tbp_known_or(tbp_value(profile, launch, TBP_REPORTED_LEAST), traced),
                       tbp_known_or(tbp_value(profile, launch, TBP_REPORTED_MOST), traced)};
}

size_t tbp_counted_launches(const tbp_profile *profile)
{
    size_t count = 0;
    for (size_t launch = 0; launch < profile->launch_count; launch++)
        count += tbp_has_blocks(profile, launch);
    return count;
}

uint64_t tbp_total(const tbp_profile *profile, tbp_column column)
{
    uint64_t total = 0;
    for (size_t launch = 0; launch < profile->launch_count && tbp_known(total); launch++)
        total = tbp_add(total, tbp_value(profile, launch, column));
    return total;
}

bool tbp_load_blocks(const tbp_profile *profile, size_t launch, tbp_blocks *blocks, tbp_diag *diag)
{
    return tbp_block_chunk_unpack(&profile->store, profile->block_chunks[launch], launch, blocks,
                                  diag);
}
