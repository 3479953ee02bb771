#include "collectors/import/table.h"

#include "collectors/import/block_table.h"
#include "collectors/import/import.h"
#include "collectors/import/summary_rows.h"
#include "core/io/path.h"

#include <inttypes.h>

enum { PROGRESS_LAUNCHES = 1 << 14 };

typedef struct {
    const char *launches_name;
    tbp_table_rows launches;
    tbp_block_table blocks;
} table;

static void table_free(table *in)
{
    tbp_table_rows_free(&in->launches);
    tbp_block_table_free(&in->blocks);
}

static int compare_ids(const void *rows, size_t a, size_t b)
{
    return TBP_COMPARE_MEMBERS((const tbp_table_row_list *)rows, a, b, values[TBP_SOURCE_ID]);
}

static bool add_launch(const table *in, const tbp_table_row *row, const tbp_blocks *blocks,
                       tbp_builder *builder, tbp_diag *diag)
{
    const tbp_table_rows *all = &in->launches;
    tbp_launch launch = tbp_launch_of(all->texts.strings.items[row->values[TBP_KERNEL]]);
    memcpy(launch.values, row->values, sizeof launch.values);
    if (tbp_known(row->values[TBP_OPERATOR]))
        launch.operation = all->texts.strings.items[row->values[TBP_OPERATOR]];

    bool ok = tbp_builder_add(builder, &launch, blocks, diag);
    for (size_t i = 0; ok && i < all->extras.count; i++)
        ok = tbp_builder_set_metric(builder, all->extra_names.strings.items[i],
                                    tbp_series_real(&all->extras.items[i], row->place), diag);
    return ok || tbp_fail(diag, "%s:%" PRIu64 ": launch %" PRIu64 ": %s", in->launches_name,
                          row->line, row->values[TBP_SOURCE_ID], diag->error);
}

static bool check_id(const table *in, size_t index, tbp_diag *diag)
{
    const tbp_table_row_list *rows = &in->launches.rows;
    uint64_t id = TBP_MEMBER(rows, index, values[TBP_SOURCE_ID]),
             line = TBP_MEMBER(rows, index, line);
    if (!tbp_known(id))
        return tbp_fail(diag,
                        "%s:%" PRIu64 ": the launch has no number; give it one, or remove the row",
                        in->launches_name, line);
    return !index || compare_ids(rows, index - 1, index) ||
           tbp_fail(diag,
                    "%s:%" PRIu64 ": launch %" PRIu64 " is in line %" PRIu64
                    " too; give each launch a number of its own",
                    in->launches_name, line, id, TBP_MEMBER(rows, index - 1, line));
}

static bool add_launches(table *in, tbp_builder *builder, tbp_diag *diag)
{
    const tbp_table_row_list *rows = &in->launches.rows;
    size_t without_blocks = 0;
    for (size_t i = 0; i < rows->count; i++) {
        tbp_table_row row = TBP_RECORD(rows, i);
        if (!in->launches.has_ids)
            row.values[TBP_SOURCE_ID] = i;
        else if (!check_id(in, i, diag))
            return false;

        TBP_AUTO(tbp_blocks) counts = {0};
        if (!tbp_block_table_take(&in->blocks, row.values[TBP_SOURCE_ID], &counts, diag) ||
            !add_launch(in, &row, counts.count ? &counts : NULL, builder, diag) ||
            (i % PROGRESS_LAUNCHES == 0 && !tbp_progress(diag, "packing", i, rows->count)))
            return false;
        without_blocks += !counts.count;
    }
    if (!tbp_block_table_check_used(&in->blocks, in->launches_name, diag))
        return false;

    return !in->blocks.name || !without_blocks ||
           tbp_builder_note(builder, diag, "%zu of %zu launches have no rows in the block table",
                            without_blocks, rows->count);
}

bool tbp_table_read(tbp_stream *launches, tbp_stream *blocks, tbp_builder *builder, tbp_diag *diag)
{
    TBP_AUTO(table) in = {.launches_name = tbp_stream_name(launches)};
    return tbp_table_rows_read(&in.launches, launches, builder, diag) &&
           tbp_drop_summary_rows(&in.launches, builder, diag) &&
           (!blocks || tbp_block_table_read(&in.blocks, blocks, diag)) &&
           tbp_records_sort(&in.launches.rows.all, compare_ids, diag) &&
           add_launches(&in, builder, diag);
}

/* *stream is NULL when the folder has no such table. */
static bool open_in_folder(const char *folder, const char *name, tbp_stream **stream,
                           tbp_diag *diag)
{
    TBP_AUTOFREE char *path = NULL;
    if (!tbp_path_find(folder, name, &path, diag))
        return false;

    *stream = path ? tbp_stream_open(path, diag) : NULL;
    return !path || *stream;
}

/* Looking for the blocks marks them as an input, even if the cache then spares reading them. */
static bool detect(const tbp_source *source)
{
    if (source->stream)
        return tbp_table_rows_detect(source->head, source->head_size);

    tbp_diag ignored = {0};
    TBP_AUTOFREE char *launches = NULL, *blocks = NULL;
    return tbp_path_find(source->path, "launches.csv", &launches, &ignored) && launches &&
           tbp_path_find(source->path, "blocks.csv", &blocks, &ignored);
}

/* A full run's tables have a target's name in front. */
static bool note_unread_blocks(const char *folder, const char *remedy, tbp_builder *builder,
                               tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) paths = {0};
    return !tbp_list_folder(folder, "block?(s)?([ _-]*).@(csv|tsv|txt|xlsx)*", &paths,
                            &(tbp_diag){0}) ||
           !paths.count ||
           tbp_builder_note(builder, diag, "%s is not read, so there are no block counts; %s",
                            tbp_path_name(paths.items[0]), remedy);
}

static bool read_file(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    TBP_AUTOFREE char *folder = tbp_path_folder(source->path, diag);
    bool is_half =
        strncasecmp(tbp_path_name(source->path), "launches.csv", strlen("launches.csv")) == 0;
    return folder && tbp_table_read(source->stream, NULL, builder, diag) &&
           (!is_half ||
            note_unread_blocks(folder, "name the folder, not one file in it", builder, diag));
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    if (source->stream)
        return read_file(source, builder, diag);

    TBP_AUTOPTR(tbp_stream) launches = NULL;
    TBP_AUTOPTR(tbp_stream) blocks = NULL;
    if (!open_in_folder(source->path, "launches.csv", &launches, diag) ||
        !open_in_folder(source->path, "blocks.csv", &blocks, diag))
        return false;
    return !launches ||
           (tbp_table_read(launches, blocks, builder, diag) &&
            (blocks || note_unread_blocks(source->path, "call it blocks.csv", builder, diag)));
}

const tbp_importer tbp_table_importer = {"table", detect, read_source, .may_follow_output = false};
