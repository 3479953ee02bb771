#include "core/trace/shortener.h"

#include "core/io/path.h"
#include "core/trace/layout.h"
#include "core/trace/loop_cutter.h"

#include <unistd.h>

struct tbp_shortener {
    char *path;         /* of the grouped trace, which is a scratch file if there is a slicer */
    tbp_slicer *slicer; /* may be NULL */
    uint64_t warps_per_block;
    tbp_loop_cutting cutting;
    TBP_VECTOR(tbp_move) moves;
};

static bool slice_first(tbp_shortener *shortener, const char *path, const tbp_cut_order *order,
                        tbp_diag *diag)
{
    TBP_AUTOFREE char *name = tbp_format(diag, "grouped-%p.traceg", (void *)shortener);
    if (!name || !(shortener->slicer = tbp_slicer_new(path, order, diag)) ||
        !(shortener->path = tbp_path_join(order->scratch_folder, name, diag)))
        return false;

    const char *flaw = tbp_slicer_flaw(shortener->slicer);
    if (*flaw)
        return tbp_fail(diag, "%s: the simulator would abort on it: %s", path, flaw);
    return tbp_write_draft_in(order->scratch_folder, name, tbp_write_slice,
                              &(tbp_stamped_slice){shortener->slicer, "in its name"}, diag);
}

tbp_shortener *tbp_shortener_new(const char *path, const tbp_cut_order *order,
                                 const tbp_loop_cuts *cuts, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_trace) trace = tbp_trace_open(path, diag);
    tbp_shortener *shortener = trace ? tbp_alloc(1, sizeof *shortener, diag) : NULL;
    if (!shortener)
        return NULL;

    shortener->warps_per_block = trace->header.warps_per_block;
    shortener->cutting.cuts = cuts;
    bool streams = trace->header.layout != TBP_TRACE_RAW && !order->range_count;
    if (streams ? (shortener->path = tbp_format(diag, "%s", path)) != NULL
                : slice_first(shortener, path, order, diag))
        return shortener;
    tbp_shortener_free(shortener);
    return NULL;
}

void tbp_shortener_free(tbp_shortener *shortener)
{
    if (!shortener)
        return;
    if (shortener->slicer && shortener->path)
        unlink(shortener->path);
    tbp_slicer_free(shortener->slicer);
    free(shortener->path);
    free(shortener->cutting.kept.items);
    free(shortener->moves.items);
    free(shortener);
}

typedef struct {
    const tbp_shortener *shortener;
    const tbp_trace_header *header;
    FILE *file;
    uint64_t block; /* that is being written; unknown before the first */
} writing;

/* Of the sorted moves, the first that is of this warp or a later one. */
static size_t first_move(const tbp_shortener *shortener, uint64_t warp)
{
    size_t low = 0;
    for (size_t high = shortener->moves.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (shortener->moves.items[middle].warp < warp)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void write_warp(void *context, const tbp_trace_line *lines, uint64_t count)
{
    writing *out = context;
    if (!out->file)
        return;
    if (lines->block.number != out->block) {
        fputs(tbp_known(out->block) ? TBP_BLOCK_END : "", out->file);
        tbp_write_block_start(&lines->block, out->file);
        out->block = lines->block.number;
    }

    uint64_t warp = out->block * out->header->warps_per_block + lines->warp;
    size_t first = first_move(out->shortener, warp),
           moves = first_move(out->shortener, warp + 1) - first;
    fprintf(out->file, TBP_WARP_LINES, lines->warp, count);
    if (moves)
        tbp_write_moved(out->header, tbp_grouped_columns(out->header), lines->text,
                        &out->shortener->moves.items[first], moves, out->file);
    else
        fwrite(lines->text.data, 1, lines->text.size, out->file);
}

bool tbp_write_shortened(FILE *file, const void *content, tbp_diag *diag)
{
    tbp_shortener *shortener = (tbp_shortener *)content;
    TBP_AUTOPTR(tbp_trace) trace = tbp_trace_open(shortener->path, diag);
    if (!trace)
        return false;

    for (size_t i = 0; file && i < trace->header.lines.count; i++)
        fprintf(file, "%s\n", trace->header.lines.items[i]);
    if (file)
        fputs(TBP_FORMAT_LINE, file);

    writing out = {shortener, &trace->header, file, TBP_UNKNOWN};
    shortener->cutting.take_warp = write_warp;
    shortener->cutting.context = &out;
    tbp_sort(shortener->moves.items, shortener->moves.count, sizeof(tbp_move), tbp_compare_moves);
    bool ok = tbp_cut_iterations_of(trace, &shortener->cutting, diag);
    shortener->cutting.context = NULL;
    if (file)
        fputs(TBP_BLOCK_END, file);
    return ok;
}

tbp_slice_totals tbp_shortener_totals(const tbp_shortener *shortener)
{
    tbp_slice_totals totals = shortener->cutting.totals;
    totals.is_widened = shortener->slicer && tbp_slicer_totals(shortener->slicer).is_widened;
    return totals;
}

bool tbp_shortener_locate(const tbp_shortener *shortener, uint64_t block, uint64_t warp,
                          uint64_t line, tbp_slice_place *place)
{
    uint64_t number = shortener->slicer ? tbp_slicer_place(shortener->slicer, block) : block;
    const tbp_kept_lines *kept = tbp_find_kept(&shortener->cutting, number, warp, line);
    if (kept)
        *place = (tbp_slice_place){number * shortener->warps_per_block + warp, line - kept->dropped,
                                   kept->gaps};
    return kept != NULL;
}

bool tbp_shortener_move(tbp_shortener *shortener, tbp_move move, tbp_diag *diag)
{
    return TBP_PUSH(&shortener->moves, move, diag);
}
