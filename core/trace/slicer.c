#include "core/trace/slicer.h"

#include "core/base/text.h"
#include "core/profile/blocks.h"
#include "core/trace/layout.h"
#include "core/trace/runs.h"
#include "core/trace/sorter.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_BATCH = 64 << 20 };

#define TRIPLE "%" PRIu64 ",%" PRIu64 ",%" PRIu64
#define PARTS(triple) (triple)[0], (triple)[1], (triple)[2]

/* Chosen blocks that follow one another in the launch and in the slice. */
typedef struct {
    tbp_range blocks;
    uint64_t place; /* of the first, in the slice */
} stretch;

struct tbp_slicer {
    tbp_trace *trace;
    tbp_sorter *sorter;
    TBP_VECTOR(stretch) chosen;         /* in the launch's order */
    TBP_VECTOR(tbp_trace_block) blocks; /* by place, as far as they have turned up */
    TBP_VECTOR(tbp_lanes) lanes;        /* of their warps */
    char flaw[TBP_FLAW_MAX];
    tbp_slice_totals totals;
    bool has_clusters;
    uint64_t cluster_shape[3];
};

static int compare_stretches(const void *left, const void *right)
{
    return TBP_COMPARE(((const stretch *)left)->blocks.first,
                       ((const stretch *)right)->blocks.first);
}

static bool choose_blocks(tbp_slicer *slicer, const tbp_range *ranges, size_t count, tbp_diag *diag)
{
    uint64_t grid = slicer->trace->header.blocks;
    const char *name = tbp_trace_name(slicer->trace);
    if (!tbp_blocks_check_count(grid, diag))
        return tbp_fail(diag, "%s: %s", name, diag->error);

    for (const tbp_range *range = ranges; range < ranges + count; range++) {
        if (range->last >= grid)
            return tbp_fail(diag, "%s: block %" PRIu64 " is not in its grid", name,
                            TBP_MAX(range->first, grid));
        if (!TBP_PUSH(&slicer->chosen, ((stretch){*range, slicer->totals.blocks}), diag))
            return false;
        slicer->totals.blocks += tbp_range_size(*range);
    }

    stretch *chosen = slicer->chosen.items;
    tbp_sort(chosen, slicer->chosen.count, sizeof *chosen, compare_stretches);
    for (size_t i = 1; i < slicer->chosen.count; i++)
        if (chosen[i].blocks.first <= chosen[i - 1].blocks.last)
            return tbp_fail(diag, "%s: block %" PRIu64 " is asked for twice", name,
                            chosen[i].blocks.first);
    return true;
}

uint64_t tbp_slicer_place(const tbp_slicer *slicer, uint64_t block)
{
    const stretch *at = slicer->chosen.items;
    for (size_t left = slicer->chosen.count; left > 1; left -= left / 2)
        at += at[left / 2].blocks.first <= block ? left / 2 : 0;
    return tbp_range_holds(at->blocks, block) ? at->place + block - at->blocks.first : TBP_UNKNOWN;
}

static void observe_cluster(tbp_slicer *slicer, const tbp_trace_block *block)
{
    slicer->has_clusters = true;
    for (int axis = 0; axis < 3; axis++)
        if (block->id_in_cluster[axis] < slicer->trace->header.grid[axis])
            slicer->cluster_shape[axis] =
                TBP_MAX(slicer->cluster_shape[axis], block->id_in_cluster[axis] + 1);
}

static bool is_chosen(const void *context, uint64_t block)
{
    return tbp_known(tbp_slicer_place(context, block));
}

static bool reach_place(tbp_slicer *slicer, uint64_t place, tbp_diag *diag)
{
    while (slicer->blocks.count <= place)
        if (!TBP_PUSH(&slicer->blocks, (tbp_trace_block){0}, diag))
            return false;
    while (slicer->lanes.count < slicer->blocks.count * slicer->trace->header.warps_per_block)
        if (!TBP_PUSH(&slicer->lanes, (tbp_lanes){0}, diag))
            return false;
    return true;
}

void tbp_line_prefix(const tbp_trace_header *header, const tbp_trace_line *line,
                     char prefix[TBP_PREFIX_MAX])
{
    *prefix = '\0';
    if (tbp_grouped_columns(header))
        snprintf(prefix, TBP_PREFIX_MAX, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " ",
                 PARTS(line->block.id), line->warp);
}

