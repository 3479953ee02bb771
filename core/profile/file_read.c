#include "core/profile/file.h"

#include "core/profile/chunk.h"
#include "core/profile/overview_chunk.h"
#include "core/profile/packing.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <lzma.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEADER_MAX = 64, IN_MEMORY_MAX = 1 << 30 };

typedef struct {
    tbp_profile *profile;
    tbp_store *store;
    tbp_diag *diag;
    tbp_chunk chunk;
    uint64_t declared_launches;
} reader;

bool tbp_is_profile_file(tbp_span head)
{
    static const char self_described[] = "\xd9\xd9\xf7";
    return head.size >= strlen(self_described) &&
           memcmp(head.data, self_described, strlen(self_described)) == 0;
}

static bool damaged(reader *in, const char *cause)
{
    return tbp_chunk_damaged(in->store, in->chunk.offset, cause, in->diag);
}

static bool past_limit(const reader *in)
{
    return tbp_fail(in->diag, "%s: %s", in->store->name, in->diag->error);
}

static bool is_kind(const reader *in, const char *kind)
{
    return strcmp(in->chunk.kind, kind) == 0;
}

static bool open_store(tbp_store *store, tbp_stream *stream, tbp_diag *diag)
{
    store->name = tbp_format(diag, "%s", tbp_stream_name(stream));
    if (!store->name)
        return false;
    if (!tbp_stream_is_plain_file(stream))
        return tbp_stream_read_all(stream, IN_MEMORY_MAX, &store->memory, diag);
    struct stat status;
    store->fd = open(store->name, O_RDONLY | O_CLOEXEC);
    if (store->fd < 0 || fstat(store->fd, &status) != 0)
        return tbp_fail(diag, "%s: cannot open it: %s", store->name, strerror(errno));
    store->file_size = (uint64_t)status.st_size;
    return true;
}

static bool cut_before_launches(const reader *in)
{
    return tbp_fail(in->diag, "%s: cut off at byte %" PRIu64 ", before any launch; copy it again",
                    in->store->name, tbp_store_size(in->store));
}

static bool read_header(reader *in, uint64_t *end)
{
    tbp_bytes *bytes = &in->chunk.bytes;
    if (!tbp_store_read(in->store, 0, HEADER_MAX, bytes, in->diag))
        return false;
    tbp_decoder header = {.data = bytes->items, .size = bytes->count};
    char format[TBP_KEY_MAX];
    bool framed = tbp_get_tag(&header) == TBP_SELF_DESCRIBED_CBOR && tbp_get_array(&header) == 2;
    tbp_get_short_string(&header, format, sizeof format);
    uint64_t version = tbp_get_uint(&header);
    if (header.ran_out && bytes->count < HEADER_MAX)
        return cut_before_launches(in);
    if (!framed || strcmp(format, TBP_PROFILE_FORMAT) != 0 || !version)
        return damaged(in, "this is CBOR, but not a profile's header");
    if (version > TBP_PROFILE_VERSION)
        return tbp_fail(in->diag,
                        "%s: its format version %" PRIu64
                        " is newer than this program's %d; upgrade tbpoint",
                        in->store->name, version, TBP_PROFILE_VERSION);
    *end = bytes->count - header.size;
    return true;
}

static void get_device(tbp_decoder *body, tbp_gpu *device)
{
    char key[TBP_KEY_MAX];
    *device = tbp_gpu_named("");
    for (size_t left = tbp_get_map(body); tbp_next_key(body, &left, key);) {
        int limit = tbp_gpu_find_limit(key);
        if (limit >= 0)
            device->limits[limit] = tbp_get_uint(body);
        else if (strcmp(key, "name") == 0)
            tbp_get_short_string(body, device->name, sizeof device->name);
        else
            tbp_skip_item(body);
    }
}

