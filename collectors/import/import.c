#include "collectors/import/import.h"

#include "collectors/import/import_cache.h"
#include "collectors/import/ledger.h"
#include "collectors/import/unread.h"
#include "core/io/path.h"
#include "core/profile/calls.h"
#include "core/profile/damage.h"
#include "core/profile/file.h"
#include "core/profile/join.h"
#include "core/profile/overview.h"

#include <string.h>

/* Half of the head must hold the longest header row. */
enum { HEAD_SIZE = 512 << 10, OUTPUT_MAX = 256 << 20 };

/* A source is worth caching if it is this large, or has taken this long. */
enum { HUGE_BYTES = 128 << 20, LARGE_BYTES = 4 << 20, SLOW_MILLISECONDS = 200 };
static const uint64_t CACHE_BYTES = UINT64_C(2) << 30;

/* The first that recognises a source reads it. */
static const tbp_importer *const importers[] = {
    &tbp_spool_importer,       &tbp_database_importer,  &tbp_vendor_report_importer,
    &tbp_tracer_list_importer, &tbp_accel_sim_importer, &tbp_rocprof_json_importer,
    &tbp_nsys_json_importer,   &tbp_nsys_text_importer, &tbp_profiler_csv_importer,
    &tbp_ncu_text_importer,    &tbp_kineto_importer,    &tbp_table_importer,
    &tbp_rank_folder_importer,
};

static const tbp_importer *find_importer(const tbp_source *source, bool after_output)
{
    for (size_t i = 0; i < TBP_COUNT_OF(importers); i++)
        if ((!after_output || importers[i]->may_follow_output) && importers[i]->detect(source))
            return importers[i];
    return NULL;
}

bool tbp_folder_is_source(const char *path)
{
    tbp_source source = {path, &(tbp_import_options){0}, NULL, "", 0};
    const tbp_importer *importer = find_importer(&source, false);
    return importer && importer != &tbp_rank_folder_importer;
}

bool tbp_refuse_summary(const char *path, tbp_dialect dialect, tbp_diag *diag)
{
    return tbp_fail(
        diag, "%s: this is only a summary by kernel, and each launch is needed; make that with: %s",
        path, tbp_export_advice(dialect));
}

static bool refuse(const tbp_source *source, bool is_empty, const char *unread, tbp_diag *diag)
{
    if (!source->stream)
        return tbp_fail(diag,
                        "%s: the folder holds no launches.csv, no Accel-Sim kernelslist and no "
                        "profile of a rank",
                        source->path);
    if (is_empty)
        return tbp_fail(diag, "%s: the file is empty", source->path);

    if (unread)
        return tbp_fail(diag, "%s: %s", source->path, unread);

    const char *complaint = strstr(source->head, "==ERROR==");
    if (complaint)
        return tbp_fail(diag, "%s: it holds no launches, since the profiler failed: %.*s",
                        source->path, (int)strcspn(complaint, "\r\n"), complaint);
    if (strstr(source->head, "== Profiling result:"))
        return tbp_fail(diag, "%s: nvprof's plain text cannot be read; list the launches with: %s",
                        source->path, tbp_export_advice(TBP_NVPROF));

    return tbp_fail(
        diag,
        "%s: not a profile; expected a .tbp file, an Accel-Sim trace, an export of Nsight, nvprof, "
        "PyTorch, JAX or rocprof, or a table of launches with a \"kernel\" column",
        source->path);
}

static bool read_head(tbp_source *source, char *head, tbp_diag *diag)
{
    tbp_span ahead;
    if (!tbp_stream_peek(source->stream, HEAD_SIZE, &ahead, diag))
        return false;
    source->head_size = TBP_MIN(ahead.size, (size_t)HEAD_SIZE);
    source->head = memcpy(head, ahead.data, source->head_size);
    head[source->head_size] = '\0';
    return true;
}

static bool starts_as(const char *path, bool (*test)(const tbp_source *source))
{
    tbp_diag ignored = {0};
    TBP_AUTOFREE char *head = tbp_alloc(HEAD_SIZE + 1, 1, &ignored);
    tbp_source source = {path, &(tbp_import_options){0}, tbp_stream_open_text(path, &ignored), "",
                         0};
    bool found = head && source.stream && read_head(&source, head, &ignored) && test(&source);
    tbp_stream_close(source.stream);
    return found;
}

static bool is_source(const tbp_source *source)
{
    return find_importer(source, false) != NULL;
}