static bool set_aside(void *context, tbp_trace_run run, tbp_diag *diag)
{
    tbp_slicer *slicer = context;
    const tbp_trace_header *header = &slicer->trace->header;
    const tbp_trace_line *lines = run.lines;
    uint64_t place = tbp_slicer_place(slicer, lines->block.number);
    if (lines->block.in_cluster)
        observe_cluster(slicer, &lines->block);
    if (!tbp_known(place))
        return true;
    if (!reach_place(slicer, place, diag))
        return false;

    uint64_t warp = place * header->warps_per_block + lines->warp;
    slicer->blocks.items[place] = lines->block;
    slicer->totals.thread_insts += run.counts->thread_insts;
    slicer->totals.uncut_warp_insts = slicer->totals.warp_insts += run.counts->warp_insts;
    tbp_follow_run(&slicer->totals.quirks, &slicer->lanes.items[warp], run.counts);

    char prefix[TBP_PREFIX_MAX];
    tbp_line_prefix(header, lines, prefix);
    return tbp_sorter_add(slicer->sorter, warp, prefix, lines->text,
                          TBP_MAX(run.counts->warp_insts, 1), diag);
}

static void find_flaw(tbp_slicer *slicer)
{
    uint64_t warps = slicer->trace->header.warps_per_block;
    for (size_t i = 0; i < slicer->lanes.count; i++)
        if (tbp_outlives_exits(slicer->lanes.items[i]))
            tbp_note_flaw(slicer->flaw, slicer->blocks.items[i / warps].number, i % warps,
                          TBP_OUTLIVES_EXITS);
}

static bool gather(tbp_slicer *slicer, const tbp_cut_order *order, tbp_diag *diag)
{
    size_t batch_bytes = order->batch_bytes ? order->batch_bytes : DEFAULT_BATCH;
    tbp_run_visitor visitor = {set_aside, is_chosen, slicer, NULL};
    return (slicer->sorter = tbp_sorter_new(order->scratch_folder, batch_bytes, diag)) &&
           tbp_trace_visit_runs(slicer->trace, &visitor, diag) &&
           tbp_sorter_finish(slicer->sorter, diag);
}

typedef TBP_VECTOR(tbp_range) range_list;

/* Adds the block's cluster, row by row. */
static bool add_cluster(const tbp_slicer *slicer, uint64_t block, range_list *rows, tbp_diag *diag)
{
    const tbp_trace_header *header = &slicer->trace->header;
    uint64_t first[3], past[3];
    for (int axis = 0; axis < 3; block /= header->grid[axis++]) {
        first[axis] = block % header->grid[axis];
        first[axis] -= first[axis] % slicer->cluster_shape[axis];
        past[axis] = TBP_MIN(first[axis] + slicer->cluster_shape[axis], header->grid[axis]);
    }

    for (uint64_t z = first[2]; z < past[2]; z++)
        for (uint64_t y = first[1]; y < past[1]; y++) {
            uint64_t start = tbp_trace_block_number(header, (uint64_t[]){first[0], y, z});
            if (!TBP_PUSH(rows, ((tbp_range){start, start + past[0] - first[0] - 1}), diag))
                return false;
        }
    return true;
}

/* Chooses every block of each cluster that has a chosen one, if that adds any. */
static bool widen(tbp_slicer *slicer, tbp_diag *diag)
{
    TBP_AUTOFREE range_list rows = {0};
    bool ok = true;
    for (const stretch *one = slicer->chosen.items; one < TBP_END(&slicer->chosen); one++)
        for (uint64_t block = one->blocks.first; ok && block <= one->blocks.last; block++)
            ok = add_cluster(slicer, block, &rows, diag);
    tbp_sort(rows.items, rows.count, sizeof *rows.items, tbp_compare_counts);

    size_t distinct = 0;
    uint64_t blocks = 0;
    for (size_t i = 0; i < rows.count; i++)
        if (!distinct || rows.items[i].first != rows.items[distinct - 1].first)
            blocks += tbp_range_size(rows.items[distinct++] = rows.items[i]);
    if (ok && blocks > slicer->totals.blocks) {
        slicer->totals = (tbp_slice_totals){.is_widened = true};
        slicer->chosen.count = 0;
        ok = choose_blocks(slicer, rows.items, distinct, diag);
    }
    return ok;
}

static void release_pass(tbp_slicer *slicer)
{
    tbp_trace_close(slicer->trace);
    tbp_sorter_free(slicer->sorter);
    slicer->trace = NULL;
    slicer->sorter = NULL;
    slicer->blocks.count = slicer->lanes.count = 0;
}