static bool read_about(reader *in)
{
    tbp_profile *profile = in->profile;
    tbp_decoder *body = &in->chunk.body;
    char key[TBP_KEY_MAX];
    for (size_t left = tbp_get_map(body); tbp_next_key(body, &left, key);) {
        if (strcmp(key, "format") == 0 && !profile->format) {
            profile->format = tbp_get_string(body, in->diag);
        } else if (strcmp(key, "source") == 0 && !profile->source) {
            profile->source = tbp_get_string(body, in->diag);
        } else if (strcmp(key, "launches") == 0) {
            in->declared_launches = tbp_get_uint(body);
        } else if (strcmp(key, "checksum") == 0) {
            profile->checksum = tbp_get_uint(body);
        } else if (strcmp(key, "incomplete") == 0) {
            profile->incomplete = tbp_get_bool(body);
        } else if (strcmp(key, "notes") == 0) {
            tbp_get_pool(body, &profile->notes, in->diag);
            profile->old_notes = profile->notes.strings.count;
        } else if (strcmp(key, "kernels") == 0) {
            tbp_get_pool(body, &profile->kernels, in->diag);
        } else if (strcmp(key, "texts") == 0) {
            tbp_get_pool(body, &profile->texts, in->diag);
        } else if (strcmp(key, "device") == 0) {
            profile->has_device = true;
            get_device(body, &profile->device);
        } else {
            tbp_skip_item(body);
        }
    }
    if (body->failed || !profile->format)
        return damaged(in, "its description is malformed");
    if (!tbp_check_size(in->declared_launches, 0, in->diag))
        return past_limit(in);
    return !profile->has_device || tbp_gpu_check(&profile->device, in->store->name, in->diag);
}

static int find_column(const char *key)
{
    for (int column = 0; column < TBP_COLUMN_COUNT; column++)
        if (strcmp(key, tbp_column_key(column)) == 0)
            return column;
    return -1;
}

static bool launch_is_sound(const tbp_profile *profile, size_t launch)
{
    for (tbp_column column = TBP_FILE; column < TBP_COLUMN_COUNT; column++) {
        uint64_t text = tbp_value(profile, launch, column);
        if (tbp_known(text) && text >= profile->texts.strings.count)
            return false;
    }
    double variation = tbp_block_variation(profile, launch);
    return tbp_value(profile, launch, TBP_KERNEL) < profile->kernels.strings.count &&
           (isnan(variation) || (variation >= 0 && variation <= TBP_BLOCKS_MAX));
}

static bool keep_counts(reader *in, tbp_series *series, size_t first, const uint64_t *values,
                        size_t count)
{
    for (size_t i = 0; !in->chunk.body.failed && i < count; i++)
        if (!tbp_series_set(series, first + i, values[i], in->diag))
            return false;
    return true;
}

static bool read_counts(reader *in, tbp_series *series, size_t first, size_t count)
{
    uint64_t values[TBP_CHUNK_LAUNCHES];
    tbp_get_column(&in->chunk.body, values, count);
    return keep_counts(in, series, first, values, count);
}

static bool read_reals(reader *in, tbp_series *series, size_t first, size_t count)
{
    double values[TBP_CHUNK_LAUNCHES];
    tbp_get_reals(&in->chunk.body, values, count);
    for (size_t i = 0; !in->chunk.body.failed && i < count; i++)
        if (!tbp_series_set_real(series, first + i, values[i], in->diag))
            return false;
    return true;
}

static bool read_metrics(reader *in, size_t first, size_t count)
{
    tbp_decoder *body = &in->chunk.body;
    for (size_t left = tbp_get_map(body); left && !body->failed; left--) {
        char name[TBP_METRIC_NAME_MAX];
        tbp_get_short_string(body, name, sizeof name);
        tbp_series *values = tbp_profile_need_metric(in->profile, name, in->diag);
        if (!values || !tbp_check_size(in->declared_launches, in->profile->metrics.count, in->diag))
            return past_limit(in);
        if (!read_reals(in, values, first, count))
            return false;
    }
    return true;
}