bool tbp_file_is_source(const char *path)
{
    return starts_as(path, is_source);
}

/* The other importers take too much for that: any JSON, any table with kernels, a lone trace. */
static bool is_profile(const tbp_source *source)
{
    const tbp_importer *importer = find_importer(source, false);
    if (importer == &tbp_kineto_importer)
        return strstr(source->head, "\"traceEvents\"") ||
               strstr(source->head, "\"deviceProperties\"");
    return (importer && importer != &tbp_table_importer && importer != &tbp_accel_sim_importer &&
            importer != &tbp_tracer_list_importer && importer != &tbp_spool_importer) ||
           tbp_is_profile_file((tbp_span){(char *)source->head, source->head_size});
}

bool tbp_file_is_profile(const char *path)
{
    return starts_as(path, is_profile);
}

/* Passes over lines until half of the head is used up. */
static bool skip_output(tbp_stream *stream, tbp_builder *builder, size_t *skipped, tbp_diag *diag)
{
    tbp_span line = {0};
    for (size_t until = *skipped + HEAD_SIZE / 2; *skipped < until; *skipped += line.size + 1) {
        tbp_read read = tbp_stream_line(stream, &line, diag);
        if (read != TBP_READ_OK)
            return read == TBP_READ_END;
        if (!tbp_note_profiler_message(line.data, builder, diag))
            return false;
    }
    return tbp_stream_progress(stream, diag);
}

static bool recognise_file(tbp_source *source, char *head, tbp_builder *builder,
                           const tbp_importer **found, tbp_diag *diag)
{
    bool is_text;
    if (!tbp_stream_unmark(source->stream, &is_text, diag))
        return false;
    if ((is_text && !tbp_stream_as_text(source->stream, diag)) || !read_head(source, head, diag))
        return false;

    bool is_empty = !source->head_size;
    const char *unread = NULL;
    for (size_t skipped = 0; !(*found = find_importer(source, skipped > 0));) {
        bool more_text_follows = strlen(head) == HEAD_SIZE;
        unread = unread ? unread : tbp_unread_format(source);
        if (!more_text_follows || skipped > OUTPUT_MAX)
            return refuse(source, is_empty, unread, diag);
        if (!skip_output(source->stream, builder, &skipped, diag) || !read_head(source, head, diag))
            return false;
    }
    return true;
}

/* The caller frees *head. */
static const tbp_importer *recognise(tbp_source *source, char **head, tbp_builder *builder,
                                     tbp_diag *diag)
{
    const tbp_importer *importer = source->stream ? NULL : find_importer(source, false);
    bool ok = (*head = tbp_alloc(HEAD_SIZE + 1, 1, diag)) &&
              (source->stream ? recognise_file(source, *head, builder, &importer, diag)
                              : importer || refuse(source, false, NULL, diag));
    return ok ? importer : NULL;
}

static bool read_source(const tbp_source *source, const tbp_importer *importer,
                        tbp_builder *builder, tbp_diag *diag)
{
    return tbp_builder_set_format(builder, importer->name, diag) &&
           importer->read(source, builder, diag) &&
           (tbp_builder_launch_count(builder) ||
            tbp_fail(diag, "%s: it holds no launches; did the program run a kernel?",
                     source->path));
}

bool tbp_import_into(const char *path, const tbp_import_options *options, tbp_builder *builder,
                     tbp_diag *diag)
{
    tbp_source source = {path, options, tbp_stream_open(path, diag), "", 0};
    TBP_AUTOFREE char *head = NULL;
    const tbp_importer *importer = source.stream ? recognise(&source, &head, builder, diag) : NULL;
    bool ok = importer && read_source(&source, importer, builder, diag);
    tbp_stream_close(source.stream);
    return ok;
}

/* Another build of this program may read the same files differently, so it is part of the key. */
static bool identify(const tbp_source *source, const tbp_importer *importer, tbp_identity *files,
                     tbp_cache_key *key)
{
    tbp_identity place = {0}, program = {0};
    bool is_stored = !source->stream || tbp_stream_is_file(source->stream);
    TBP_AUTOFREE char *real =
        source->options->cache_folder && is_stored ? realpath(source->path, NULL) : NULL;
    if (!real)
        return false;

    tbp_identity_add_text(&place, real);
    tbp_identity_add(&place, &source->options->partial, sizeof(bool));
    *files = (tbp_identity){0};
    bool ok = (importer->identify ? importer->identify(source, files)
                                  : tbp_identity_add_path(files, source->path)) &&
              tbp_identity_add_file(&program, "/proc/self", "exe") && program.bytes;
    tbp_identity_add(&program, &files->hash, sizeof files->hash);
    *key = (tbp_cache_key){source->options->cache_folder, place.hash, program.hash};
    return ok;
}