/* No header gives the clusters' shape, so a slice that splits one takes a second pass. */
static bool keep_clusters_whole(tbp_slicer *slicer, const char *path, const tbp_cut_order *order,
                                tbp_diag *diag)
{
    uint64_t count = slicer->trace->header.blocks;
    /* A slice that lacks blocks will fail anyway, and may be as large as a header can claim. */
    if (!slicer->has_clusters || slicer->totals.blocks == count ||
        slicer->blocks.count < slicer->totals.blocks)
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
    tbp_range all = {0, slicer->trace ? slicer->trace->header.blocks - 1 : 0};
    const tbp_range *ranges = order->range_count ? order->blocks : &all;
    if (slicer->trace && choose_blocks(slicer, ranges, TBP_MAX(order->range_count, 1), diag) &&
        gather(slicer, order, diag) && keep_clusters_whole(slicer, path, order, diag)) {
        find_flaw(slicer);
        return slicer;
    }
    tbp_slicer_free(slicer);
    return NULL;
}

void tbp_slicer_free(tbp_slicer *slicer)
{
    if (!slicer)
        return;
    release_pass(slicer);
    free(slicer->chosen.items);
    free(slicer->blocks.items);
    free(slicer->lanes.items);
    free(slicer);
}

tbp_slice_totals tbp_slicer_totals(const tbp_slicer *slicer)
{
    return slicer->totals;
}

const char *tbp_slicer_flaw(const tbp_slicer *slicer)
{
    return slicer->flaw;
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
    fputs(TBP_FORMAT_LINE, file);
}

static bool write_warp(tbp_slicer *slicer, uint64_t warp, FILE *file, tbp_diag *diag)
{
    if (!slicer->lanes.items[warp].revived) {
        tbp_sorter_write(slicer->sorter, warp, file);
        return true;
    }

    /* Only a warp's later lines show which of its exits are false. */
    const tbp_trace_header *header = &slicer->trace->header;
    tbp_span lines = {0};
    FILE *memory = open_memstream(&lines.data, &lines.size);
    if (!memory)
        return tbp_fail(diag, "out of memory");

    tbp_sorter_write(slicer->sorter, warp, memory);
    bool is_whole = !ferror(memory);
    is_whole &= fclose(memory) == 0;
    if (is_whole) {
        tbp_mend_exits(header, tbp_grouped_columns(header), lines);
        fwrite(lines.data, 1, lines.size, file);
    }
    free(lines.data);
    return is_whole || tbp_fail(diag, "out of memory");
}

void tbp_write_block_start(const tbp_trace_block *block, FILE *file)
{
    fprintf(file, "\n#BEGIN_TB\n\nthread block = " TRIPLE "\n", PARTS(block->id));
    if (block->in_cluster)
        fprintf(file,
                "cluster id = " TRIPLE "\ncluster cta = " TRIPLE "\ncluster rank = %" PRIu64 "\n",
                PARTS(block->cluster), PARTS(block->id_in_cluster), block->rank);
}

static bool write_block(tbp_slicer *slicer, uint64_t place, FILE *file, tbp_diag *diag)
{
    const tbp_trace_block *block =
        place < slicer->blocks.count ? &slicer->blocks.items[place] : &(tbp_trace_block){0};
    uint64_t warps = slicer->trace->header.warps_per_block;
    tbp_write_block_start(block, file);

    for (uint64_t warp = 0; warp < warps; warp++) {
        uint64_t lines = tbp_sorter_count(slicer->sorter, place * warps + warp);
        if (!lines)
            return tbp_fail(diag,
                            "%s: warp %" PRIu64 " of a chosen block has no instructions, and the "
                            "simulator would abort; is the trace cut off?",
                            tbp_trace_name(slicer->trace), warp);
        fprintf(file, TBP_WARP_LINES, warp, lines);
        if (!write_warp(slicer, place * warps + warp, file, diag))
            return false;
    }
    fputs(TBP_BLOCK_END, file);
    return true;
}

bool tbp_write_slice(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_stamped_slice *stamped = content;
    tbp_slicer *slicer = stamped->slicer;
    write_header(slicer, stamped->stamp, file);
    for (uint64_t place = 0; place < slicer->totals.blocks && !ferror(file); place++)
        if (!write_block(slicer, place, file, diag) ||
            !tbp_progress(diag, tbp_trace_name(slicer->trace), place, slicer->totals.blocks))
            return false;
    return true;
}