static bool read_column(reader *in, const char *key, size_t first, size_t count)
{
    int column = find_column(key);
    if (column >= 0)
        return read_counts(in, &in->profile->columns[column], first, count);
    if (strcmp(key, "block_variation") == 0)
        return read_reals(in, &in->profile->block_variation, first, count);
    if (strcmp(key, "metrics") == 0)
        return read_metrics(in, first, count);
    tbp_skip_item(&in->chunk.body);
    return true;
}

static bool read_launches(reader *in)
{
    tbp_profile *profile = in->profile;
    tbp_decoder *body = &in->chunk.body;
    size_t first = profile->launch_count;
    uint64_t count = tbp_get_array(body) == 2 ? tbp_get_uint(body) : 0;
    if (!count || count > TBP_CHUNK_LAUNCHES || first + count > in->declared_launches)
        return damaged(in, "a chunk has an impossible number of launches");

    profile->launch_count += count;
    char key[TBP_KEY_MAX];
    for (size_t left = tbp_get_map(body); tbp_next_key(body, &left, key);)
        if (!read_column(in, key, first, count))
            return false;
    for (size_t launch = first; !body->failed && launch < first + count; launch++)
        body->failed = !launch_is_sound(profile, launch);
    return !body->failed || damaged(in, "a launch column is malformed");
}

/* Without an index, block chunks are found by walking over them. */
static bool locate_blocks(reader *in)
{
    tbp_get_array(&in->chunk.body);
    uint64_t launch = tbp_get_uint(&in->chunk.body);
    if (in->chunk.body.failed || launch >= in->profile->launch_count)
        return damaged(in, "there are blocks of no launch");
    return tbp_series_set(&in->profile->block_chunks, launch, in->chunk.offset, in->diag);
}

/* Unknown if the file does not close with an end chunk. */
static uint64_t find_index(reader *in)
{
    uint64_t size = tbp_store_size(in->store);
    bool closed = size > TBP_END_CHUNK_SIZE &&
                  tbp_chunk_read(in->store, size - TBP_END_CHUNK_SIZE, &in->chunk, in->diag) ==
                      TBP_CHUNK_OK &&
                  is_kind(in, "end");
    return closed ? tbp_get_uint(&in->chunk.body) : TBP_UNKNOWN;
}

static bool read_index(reader *in, uint64_t offset)
{
    size_t count = in->profile->launch_count;
    TBP_AUTOFREE uint64_t *offsets = tbp_alloc(count, sizeof *offsets, in->diag);
    if (!offsets || tbp_chunk_read(in->store, offset, &in->chunk, in->diag) != TBP_CHUNK_OK)
        return false;

    tbp_get_packed(&in->chunk.body, offsets, count, in->diag);
    if (!is_kind(in, "index") || in->chunk.body.failed)
        return damaged(in, "there is no index");
    return keep_counts(in, &in->profile->block_chunks, 0, offsets, count);
}

static bool accept_cut(reader *in)
{
    tbp_profile *profile = in->profile;
    if (!profile->launch_count)
        return cut_before_launches(in);
    size_t lost_blocks = 0, number;
    for (size_t launch = 0; launch < profile->launch_count; launch++)
        lost_blocks +=
            !isnan(tbp_block_variation(profile, launch)) && !tbp_has_blocks(profile, launch);
    if (profile->launch_count < in->declared_launches)
        profile->incomplete = true;

    char note[TBP_MESSAGE_MAX];
    snprintf(note, sizeof note,
             "the file is cut off at byte %" PRIu64 ": %zu of %" PRIu64
             " launches were read, and %zu of them lost their block counts; copy it again",
             tbp_store_size(in->store), profile->launch_count, in->declared_launches, lost_blocks);
    /* What is left is another profile, which the whole one's plans must not match. */
    if (lost_blocks || profile->launch_count < in->declared_launches)
        profile->checksum = lzma_crc64((const uint8_t *)note, strlen(note), profile->checksum);
    return tbp_pool_add(&profile->notes, note, &number, in->diag);
}

