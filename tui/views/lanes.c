#include "tui/views/lanes.h"

#include "tui/base/format.h"
#include "tui/widgets/actions.h"

#include <inttypes.h>

enum { ROWS_A_GPU = 2 };

typedef enum { STREAM, OVERLAP, IDLE } lane_kind;

size_t lane_count(const lanes *shown)
{
    return shown->timeline.streams.count + ROWS_A_GPU * shown->timeline.gpus.count;
}

tbp_range lanes_window(lanes *shown)
{
    return window_follow(&shown->zoom, TBP_MIN(shown->zoom.first, lanes_length(shown) - 1),
                         lanes_length(shown));
}

static short_text lane_label(const tbp_timeline *timeline, const tbp_lane *lane, lane_kind kind)
{
    const tbp_lanes *gpus = &timeline->gpus;
    short_text gpu = {""};
    if (gpus->items->rank != TBP_END(gpus)[-1].rank)
        gpu = format_short("r%" PRIu64 " ", lane->rank);
    if (gpus->count > 1 && (!*gpu.text || gpus->items[0].rank == gpus->items[1].rank))
        gpu = format_short("%sd%" PRIu64 " ", gpu.text, lane->device);

    if (kind != STREAM)
        return format_short("%s%s", gpu.text, kind == IDLE ? "idle" : "overlap");
    return tbp_known(lane->stream) ? format_short("%sstream %" PRIu64, gpu.text, lane->stream)
                                   : format_short("%slaunches", gpu.text);
}

static void draw_cell(area line, int x, const tbp_lane *lane, lane_kind kind, uint64_t start,
                      uint64_t end)
{
    uint64_t busy = tbp_covered(&lane->busy, start, end), time = busy;
    if (kind == OVERLAP)
        time = tbp_covered(&lane->overlapped, start, end);
    if (kind == IDLE)
        time = end - start - busy;
    if (!time)
        return;

    static const role looks[] = {[STREAM] = ROLE_BAR, [OVERLAP] = ROLE_ACCENT, [IDLE] = ROLE_QUIET};
    if (kind == STREAM && 2 * tbp_covered(&lane->computing, start, end) < busy)
        put_glyph(line, x, 0, ROLE_WARNING, 2 * busy >= end - start ? L'▓' : L'░');
    else /* short of full height, so that neighbouring lanes do not touch */
        plot_column(line, x, looks[kind], 0.85 * (double)time / (double)(end - start));
}

typedef struct {
    const lanes *shown;
    tbp_range window;
    area rest;
    int label_width;
    size_t to_skip, drawn;
} painter;

static void draw_lane(painter *in, const tbp_lane *lane, lane_kind kind)
{
    if (in->to_skip) {
        in->to_skip--;
        return;
    }

    area line = cut_top(&in->rest, 1);
    uint64_t origin = in->shown->timeline.busy.first;
    in->drawn += (size_t)line.height;
    put_text(cut_left(&line, in->label_width), 0, 0, ROLE_TEXT,
             lane_label(&in->shown->timeline, lane, kind).text);
    for (int x = 0; line.height && x < line.width; x++) {
        tbp_range time = items_of_column(in->window, x, line.width);
        draw_cell(line, x, lane, kind, origin + time.first, origin + time.last + 1);
    }
}

static void draw_mark(const painter *in, area line)
{
    tbp_range marked = in->shown->marked;
    put_text(cut_left(&line, in->label_width), 0, 0, ROLE_ACCENT, "phase");
    for (int x = 0; x < line.width; x++) {
        tbp_range time = items_of_column(in->window, x, line.width);
        bool starts = tbp_range_holds(time, marked.first),
             ends = tbp_range_holds(time, marked.last);
        if (starts || ends)
            put_glyph(line, x, 0, ROLE_ACCENT, starts && ends ? L'▲' : starts ? L'└' : L'┘');
        else if (tbp_range_holds(marked, time.first))
            put_glyph(line, x, 0, ROLE_ACCENT, L'─');
    }
}

static int widest_label(const tbp_timeline *timeline, area in)
{
    int widest = width_on(in, lane_label(timeline, TBP_END(&timeline->gpus) - 1, OVERLAP).text);
    for (const tbp_lane *stream = timeline->streams.items; stream < TBP_END(&timeline->streams);
         stream++) {
        int width = width_on(in, lane_label(timeline, stream, STREAM).text);
        widest = TBP_MAX(widest, width);
    }
    return widest;
}

void draw_lanes(lanes *shown, area in)
{
    const tbp_timeline *timeline = &shown->timeline;
    painter all = {shown, lanes_window(shown), in, widest_label(timeline, in) + 1,
                   .to_skip = shown->first_lane};
    put_box_note(in, true,
                 format_short("%s from %s",
                              format_seconds((double)tbp_range_size(all.window) * 1e-9).text,
                              format_seconds((double)all.window.first * 1e-9).text)
                     .text);
    add_hotspot(part_of(in, all.label_width, 0, in.width, in.height), ACT_CLICK_PLOT, 0);
    draw_mark(&all, cut_bottom(&all.rest, 1));

    const tbp_lane *stream = timeline->streams.items;
    for (const tbp_lane *gpu = timeline->gpus.items; gpu < TBP_END(&timeline->gpus); gpu++) {
        for (; stream < TBP_END(&timeline->streams) && stream->rank == gpu->rank &&
               stream->device == gpu->device;
             stream++)
            draw_lane(&all, stream, STREAM);
        draw_lane(&all, gpu, OVERLAP);
        draw_lane(&all, gpu, IDLE);
    }
    shown->lanes_drawn = all.drawn;
}
