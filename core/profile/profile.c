#include "core/profile/profile.h"

#include "core/profile/block_chunk.h"

#include <stdarg.h>
#include <stdio.h>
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

static void for_each_series(tbp_profile *profile, void (*treat)(tbp_series *series))
{
    for (int column = 0; column < TBP_COLUMN_COUNT; column++)
        treat(&profile->columns[column]);
    for (size_t i = 0; i < profile->metrics.count; i++)
        treat(&profile->metrics.items[i]);
    treat(&profile->block_variation);
    treat(&profile->block_chunks);
}

void tbp_profile_pack(tbp_profile *profile)
{
    for_each_series(profile, tbp_series_pack);
}

void tbp_profile_free(tbp_profile *profile)
{
    if (!profile)
        return;

    for_each_series(profile, tbp_series_free);
    free(profile->metrics.items);
    free(profile->assumed_ns);
    tbp_pool_free(&profile->metric_names);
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

bool tbp_check_size(uint64_t launches, size_t metrics, tbp_diag *diag)
{
    if (launches > TBP_LAUNCHES_MAX)
        return tbp_fail(
            diag,
            "there are more launches than the limit of %d; profile a shorter part of the program",
            TBP_LAUNCHES_MAX);
    return (metrics <= TBP_METRICS_MAX && metrics * launches <= TBP_METRIC_CELLS_MAX) ||
           tbp_fail(diag,
                    "%zu metrics for %zu launches are past the limit of %d metrics or %d values; "
                    "export fewer",
                    metrics, (size_t)launches, TBP_METRICS_MAX, TBP_METRIC_CELLS_MAX);
}

tbp_series *tbp_profile_need_metric(tbp_profile *profile, const char *name, tbp_diag *diag)
{
    size_t number;
    bool ok = tbp_pool_add(&profile->metric_names, name, &number, diag) &&
              (number < profile->metrics.count ||
               (tbp_check_size(profile->launch_count, number + 1, diag) &&
                TBP_PUSH(&profile->metrics, (tbp_series){0}, diag)));
    return ok ? &profile->metrics.items[number] : NULL;
}

bool tbp_profile_note(tbp_profile *profile, tbp_diag *diag, const char *format, ...)
{
    char note[TBP_MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    return tbp_pool_add(&profile->notes, note, &(size_t){0}, diag);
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
    for (size_t launch = 0; launch < profile->block_chunks.count; launch++)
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
    return tbp_block_chunk_unpack(&profile->store, tbp_series_at(&profile->block_chunks, launch),
                                  launch, blocks, diag);
}
