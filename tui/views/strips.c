/* A launch from left to right: its size, stall probability and variation, regions and plan. */
#include "tui/views/blocks.h"

enum { SIZE, STALL, VARIATION, MEASURE_COUNT };

typedef struct {
    const inspection *inspected;
    bool single_blocks;
    tbp_range shown;
    int width;
} picture;

static tbp_range epochs_of(const picture *strips, tbp_range blocks)
{
    uint64_t size = strips->inspected->layout.epochs->epoch_blocks;
    return (tbp_range){blocks.first / size, blocks.last / size};
}

/* A column takes the epochs that start in it, so that none is drawn in its neighbour's place. */
static tbp_range epochs_of_column(const picture *strips, int x)
{
    uint64_t size = strips->inspected->layout.epochs->epoch_blocks;
    tbp_range blocks = items_of_column(strips->shown, x, strips->width),
              epochs = epochs_of(strips, blocks);
    epochs.first += x && epochs.first < epochs.last && blocks.first % size;
    return epochs;
}

/* The largest in the column, so that one outlier among thousands still shows. */
static double measure_column(const picture *strips, int x, int measure)
{
    const tbp_epochs *epochs = strips->inspected->layout.epochs;
    bool by_block = strips->single_blocks && measure != VARIATION;
    tbp_range range =
        by_block ? items_of_column(strips->shown, x, strips->width) : epochs_of_column(strips, x);
    double most = 0;

    for (uint64_t i = range.first; i <= range.last; i++) {
        tbp_epoch item =
            by_block ? tbp_measure_blocks(&strips->inspected->counts.blocks, (tbp_range){i, i})
                     : epochs->items[i];
        most = fmax(most, (double[]){(double)item.warp_insts, item.stall, item.variation}[measure]);
    }
    return most;
}

static void draw_measure(const picture *strips, area labels, area in, int measure,
                         double variation_limit)
{
    static const char *const names[MEASURE_COUNT] = {"warp insts", "stall prob", "variation"};
    double most = 0;
    for (int x = 0; x < in.width; x++)
        most = fmax(most, measure_column(strips, x, measure));
    if (labels.height > 1)
        put_format(labels, 0, 1, ROLE_QUIET, "max %s",
                   (measure == SIZE ? format_amount(most) : format_real(most)).text);
    put_text(labels, 0, 0, ROLE_TEXT, names[measure]);

    /* Variation matters only against its threshold. */
    double top = measure == VARIATION ? fmax(most, variation_limit) : most;
    for (int x = 0; x < in.width; x++) {
        double value = measure_column(strips, x, measure);
        bool outlier =
            measure == VARIATION && variation_limit != TBP_OFF && value > variation_limit;
        plot_column(in, x, outlier ? ROLE_WARNING : ROLE_BAR, top > 0 ? 0.88 * value / top : 0);
    }
}

static void draw_region(const picture *strips, area line, int x)
{
    const tbp_layout *layout = &strips->inspected->layout;
    tbp_range epochs = epochs_of_column(strips, x);
    size_t region = tbp_region_of(layout, epochs.first);
    bool outlier = false;
    for (size_t epoch = epochs.first;
         epoch <= epochs.last && epoch < layout->epochs->tree.point_count; epoch++)
        outlier |= tbp_region_of(layout, epoch) == TBP_NONE;
    if (outlier)
        put_glyph(line, x, 0, ROLE_WARNING, L'!');
    else if (region != TBP_NONE)
        put_glyph(line, x, 0, series_role(region), (wchar_t)(L'A' + region % 26));
}

static const struct {
    wchar_t glyph;
    role look;
} role_marks[] = {
    [TBP_ROLE_SIMULATED] = {L'▓', ROLE_SIMULATED},
    [TBP_ROLE_WARMUP] = {L'▒', ROLE_WARMUP},
    [TBP_ROLE_MEASURED] = {L'█', ROLE_MEASURED},
    [TBP_ROLE_SKIPPED] = {L'·', ROLE_SKIPPED},
};

void put_role(area line, int x, tbp_role shown)
{
    put_glyph(line, x, 0, role_marks[shown].look, role_marks[shown].glyph);
}

