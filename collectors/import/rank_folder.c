/* A folder with a profile for each rank of a distributed run, as one profile: rank after rank. */
#include "collectors/import/import.h"

#include "core/io/inputs.h"
#include "core/io/path.h"
#include "core/profile/calls.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    char *path;
    tbp_profile *profile;
    uint64_t rank;
} rank_file;

typedef TBP_VECTOR(rank_file) rank_files;

static bool is_profile(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && tbp_file_is_profile(path);
}

/* Plans, logs and the like may lie among them. */
static bool find_files(const char *folder, rank_files *files, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) paths = {0};
    if (!tbp_list_folder(folder, "*", &paths, diag))
        return false;

    for (size_t i = 0; i < paths.count; i++) {
        if (!is_profile(paths.items[i]))
            continue;
        if (!tbp_mark_input(paths.items[i], diag) ||
            !TBP_PUSH(files, ((rank_file){paths.items[i], NULL, TBP_UNKNOWN}), diag))
            return false;
        paths.items[i] = NULL;
    }
    return true;
}

static void rank_files_free(rank_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].path);
        tbp_profile_free(files->items[i].profile);
    }
    free(files->items);
}

/* As in trace_rank3.json or app.rank-3.tbp. */
static uint64_t rank_in_name(const char *path)
{
    const char *word = strcasestr(tbp_path_name(path), "rank");
    if (!word)
        return TBP_UNKNOWN;

    const char *digits = word + strlen("rank");
    digits += *digits && strchr("-_.", *digits);
    return isdigit((unsigned char)*digits) ? strtoull(digits, NULL, 10) & TBP_COUNT_MAX
                                           : TBP_UNKNOWN;
}

static bool load(rank_file *file, const tbp_import_options *options, tbp_diag *diag)
{
    tbp_import_options uncached = {.partial = options->partial};
    tbp_profile *profile = file->profile = tbp_import_quietly(file->path, &uncached, diag);
    if (!profile)
        return false;

    for (size_t launch = 1; launch < profile->launch_count; launch++)
        if (tbp_value(profile, launch, TBP_RANK) != tbp_value(profile, 0, TBP_RANK))
            return tbp_fail(diag,
                            "%s: it holds several ranks itself; name this file, not its folder",
                            file->path);
    file->rank = tbp_known_or(tbp_value(profile, 0, TBP_RANK), rank_in_name(file->path));
    return true;
}

static int compare_ranks(const void *left, const void *right)
{
    const rank_file *a = left, *b = right;
    return a->rank != b->rank ? TBP_COMPARE(a->rank, b->rank) : strverscmp(a->path, b->path);
}

/* Files of several runs, or of several windows of one, must not be added up as ranks. */
static bool check_ranks(const rank_files *files, const char *folder, tbp_diag *diag)
{
    for (size_t i = 1; i < files->count; i++) {
        const rank_file *file = &files->items[i], *before = file - 1;
        const char *name = tbp_path_name(file->path), *other = tbp_path_name(before->path);
        if (!tbp_known(file->rank))
            return tbp_fail(diag,
                            "%s: it holds several profiles, and %s does not say which rank it is; "
                            "name one file, or put rank0, rank1 and so on in their names",
                            folder, name);
        if (file->rank == before->rank)
            return tbp_fail(diag, "%s: %s and %s are both of rank %" PRIu64 "; name one file",
                            folder, other, name, file->rank);
        if (strcmp(file->profile->format, before->profile->format) != 0)
            return tbp_fail(diag, "%s: %s and %s are from different tools; name one file", folder,
                            other, name);
    }
    return true;
}

static bool add_launch(const rank_file *file, size_t index, uint64_t origin_ns,
                       tbp_builder *builder, tbp_diag *diag)
{
    const tbp_profile *profile = file->profile;
    tbp_launch launch = tbp_launch_in(profile, index);
    launch.values[TBP_RANK] = file->rank;
    launch.values[TBP_CALL] = tbp_call_of(profile, index);
    launch.values[TBP_START_NS] =
        tbp_add(launch.values[TBP_START_NS], profile->origin_ns - origin_ns);

    tbp_blocks blocks = {0};
    bool has_blocks = tbp_has_blocks(profile, index);
    if (has_blocks && !tbp_load_blocks(profile, index, &blocks, diag))
        return false;

    bool ok = tbp_builder_add(builder, &launch, has_blocks ? &blocks : NULL, diag) &&
              tbp_builder_copy_metrics(builder, profile, index, diag);
    tbp_blocks_free(&blocks);
    return ok || tbp_fail(diag, "%s: launch %zu: %s", file->path, index, diag->error);
}

static bool add_ranks(const rank_files *files, tbp_builder *builder, tbp_diag *diag)
{
    uint64_t origin_ns = UINT64_MAX;
    for (const rank_file *file = files->items; file < TBP_END(files); file++)
        origin_ns = TBP_MIN(origin_ns, file->profile->origin_ns);

    for (const rank_file *file = files->items; file < TBP_END(files); file++) {
        if (!tbp_builder_set_format(builder, file->profile->format, diag) ||
            !tbp_builder_copy_facts(builder, file->profile, diag))
            return false;
        for (size_t launch = 0; launch < file->profile->launch_count; launch++)
            if (!add_launch(file, launch, origin_ns, builder, diag))
                return false;
    }
    return true;
}

static bool read_folder(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    TBP_AUTO(rank_files) files = {0};
    if (!find_files(source->path, &files, diag))
        return false;

    for (size_t i = 0; i < files.count; i++) {
        if (!load(&files.items[i], source->options, diag))
            return false;
        /* A folder of unrelated profiles is refused before all of them are read. */
        if (i == 1 && !check_ranks(&(rank_files){files.items, 2, 2}, source->path, diag))
            return false;
    }

    tbp_sort(files.items, files.count, sizeof *files.items, compare_ranks);
    return check_ranks(&files, source->path, diag) && add_ranks(&files, builder, diag);
}

static bool detect(const tbp_source *source)
{
    TBP_AUTO(rank_files) files = {0};
    return !source->stream && find_files(source->path, &files, &(tbp_diag){0}) && files.count;
}

const tbp_importer tbp_rank_folder_importer = {"ranks", detect, read_folder,
                                               .may_follow_output = false};
