#include "core/profile/file.h"

#include "core/io/output.h"
#include "core/profile/chunk.h"
#include "core/profile/overview_chunk.h"
#include "core/profile/packing.h"

typedef struct {
    const tbp_profile *profile;
    FILE *file;
    uint64_t offset;
    tbp_encoder encoder;
} writer;

static void emit(writer *out, tbp_bytes *bytes)
{
    fwrite(bytes->items, 1, bytes->count, out->file);
    out->offset += bytes->count;
    bytes->count = 0;
}

static bool emit_chunk(writer *out, const char *kind)
{
    if (!tbp_chunk_seal(&out->encoder, 0, kind))
        return false;
    emit(out, out->encoder.bytes);
    return true;
}

static bool write_header(writer *out)
{
    tbp_encoder *encoder = &out->encoder;
    tbp_put_tag(encoder, TBP_SELF_DESCRIBED_CBOR);
    tbp_put_array(encoder, 2);
    tbp_put_string(encoder, TBP_PROFILE_FORMAT);
    tbp_put_uint(encoder, TBP_PROFILE_VERSION);
    if (!encoder->failed)
        emit(out, encoder->bytes);
    return !encoder->failed;
}

/* A profile that fits one chunk opens at once without it. */
static bool write_overview(writer *out)
{
    if (out->profile->launch_count <= TBP_CHUNK_LAUNCHES)
        return true;
    tbp_put_overview(&out->encoder, out->profile);
    return emit_chunk(out, "overview");
}

static void put_pool(tbp_encoder *encoder, const char *key, const tbp_pool *pool)
{
    tbp_put_string(encoder, key);
    tbp_put_pool(encoder, pool);
}

static void put_device(tbp_encoder *encoder, const tbp_gpu *device)
{
    tbp_put_string(encoder, "device");
    tbp_put_map(encoder, 1 + TBP_GPU_LIMIT_COUNT);
    tbp_put_string(encoder, "name");
    tbp_put_string(encoder, device->name);
    for (int limit = 0; limit < TBP_GPU_LIMIT_COUNT; limit++) {
        tbp_put_string(encoder, tbp_gpu_limit_key(limit));
        tbp_put_uint(encoder, device->limits[limit]);
    }
}

static bool write_about(writer *out)
{
    const tbp_profile *profile = out->profile;
    tbp_encoder *encoder = &out->encoder;
    tbp_put_map(encoder, 7 + (profile->source != NULL) + profile->has_device);
    tbp_put_string(encoder, "format");
    tbp_put_string(encoder, profile->format);
    tbp_put_string(encoder, "launches");
    tbp_put_uint(encoder, profile->launch_count);
    tbp_put_string(encoder, "checksum");
    tbp_put_uint(encoder, profile->checksum);
    tbp_put_string(encoder, "incomplete");
    tbp_put_bool(encoder, profile->incomplete);
    put_pool(encoder, "notes", &profile->notes);
    put_pool(encoder, "kernels", &profile->kernels);
    put_pool(encoder, "texts", &profile->texts);
    if (profile->source) {
        tbp_put_string(encoder, "source");
        tbp_put_string(encoder, profile->source);
    }

    if (profile->has_device)
        put_device(encoder, &profile->device);
    return emit_chunk(out, "about");
}

static void put_counts(tbp_encoder *encoder, const tbp_series *series, size_t first, size_t count)
{
    uint64_t values[TBP_CHUNK_LAUNCHES];
    for (size_t i = 0; i < count; i++)
        values[i] = tbp_series_at(series, first + i);
    tbp_put_column(encoder, values, count);
}

static void put_reals(tbp_encoder *encoder, const tbp_series *series, size_t first, size_t count)
{
    double values[TBP_CHUNK_LAUNCHES];
    for (size_t i = 0; i < count; i++)
        values[i] = tbp_series_real(series, first + i);
    tbp_put_reals(encoder, values, count);
}

static void put_metrics(tbp_encoder *encoder, const tbp_profile *profile, size_t first,
                        size_t count)
{
    tbp_put_string(encoder, "metrics");
    tbp_put_map(encoder, profile->metrics.count);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        tbp_put_string(encoder, profile->metric_names.strings.items[i]);
        put_reals(encoder, &profile->metrics.items[i], first, count);
    }
}

static bool write_launches(writer *out, size_t first, size_t count)
{
    const tbp_profile *profile = out->profile;
    tbp_encoder *encoder = &out->encoder;
    size_t columns = 0;
    bool any_blocks = false;
    for (int column = 0; column < TBP_COLUMN_COUNT; column++)
        columns += tbp_has_column(profile, column);
    for (size_t launch = first; launch < first + count; launch++)
        any_blocks |= tbp_has_blocks(profile, launch);
    tbp_put_array(encoder, 2);
    tbp_put_uint(encoder, count);
    tbp_put_map(encoder, columns + any_blocks + (profile->metrics.count > 0));

    for (int column = 0; column < TBP_COLUMN_COUNT; column++) {
        if (!tbp_has_column(profile, column))
            continue;
        tbp_put_string(encoder, tbp_column_key(column));
        put_counts(encoder, &profile->columns[column], first, count);
    }

    if (any_blocks) {
        tbp_put_string(encoder, "block_variation");
        put_reals(encoder, &profile->block_variation, first, count);
    }

    if (profile->metrics.count)
        put_metrics(encoder, profile, first, count);
    return emit_chunk(out, "launches");
}

static bool copy_block_chunks(writer *out, uint64_t *offsets, tbp_diag *diag)
{
    const tbp_profile *profile = out->profile;
    tbp_chunk chunk = {0};
    bool ok = true;
    for (size_t launch = 0; ok && launch < profile->launch_count; launch++) {
        offsets[launch] = tbp_has_blocks(profile, launch) ? out->offset : TBP_UNKNOWN;
        if (!tbp_has_blocks(profile, launch))
            continue;
        ok = tbp_chunk_read(&profile->store, tbp_series_at(&profile->block_chunks, launch), &chunk,
                            diag) == TBP_CHUNK_OK;
        if (ok)
            emit(out, &chunk.bytes);
    }
    free(chunk.bytes.items);
    return ok;
}

static bool write_index_and_end(writer *out, const uint64_t *offsets)
{
    uint64_t index_offset = out->offset;
    tbp_put_packed(&out->encoder, offsets, out->profile->launch_count);
    if (!emit_chunk(out, "index"))
        return false;
    tbp_put_uint64(&out->encoder, index_offset);
    return emit_chunk(out, "end");
}

bool tbp_profile_write(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_profile *profile = content;
    TBP_AUTOFREE tbp_bytes bytes = {0};
    writer out = {profile, file, 0, {.bytes = &bytes, .diag = diag}};
    TBP_AUTOFREE uint64_t *offsets = tbp_alloc(profile->launch_count, sizeof *offsets, diag);
    bool ok = offsets && write_header(&out) && write_overview(&out) && write_about(&out);
    for (size_t first = 0; ok && first < profile->launch_count; first += TBP_CHUNK_LAUNCHES)
        ok = write_launches(&out, first,
                            TBP_MIN((size_t)TBP_CHUNK_LAUNCHES, profile->launch_count - first));
    return ok && copy_block_chunks(&out, offsets, diag) && write_index_and_end(&out, offsets);
}

bool tbp_profile_save(const tbp_profile *profile, const char *path, tbp_diag *diag)
{
    return tbp_write_file(path, tbp_profile_write, profile, diag);
}
