#include "core/profile/builder.h"

#include "core/io/cbor.h"
#include "core/io/path.h"
#include "core/profile/block_chunk.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <lzma.h>
#include <string.h>

struct tbp_builder {
    tbp_profile *profile;
    uint64_t totals[TBP_LAST_SUMMED + 1];
};

tbp_launch tbp_launch_of(const char *kernel)
{
    tbp_launch launch = {.kernel = kernel};
    for (int column = 0; column < TBP_COLUMN_COUNT; column++)
        launch.values[column] = TBP_UNKNOWN;
    return launch;
}

tbp_launch tbp_launch_in(const tbp_profile *profile, size_t index)
{
    tbp_launch launch = {.kernel = tbp_text(profile, index, TBP_KERNEL),
                         .file = tbp_text(profile, index, TBP_FILE),
                         .remark = tbp_text(profile, index, TBP_REMARK),
                         .range = tbp_text(profile, index, TBP_RANGE),
                         .operation = tbp_text(profile, index, TBP_OPERATOR),
                         .loops = tbp_text(profile, index, TBP_LOOPS)};
    for (int column = 0; column < TBP_COLUMN_COUNT; column++)
        launch.values[column] = tbp_value(profile, index, column);
    return launch;
}

tbp_builder *tbp_builder_new(const char *format, tbp_diag *diag)
{
    tbp_builder *builder = tbp_alloc(1, sizeof *builder, diag);
    if (!builder)
        return NULL;
    builder->profile = tbp_profile_new(diag);
    if (builder->profile && tbp_builder_set_format(builder, format, diag))
        return builder;
    tbp_builder_free(builder);
    return NULL;
}

void tbp_builder_free(tbp_builder *builder)
{
    if (builder)
        tbp_profile_free(tbp_builder_finish(builder));
}

tbp_profile *tbp_builder_finish(tbp_builder *builder)
{
    tbp_profile *profile = builder->profile;
    free(builder);
    if (profile)
        tbp_profile_pack(profile);
    return profile;
}

/* Gives the product of the three dimensions that start at `x`. */
static bool complete_shape(uint64_t *values, tbp_column x, uint64_t *product, tbp_diag *diag)
{
    *product = values[x];
    for (tbp_column column = x; tbp_known(values[x]) && column < x + 3; column++) {
        values[column] = tbp_known_or(values[column], 1);
        if (column > x)
            *product = tbp_multiply(*product, values[column]);
        if (*product == 0 || !tbp_known(*product))
            return tbp_fail(diag, "%s is %" PRIu64 ", which no launch can have",
                            tbp_column_key(column), values[column]);
    }
    return true;
}

static bool sum_blocks(uint64_t *values, const tbp_blocks *blocks, tbp_diag *diag)
{
    for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++) {
        if (!blocks->columns[column])
            continue;

        uint64_t total = 0;
        for (size_t block = 0; block < blocks->count; block++)
            total = tbp_add(total, blocks->columns[column][block]);
        if (!tbp_known(total))
            return tbp_fail(diag, "the blocks' %s overflow 63 bits", tbp_column_key(column));
        if (tbp_known(values[column]) && values[column] != total)
            return tbp_fail(diag,
                            "%s is %" PRIu64 ", but its blocks add up to %" PRIu64
                            "; are both from the same run?",
                            tbp_column_key(column), values[column], total);
        values[column] = total;
    }
    return true;
}

static bool derive_values(uint64_t *values, const tbp_blocks *blocks, tbp_diag *diag)
{
    uint64_t grid, threads;
    if (!complete_shape(values, TBP_GRID_X, &grid, diag) ||
        !complete_shape(values, TBP_BLOCK_X, &threads, diag))
        return false;
    if (blocks && (!blocks->count || tbp_known_or(grid, blocks->count) != blocks->count))
        return tbp_fail(diag, "there are counts for %zu blocks, but the grid has %" PRIu64,
                        blocks->count, tbp_known_or(grid, 1));
    values[TBP_BLOCKS] = tbp_known_or(values[TBP_BLOCKS], blocks ? blocks->count : grid);
    return !blocks || sum_blocks(values, blocks, diag);
}

static bool add_to_totals(tbp_builder *builder, const uint64_t *values, tbp_diag *diag)
{
    for (int column = 0; column <= TBP_LAST_SUMMED; column++) {
        builder->totals[column] = tbp_add(builder->totals[column], tbp_known_or(values[column], 0));
        if (!tbp_known(builder->totals[column]))
            return tbp_fail(diag, "the total of %s overflows 63 bits", tbp_column_key(column));
    }
    return true;
}

static bool number_text(tbp_pool *pool, const char *text, uint64_t *value, tbp_diag *diag)
{
    size_t number;
    *value = TBP_UNKNOWN;
    if (!text)
        return true;
    if (strlen(text) > TBP_NAME_MAX)
        return tbp_fail(diag, "a name is longer than the limit of %d bytes", TBP_NAME_MAX);
    if (!tbp_pool_add(pool, text, &number, diag))
        return false;
    *value = number;
    return true;
}

/*
 * Unknown values add nothing, so a column added by a later release leaves old checksums alone.
 * Nor does the footprint, whose estimate may improve.
 */