/* Whatever is simulated shows, however little of the column it is. */
static void draw_role(const picture *strips, area line, int x)
{
    const unsigned char *roles = strips->inspected->layout.roles;
    tbp_range epochs = epochs_of_column(strips, x);
    tbp_role shown = TBP_ROLE_SKIPPED;
    for (size_t epoch = epochs.first; epoch <= epochs.last; epoch++)
        if (shown == TBP_ROLE_SKIPPED || roles[epoch] == TBP_ROLE_MEASURED)
            shown = roles[epoch];
    put_role(line, x, shown);
}

static void draw_legend(area line)
{
    static const tbp_role order[] = {TBP_ROLE_MEASURED, TBP_ROLE_WARMUP, TBP_ROLE_SIMULATED,
                                     TBP_ROLE_SKIPPED};
    int x = 0;
    for (size_t i = 0; i < TBP_COUNT_OF(order); i++) {
        put_role(line, x, order[i]);
        x = put_text(line, x + 2, 0, ROLE_QUIET, tbp_role_name(order[i])) + 2;
    }
    put_glyph(line, x, 0, ROLE_WARNING, L'!');
    put_text(line, x + 2, 0, ROLE_QUIET, "outlier");
}

static void draw_cursor(const picture *strips, const blocks_state *blocks, area line)
{
    uint64_t start = blocks->has_range ? blocks->range_start : blocks->cursor;
    bool placed = false;
    for (int x = 0; x < line.width; x++) {
        tbp_range here = items_of_column(strips->shown, x, line.width);
        if (blocks->has_range && here.last >= TBP_MIN(start, blocks->cursor) &&
            here.first <= TBP_MAX(start, blocks->cursor))
            put_glyph(line, x, 0, ROLE_ACCENT, L'─');
        if (!placed && tbp_range_holds(here, blocks->cursor)) {
            put_glyph(line, x, 0, ROLE_ACCENT, L'▲');
            placed = true;
        }
    }
}

static void describe_cursor(const picture *strips, uint64_t cursor, area line)
{
    const tbp_layout *layout = &strips->inspected->layout;
    tbp_range epoch = epochs_of(strips, (tbp_range){cursor, cursor});
    const tbp_epoch *item = &layout->epochs->items[epoch.first];
    put_format(line, 0, 0, ROLE_TEXT, "epoch %s, blocks %s, %s: %s insts, stall %s, variation %s",
               format_count(epoch.first).text,
               format_range(tbp_blocks_of_epochs(layout->epochs, epoch)).text,
               tbp_role_name(layout->roles[epoch.first]),
               format_amount((double)item->warp_insts).text, format_real(item->stall).text,
               format_real(item->variation).text);
}

void draw_strips(workspace *work, area in)
{
    enum { OTHER_ROWS = 5 };
    blocks_state *blocks = blocks_of(work);
    const tbp_epochs *epochs = blocks->inspected->layout.epochs;
    picture strips = {blocks->inspected, shows_single_blocks(blocks),
                      window_follow(&blocks->zoom, blocks->cursor, epochs->block_count), 0};
    put_box_note(in, true,
                 format_short("%s %s, %s %s", format_count(epochs->block_count).text,
                              plural(epochs->block_count, "block", "blocks"),
                              format_count(epochs->count).text,
                              plural(epochs->count, "epoch", "epochs"))
                     .text);
    if (blocks->zoom.count)
        put_box_note(in, false,
                     format_short("zoomed to blocks %s", format_range(strips.shown).text).text);

    int height = TBP_MAX((in.height - OTHER_ROWS) / MEASURE_COUNT, 1);
    area cursor_text = cut_bottom(&in, 1), labels = cut_left(&in, STRIP_LABEL_WIDTH),
         legend = cut_bottom(&in, 1);
    strips.width = in.width;
    if (!in.width)
        return;

    add_hotspot(in, ACT_CLICK_PLOT, 0);
    double limit =
        tbp_kernel_threshold(&work->state->settings, current_kernel(work), TBP_VARIATION);
    for (int measure = 0; measure < MEASURE_COUNT; measure++)
        draw_measure(&strips, cut_top(&labels, height), cut_top(&in, height), measure, limit);
    put_text(labels, 0, 0, ROLE_TEXT, "region");
    put_text(labels, 0, 1, ROLE_TEXT, "plan");

    area regions = cut_top(&in, 1), roles = cut_top(&in, 1);
    for (int x = 0; x < in.width; x++) {
        draw_region(&strips, regions, x);
        draw_role(&strips, roles, x);
    }

    draw_cursor(&strips, blocks, cut_top(&in, 1));
    draw_legend(legend);
    describe_cursor(&strips, blocks->cursor, cursor_text);
}