static int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* A rank's file has had its own, and a recording says itself what it has lost. */
static bool review(tbp_profile *profile, const tbp_importer *importer, tbp_diag *diag)
{
    return importer == &tbp_rank_folder_importer || importer == &tbp_spool_importer ||
           tbp_review_times(profile, diag);
}

/* Frees the builder. */
static tbp_profile *build(const tbp_source *source, const tbp_importer *importer,
                          tbp_builder *builder, tbp_diag *diag)
{
    tbp_identity files = {0};
    tbp_cache_key key, key_after;
    bool may_cache = identify(source, importer, &files, &key);
    tbp_profile *profile = may_cache ? tbp_cached_import(&key) : NULL;
    may_cache = may_cache && !profile && tbp_identity_settle(&files);
    if (profile)
        profile->old_notes = 0; /* the user has named the source, and knows of no cache */

    int64_t start = milliseconds_now();
    bool is_refused = source->options->only_if_quick && files.bytes >= HUGE_BYTES;
    if (is_refused && !profile)
        tbp_set_error(diag, "%s: it is large, and not imported yet", source->path);
    if (profile || is_refused || !read_source(source, importer, builder, diag)) {
        tbp_builder_free(builder);
        return profile;
    }

    profile = tbp_builder_finish(builder);
    if (!review(profile, importer, diag)) {
        tbp_profile_free(profile);
        return NULL;
    }
    if (may_cache &&
        (files.bytes >= LARGE_BYTES || milliseconds_now() - start >= SLOW_MILLISECONDS) &&
        identify(source, importer, &files, &key_after) && key_after.identity == key.identity)
        tbp_cache_import(&key, profile, CACHE_BYTES);
    return profile;
}

static tbp_profile *load(tbp_source source, tbp_diag *diag)
{
    tbp_span head = {0};
    if (source.stream && !tbp_stream_peek(source.stream, HEAD_SIZE, &head, diag))
        return NULL;
    if (tbp_is_profile_file(head))
        return tbp_profile_read(source.stream, diag);

    tbp_builder *builder = tbp_builder_new("", diag);
    TBP_AUTOFREE char *text = NULL;
    const tbp_importer *importer = builder ? recognise(&source, &text, builder, diag) : NULL;
    tbp_profile *profile = importer ? build(&source, importer, builder, diag) : NULL;
    if (!importer)
        tbp_builder_free(builder);
    return profile;
}

tbp_profile *tbp_import_quietly(const char *path, const tbp_import_options *options, tbp_diag *diag)
{
    bool is_folder = tbp_path_is_folder(path);
    tbp_source source = {path, options, is_folder ? NULL : tbp_stream_open(path, diag), "", 0};
    tbp_profile *profile = is_folder || source.stream ? load(source, diag) : NULL;
    tbp_stream_close(source.stream);
    if (profile && !(tbp_number_calls(profile, diag) && tbp_assume_durations(profile, diag))) {
        tbp_profile_free(profile);
        return NULL;
    }
    return profile;
}

static tbp_profile *import_one(const char *path, const tbp_import_options *options, tbp_diag *diag)
{
    tbp_profile *profile = tbp_import_quietly(path, options, diag);
    if (!profile || options->notes == TBP_NO_NOTES)
        return profile;

    bool gives_all = options->notes == TBP_ALL_NOTES || profile->incomplete;
    for (size_t i = gives_all ? 0 : profile->old_notes; i < profile->notes.strings.count; i++)
        tbp_warn(diag, "%s: %s", path, profile->notes.strings.items[i]);
    return profile;
}

tbp_profile *tbp_import(const char *path, const tbp_import_options *options, tbp_diag *diag)
{
    tbp_profile *counted = import_one(path, options, diag);
    if (!counted || !options->timing)
        return counted;

    TBP_AUTOPTR(tbp_profile) timed = import_one(options->timing, options, diag);
    tbp_profile *joined = timed ? tbp_profile_join(counted, timed, diag) : NULL;
    if (timed && !joined)
        tbp_set_error(diag, "cannot join %s and %s: %s", path, options->timing, diag->error);
    tbp_profile_free(counted);
    return joined;
}
