#include "core/trace/slicer.h"

#include "core/base/text.h"
#include "core/profile/blocks.h"
#include "core/trace/layout.h"
#include "core/trace/sorter.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_BATCH = 64 << 20, PREFIX_MAX = 96 };

#define TRIPLE "%" PRIu64 ",%" PRIu64 ",%" PRIu64
#define PARTS(triple) (triple)[0], (triple)[1], (triple)[2]

struct tbp_slicer {
    tbp_trace *trace;
    tbp_sorter *sorter;
    uint32_t *places;        /* by block of the launch: its place in the slice plus one, or 0 */
    tbp_trace_block *blocks; /* by place */
    tbp_slice_totals totals;
    bool has_clusters;
    uint64_t cluster_shape[3];
};

static bool choose_blocks(tbp_slicer *slicer, const tbp_cut_order *order, tbp_diag *diag)
{
    uint64_t count = slicer->trace->header.blocks;
    const char *name = tbp_trace_name(slicer->trace);
    const tbp_range all = {0, count - 1}, *ranges = order->range_count ? order->blocks : &all;
    if (count > TBP_BLOCKS_MAX)
        return tbp_fail(diag, "%s: its grid is too large", name);
    if (!(slicer->places = tbp_alloc(count, sizeof *slicer->places, diag)))
        return false;
    for (size_t i = 0; i < TBP_MAX(order->range_count, 1); i++)
        for (uint64_t block = ranges[i].first; block <= ranges[i].last; block++) {
            if (block >= count || slicer->places[block])
                return tbp_fail(diag, "%s: block %" PRIu64 " is %s", name, block,
                                block < count ? "asked for twice" : "not in its grid");
            slicer->places[block] = (uint32_t)++slicer->totals.blocks;
        }
    return true;
}

static bool set_aside(tbp_slicer *slicer, const tbp_trace_line *line, tbp_diag *diag)
{
    const tbp_trace_header *header = &slicer->trace->header;
    uint64_t place = slicer->places[line->block.number] - 1;
    const uint64_t *id = line->block.id;
    char prefix[PREFIX_MAX] = "";
    tbp_instruction instruction;
    if (!tbp_trace_decode(slicer->trace, &instruction, diag))
        return false;
    if (instruction.operation != TBP_OP_MARKER) {
        slicer->totals.thread_insts += instruction.lanes;
        slicer->totals.warp_insts++;
    }
    slicer->blocks[place] = line->block;
    if (tbp_grouped_columns(header))
        snprintf(prefix, sizeof prefix, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " ",
                 PARTS(id), line->warp);
    return tbp_sorter_add(slicer->sorter, place * header->warps_per_block + line->warp, prefix,
                          line->text, diag);
}

static void observe_cluster(tbp_slicer *slicer, const tbp_trace_block *block)
{
    slicer->has_clusters = true;
    for (int axis = 0; axis < 3; axis++)
        if (block->id_in_cluster[axis] < slicer->trace->header.grid[axis])
            slicer->cluster_shape[axis] =
                TBP_MAX(slicer->cluster_shape[axis], block->id_in_cluster[axis] + 1);
}

static bool gather(tbp_slicer *slicer, const tbp_cut_order *order, tbp_diag *diag)
{
    const tbp_trace_line *line;
    tbp_read read;
    size_t batch_bytes = order->batch_bytes ? order->batch_bytes : DEFAULT_BATCH;
    if (!(slicer->blocks = tbp_alloc(slicer->totals.blocks, sizeof *slicer->blocks, diag)) ||
        !(slicer->sorter = tbp_sorter_new(order->scratch_folder, batch_bytes, diag)))
        return false;
    while ((read = tbp_trace_next(slicer->trace, &line, diag)) == TBP_READ_OK) {
        if (line->block.in_cluster)
            observe_cluster(slicer, &line->block);
        if (slicer->places[line->block.number] && !set_aside(slicer, line, diag))
            return false;
    }
    return read == TBP_READ_END && tbp_sorter_finish(slicer->sorter, diag);
}

/* The number of the first block of the cluster that holds `block`. */
static uint64_t cluster_origin(const tbp_slicer *slicer, uint64_t block)
{
    const tbp_trace_header *header = &slicer->trace->header;
    uint64_t id[3];
    for (int axis = 0; axis < 3; block /= header->grid[axis++]) {
        id[axis] = block % header->grid[axis];
        id[axis] -= id[axis] % slicer->cluster_shape[axis];
    }
    return tbp_trace_block_number(header, id);
}

/* Chooses every block of each cluster that has a chosen one, if that adds any. */
static bool widen(tbp_slicer *slicer, tbp_diag *diag)
{
    uint64_t count = slicer->trace->header.blocks, chosen = 0;
    bool *is_touched = tbp_alloc(count, sizeof *is_touched, diag);
    if (!is_touched)
        return false;
    for (uint64_t block = 0; block < count; block++)
        is_touched[cluster_origin(slicer, block)] |= slicer->places[block] != 0;
    for (uint64_t block = 0; block < count; block++)
        slicer->places[block] = is_touched[cluster_origin(slicer, block)] ? ++chosen : 0;
    free(is_touched);
    if (chosen > slicer->totals.blocks)
        slicer->totals = (tbp_slice_totals){.blocks = chosen, .is_widened = true};
    return true;
}