static void checksum_launch(tbp_profile *profile, const char *kernel, const uint64_t *values)
{
    char record[TBP_SOURCE_ID * (TBP_KEY_MAX + sizeof *values)], *end = record;
    for (tbp_column column = 0; column < TBP_SOURCE_ID; column++) {
        if (!tbp_known(values[column]) || column == TBP_FOOTPRINT)
            continue;
        uint64_t portable = htole64(values[column]);
        end = mempcpy(stpcpy(end, tbp_column_key(column)), &portable, sizeof portable);
    }
    profile->checksum = lzma_crc64((const uint8_t *)kernel, strlen(kernel) + 1, profile->checksum);
    profile->checksum = lzma_crc64((uint8_t *)record, (size_t)(end - record), profile->checksum);
}

static bool store_blocks(tbp_profile *profile, size_t launch, const tbp_blocks *blocks,
                         tbp_diag *diag)
{
    tbp_bytes *memory = &profile->store.memory;
    size_t offset = memory->count;
    return tbp_block_chunk_pack(memory, launch, blocks, &profile->checksum, diag) &&
           tbp_series_set(&profile->block_chunks, launch, offset, diag) &&
           tbp_series_set_real(
               &profile->block_variation, launch,
               tbp_variation(blocks->columns[TBP_BLOCK_THREAD_INSTS], blocks->count), diag);
}

bool tbp_builder_add(tbp_builder *builder, const tbp_launch *launch, const tbp_blocks *blocks,
                     tbp_diag *diag)
{
    tbp_profile *profile = builder->profile;
    size_t index = profile->launch_count;
    uint64_t values[TBP_COLUMN_COUNT];
    memcpy(values, launch->values, sizeof values);
    if (!launch->kernel || !launch->kernel[0])
        return tbp_fail(diag, "the kernel has no name");

    if (!derive_values(values, blocks, diag) || !add_to_totals(builder, values, diag) ||
        !number_text(&profile->kernels, launch->kernel, &values[TBP_KERNEL], diag) ||
        !number_text(&profile->texts, launch->file, &values[TBP_FILE], diag) ||
        !number_text(&profile->texts, launch->remark, &values[TBP_REMARK], diag) ||
        !number_text(&profile->texts, launch->range, &values[TBP_RANGE], diag) ||
        !number_text(&profile->texts, launch->operation, &values[TBP_OPERATOR], diag) ||
        !number_text(&profile->texts, launch->loops, &values[TBP_LOOPS], diag) ||
        !tbp_check_size(index + 1, profile->metrics.count, diag))
        return false;

    for (int column = 0; column < TBP_COLUMN_COUNT; column++)
        if (tbp_known(values[column]) &&
            !tbp_series_set(&profile->columns[column], index, values[column], diag))
            return false;
    profile->launch_count++;
    checksum_launch(profile, launch->kernel, values);
    return !blocks || store_blocks(profile, index, blocks, diag);
}

bool tbp_builder_set_metric(tbp_builder *builder, const char *name, double value, tbp_diag *diag)
{
    if (isnan(value))
        return true;
    tbp_series *values = tbp_profile_need_metric(builder->profile, name, diag);
    return values && tbp_series_set_real(values, builder->profile->launch_count - 1, value, diag);
}

bool tbp_builder_copy_metrics(tbp_builder *builder, const tbp_profile *profile, size_t launch,
                              tbp_diag *diag)
{
    for (size_t i = 0; i < profile->metrics.count; i++)
        if (!tbp_builder_set_metric(builder, profile->metric_names.strings.items[i],
                                    tbp_metric_value(profile, launch, i), diag))
            return false;
    return true;
}

tbp_profile *tbp_builder_profile(const tbp_builder *builder)
{
    return builder->profile;
}

void tbp_builder_mark_incomplete(tbp_builder *builder)
{
    builder->profile->incomplete = true;
}

bool tbp_builder_is_incomplete(const tbp_builder *builder)
{
    return builder->profile->incomplete;
}

void tbp_builder_set_device(tbp_builder *builder, const tbp_gpu *device)
{
    builder->profile->has_device = true;
    builder->profile->device = *device;
}

void tbp_builder_set_origin(tbp_builder *builder, uint64_t origin_ns)
{
    builder->profile->origin_ns = origin_ns;
}

bool tbp_builder_copy_facts(tbp_builder *builder, const tbp_profile *profile, tbp_diag *diag)
{
    if (profile->has_device)
        tbp_builder_set_device(builder, &profile->device);
    if (profile->incomplete)
        tbp_builder_mark_incomplete(builder);
    for (size_t i = 0; i < profile->notes.strings.count; i++)
        if (!tbp_builder_note(builder, diag, "%s", profile->notes.strings.items[i]))
            return false;
    return true;
}

bool tbp_builder_set_format(tbp_builder *builder, const char *format, tbp_diag *diag)
{
    free(builder->profile->format);
    builder->profile->format = tbp_format(diag, "%s", format);
    return builder->profile->format != NULL;
}

bool tbp_builder_set_source(tbp_builder *builder, const char *path, tbp_diag *diag)
{
    /* A list that is itself a link names traces beside the link, so only its folder is resolved. */
    bool is_folder = tbp_path_is_folder(path);
    char *folder = is_folder ? tbp_format(diag, "%s", path) : tbp_path_folder(path, diag);
    char *source = folder ? realpath(folder, NULL) : NULL;
    if (folder && !source)
        tbp_set_error(diag, "%s: %s", path, strerror(errno));

    free(folder);
    free(builder->profile->source);
    builder->profile->source = source;
    if (source && !is_folder) {
        builder->profile->source = tbp_path_join(source, tbp_path_name(path), diag);
        free(source);
    }
    return builder->profile->source != NULL;
}

size_t tbp_builder_launch_count(const tbp_builder *builder)
{
    return builder->profile->launch_count;
}
