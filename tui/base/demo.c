/* The demo: LonestarGPU's minimum spanning tree on a road-like mesh, with a full simulation. */
#include "tui/base/open.h"

#include "collectors/import/table.h"
#include "core/results/truth.h"

#include <string.h>

/* In the order of demo_files in local.mk. */
enum { LAUNCHES, BLOCKS, LAUNCH_TIMES, BLOCK_TIMES, TABLE_COUNT, GPU = TABLE_COUNT };

extern const tbp_resource demo_files[];

static const char title[] = "demo: mst";

const tbp_resource *const demo_gpu = &demo_files[GPU];

static tbp_profile *build(tbp_stream *launches, tbp_stream *blocks, tbp_diag *diag)
{
    tbp_gpu gpu;
    tbp_builder *builder = tbp_builder_new("table", diag);
    if (builder && tbp_gpu_load_resource(demo_gpu, &gpu, diag) &&
        tbp_table_read(launches, blocks, builder, diag)) {
        tbp_builder_set_device(builder, &gpu);
        return tbp_builder_finish(builder);
    }
    tbp_builder_free(builder);
    return NULL;
}

static tbp_document *read_tables(tbp_stream **tables, tbp_diag *diag)
{
    tbp_profile *profile = build(tables[LAUNCHES], tables[BLOCKS], diag);
    tbp_document *doc = tbp_document_new(profile, NULL, title, diag);
    if (doc &&
        tbp_truth_read(&doc->truth, tables[LAUNCH_TIMES], tables[BLOCK_TIMES], profile, diag))
        return doc;
    tbp_document_free(doc);
    return NULL;
}

bool is_demo(const tbp_document *doc)
{
    return !doc->path && strcmp(doc->title, title) == 0;
}

tbp_document *open_demo(tbp_diag *diag)
{
    tbp_stream *tables[TABLE_COUNT] = {0};
    int opened = 0;
    while (opened < TABLE_COUNT &&
           (tables[opened] = tbp_stream_open_resource(&demo_files[opened], diag)))
        opened++;

    tbp_document *doc = opened == TABLE_COUNT ? read_tables(tables, diag) : NULL;
    while (opened--)
        tbp_stream_close(tables[opened]);
    return doc;
}