static void release_pass(tbp_slicer *slicer)
{
    tbp_trace_close(slicer->trace);
    tbp_sorter_free(slicer->sorter);
    free(slicer->blocks);
    slicer->trace = NULL;
    slicer->sorter = NULL;
    slicer->blocks = NULL;
}

/* No header gives the clusters' shape, so a slice that splits one takes a second pass. */
static bool keep_clusters_whole(tbp_slicer *slicer, const char *path, const tbp_cut_order *order,
                                tbp_diag *diag)
{
    uint64_t count = slicer->trace->header.blocks;
    if (!slicer->has_clusters)
        return true;
    if (!widen(slicer, diag))
        return false;
    if (!slicer->totals.is_widened)
        return true;
    release_pass(slicer);
    return (slicer->trace = tbp_trace_open(path, diag)) &&
           (slicer->trace->header.blocks == count ||
            tbp_fail(diag, "%s: it changed while it was being read", path)) &&
           gather(slicer, order, diag);
}

tbp_slicer *tbp_slicer_new(const char *path, const tbp_cut_order *order, tbp_diag *diag)
{
    tbp_slicer *slicer = tbp_alloc(1, sizeof *slicer, diag);
    if (!slicer)
        return NULL;
    *slicer = (tbp_slicer){.trace = tbp_trace_open(path, diag), .cluster_shape = {1, 1, 1}};
    if (slicer->trace && choose_blocks(slicer, order, diag) && gather(slicer, order, diag) &&
        keep_clusters_whole(slicer, path, order, diag))
        return slicer;
    tbp_slicer_free(slicer);
    return NULL;
}

void tbp_slicer_free(tbp_slicer *slicer)
{
    if (!slicer)
        return;
    release_pass(slicer);
    free(slicer->places);
    free(slicer);
}

tbp_slice_totals tbp_slicer_totals(const tbp_slicer *slicer)
{
    return slicer->totals;
}

/* The simulator needs exactly one comment, after the keys. */
static void write_header(const tbp_slicer *slicer, const char *stamp, FILE *file)
{
    const tbp_trace_header *header = &slicer->trace->header;
    for (size_t i = 0; i < header->lines.count; i++) {
        const char *line = header->lines.items[i];
        if (tbp_trace_header_value(line, "grid dim") && slicer->totals.blocks < header->blocks)
            fprintf(file, "-grid dim = (%" PRIu64 ",1,1)\n", slicer->totals.blocks);
        else if (!tbp_starts_with(line, "-tbpoint "))
            fprintf(file, "%s\n", line);
    }
    fprintf(file, "-" TBP_STAMP_KEY " = %s\n", stamp);
    if (slicer->totals.is_widened)
        fprintf(file, "-" TBP_WIDENED_KEY " = (" TRIPLE ")\n", PARTS(header->grid));
    fputs("\n#traces format = as in the trace that this was cut from\n", file);
}

static bool write_block(tbp_slicer *slicer, uint64_t place, FILE *file, tbp_diag *diag)
{
    const tbp_trace_block *block = &slicer->blocks[place];
    uint64_t warps = slicer->trace->header.warps_per_block;
    fprintf(file, "\n#BEGIN_TB\n\nthread block = " TRIPLE "\n", PARTS(block->id));
    if (slicer->has_clusters)
        fprintf(file,
                "cluster id = " TRIPLE "\ncluster cta = " TRIPLE "\ncluster rank = %" PRIu64 "\n",
                PARTS(block->cluster), PARTS(block->id_in_cluster), block->rank);
    for (uint64_t warp = 0; warp < warps; warp++) {
        uint64_t lines = tbp_sorter_count(slicer->sorter, place * warps + warp);
        if (!lines)
            return tbp_fail(diag,
                            "%s: warp %" PRIu64 " of a chosen block has no instructions, and the "
                            "simulator would abort; is the trace cut off?",
                            tbp_trace_name(slicer->trace), warp);
        fprintf(file, "\nwarp = %" PRIu64 "\ninsts = %" PRIu64 "\n", warp, lines);
        tbp_sorter_write(slicer->sorter, place * warps + warp, file);
    }
    fputs("\n#END_TB\n", file);
    return true;
}

bool tbp_slicer_write(tbp_slicer *slicer, const char *stamp, FILE *file, tbp_diag *diag)
{
    write_header(slicer, stamp, file);
    for (uint64_t place = 0; place < slicer->totals.blocks && !ferror(file); place++)
        if (!write_block(slicer, place, file, diag) ||
            !tbp_progress(diag, tbp_trace_name(slicer->trace), place, slicer->totals.blocks))
            return false;
    return true;
}