/* Kinds of chunk that a later release may add are passed over. */
static bool take_chunk(reader *in)
{
    if (!in->profile->format && !is_kind(in, "overview"))
        return is_kind(in, "about") ? read_about(in) : damaged(in, "its description is missing");
    if (is_kind(in, "launches"))
        return read_launches(in);
    if (is_kind(in, "blocks"))
        return locate_blocks(in);
    return !is_kind(in, "end") || damaged(in, "the end comes too early");
}

static bool read_chunks(reader *in, uint64_t offset)
{
    uint64_t index = find_index(in);
    for (;; offset = in->chunk.end) {
        size_t launches = in->profile->launch_count;
        if (tbp_known(index) && launches && launches == in->declared_launches)
            return read_index(in, index);
        tbp_chunk_status status = tbp_chunk_read(in->store, offset, &in->chunk, in->diag);
        if (status == TBP_CHUNK_CUT && !tbp_known(index))
            return accept_cut(in);
        if (status != TBP_CHUNK_OK || !take_chunk(in) ||
            !tbp_progress(in->diag, in->store->name, launches, in->declared_launches))
            return false;
    }
}

/* What the builder guarantees, and the rest of the library relies on. */
static bool check_totals(reader *in)
{
    const tbp_profile *profile = in->profile;
    for (int column = 0; column <= TBP_LAST_SUMMED; column++) {
        uint64_t total = 0;
        for (size_t launch = 0; launch < profile->launch_count; launch++) {
            bool needed = column < TBP_BLOCK_FIRST_OPTIONAL && tbp_has_blocks(profile, launch);
            uint64_t value = tbp_value(profile, launch, column);
            total = tbp_add(total, needed ? value : tbp_known_or(value, 0));
            if (needed && isnan(tbp_block_variation(profile, launch)))
                total = TBP_UNKNOWN;
        }
        if (!tbp_known(total))
            return damaged(in, "the launches' totals are missing or overflow");
    }
    return true;
}

tbp_profile *tbp_profile_read(tbp_stream *stream, tbp_diag *diag)
{
    tbp_profile *profile = tbp_profile_new(diag);
    if (!profile)
        return NULL;
    reader in = {.profile = profile, .store = &profile->store, .diag = diag};
    uint64_t offset = 0;
    bool ok = open_store(in.store, stream, diag) && read_header(&in, &offset) &&
              read_chunks(&in, offset) && check_totals(&in);
    free(in.chunk.bytes.items);
    if (ok) {
        tbp_profile_pack(profile);
        return profile;
    }
    tbp_profile_free(profile);
    return NULL;
}

tbp_profile *tbp_profile_glimpse(const char *path, tbp_kernel_summaries *kernels)
{
    tbp_diag ignored = {0};
    struct stat status;
    *kernels = (tbp_kernel_summaries){0};
    /* Opening a pipe would take bytes from the reading that follows. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    tbp_store store = {.fd = open(path, O_RDONLY | O_CLOEXEC),
                       .file_size = (uint64_t)status.st_size};
    store.name = tbp_format(&ignored, "%s", path);
    reader in = {.profile = tbp_profile_new(&ignored), .store = &store, .diag = &ignored};
    uint64_t offset = 0;
    bool ok = store.fd >= 0 && store.name && in.profile && read_header(&in, &offset) &&
              tbp_chunk_read(&store, offset, &in.chunk, &ignored) == TBP_CHUNK_OK &&
              is_kind(&in, "overview");
    if (ok)
        tbp_get_overview(&in.chunk.body, in.profile, kernels, &ignored);
    if (store.fd >= 0)
        close(store.fd);
    free(store.name);
    free(in.chunk.bytes.items);
    if (ok && !in.chunk.body.failed && kernels->count)
        return in.profile;
    tbp_kernel_summaries_free(kernels);
    tbp_profile_free(in.profile);
    return NULL;
}
