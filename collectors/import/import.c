#include "collectors/import/import.h"

#include "core/base/path.h"
#include "core/profile/file.h"

#include <string.h>

enum { HEAD_SIZE = 64 << 10 };

/* The first that recognises a source reads it. */
static const tbp_importer *const importers[] = {
    &tbp_accel_sim_importer,
    &tbp_spool_importer,
    &tbp_table_importer,
};

static tbp_profile *build(const tbp_importer *importer, const tbp_source *source, tbp_diag *diag)
{
    tbp_builder *builder = tbp_builder_new(importer->name, diag);
    if (builder && importer->read(source, builder, diag) &&
        (tbp_builder_launch_count(builder) ||
         tbp_fail(diag, "%s: it holds no launches; did the program run a kernel?", source->path)))
        return tbp_builder_finish(builder);
    tbp_builder_free(builder);
    return NULL;
}

static const tbp_importer *find_importer(const tbp_source *source)
{
    for (size_t i = 0; i < TBP_COUNT_OF(importers); i++)
        if (importers[i]->detect(source))
            return importers[i];
    return NULL;
}

bool tbp_folder_is_source(const char *path)
{
    return find_importer(&(tbp_source){path, &(tbp_import_options){0}, NULL, "", 0}) != NULL;
}

static tbp_profile *import_source(const tbp_source *source, tbp_diag *diag)
{
    const tbp_importer *importer = find_importer(source);
    if (importer)
        return build(importer, source, diag);
    if (!source->stream)
        tbp_set_error(diag,
                      "%s: the folder holds neither launches.csv nor an Accel-Sim kernelslist",
                      source->path);
    else if (!source->head_size)
        tbp_set_error(diag, "%s: the file is empty", source->path);
    else
        tbp_set_error(diag,
                      "%s: not a profile; expected a .tbp file, an Accel-Sim trace or its list, or "
                      "a table of launches with a \"kernel\" column",
                      source->path);
    return NULL;
}

static tbp_profile *import_file(tbp_source source, tbp_diag *diag)
{
    tbp_span ahead;
    if (!tbp_stream_peek(source.stream, HEAD_SIZE, &ahead, diag))
        return NULL;
    if (tbp_is_profile_file(ahead))
        return tbp_profile_read(source.stream, diag);
    source.head_size = TBP_MIN(ahead.size, (size_t)HEAD_SIZE);
    char *head = tbp_alloc(source.head_size + 1, 1, diag);
    if (!head)
        return NULL;
    source.head = memcpy(head, ahead.data, source.head_size);
    tbp_profile *profile = import_source(&source, diag);
    free(head);
    return profile;
}

tbp_profile *tbp_import(const char *path, const tbp_import_options *options, tbp_diag *diag)
{
    tbp_source source = {.path = path, .options = options, .head = ""};
    tbp_profile *profile;
    if (tbp_path_is_folder(path)) {
        profile = import_source(&source, diag);
    } else {
        source.stream = tbp_stream_open(path, diag);
        profile = source.stream ? import_file(source, diag) : NULL;
        tbp_stream_close(source.stream);
    }
    for (size_t i = 0; profile && i < profile->notes.strings.count; i++)
        tbp_warn(diag, "%s: %s", path, profile->notes.strings.items[i]);
    return profile;
}
