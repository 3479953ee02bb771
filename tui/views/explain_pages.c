/* What each page of the Explain view shows. */
#include "tui/views/explain.h"

#include <stdarg.h>

enum { WIDE_FROM = 64 };

const char *page_name(explain_page page)
{
    static const char *const names[PAGE_COUNT] = {"model", "threads", "regions",
                                                  "loads", "MRPB",    "hotspots"};
    return names[page];
}

const hotspots *shown_hotspots(const explain_state *state)
{
    return state->functions.ranked.items.count ? &state->functions : &state->kernels;
}

table page_table(const workspace *work)
{
    static const finding none;
    const finding *found = page_finding(work);
    found = found && !*found->failure ? found : &none;
    switch (explain_of(work)->page) {
    case PAGE_MODEL:
        return forecasts_table(&found->launch_row);
    case PAGE_THREADS:
        return block_sizes_table(&found->about.threads);
    case PAGE_REGIONS:
        return spreads_table(&found->spreads);
    case PAGE_LOADS:
        return loads_table(&found->caches);
    case PAGE_MRPB:
        return mrpb_table(&found->caches);
    default:
        return hotspots_table(shown_hotspots(explain_of(work)));
    }
}

unsigned page_uses(const workspace *work)
{
    static const unsigned uses[PAGE_COUNT] = {[PAGE_REGIONS] = TBP_FOR_MARKOV,
                                              [PAGE_LOADS] = TBP_FOR_LOADS,
                                              [PAGE_MRPB] = TBP_FOR_MRPB,
                                              [PAGE_HOTSPOTS] = TBP_FOR_HOTSPOTS};
    static const tbp_prediction of_counts;
    const explain_state *state = explain_of(work);
    const finding *last = state->findings[PART_PREDICTION];
    return uses[state->page]
               ? uses[state->page]
               : tbp_use_of(last ? &last->about.modelled.model : &of_counts, state->mode);
}

static short_text format_cycles(double cycles)
{
    cell value = real_cell(cycles);
    return format_short("%s", cell_text(&value, AS_CYCLES));
}

/* Takes as many rows off the top as the text needs. */
static void put_paragraph(area *in, role look, const char *format, ...) TBP_PRINTF(3, 4);

static void put_paragraph(area *in, role look, const char *format, ...)
{
    char text[TBP_MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cut_top(in, put_wrapped(*in, 0, look, text));
}

static area put_page_box(const workspace *work, area in)
{
    return put_box(in, format_short("%.40s › launch %zu",
                                    work->doc->names[current_kernel(work)].shortened, work->launch)
                           .text);
}

static void draw_facts(const tbp_explanation *about, area *in)
{
    const tbp_prediction *model = &about->modelled.model;
    double measured = about->modelled.measured;
    char caches[ADVICE_MAX];
    describe_cache_gain(about, caches);
    short_text range = {0};
    if (!isnan(model->cycles_low))
        range = format_short(" (%.24s to %.24s)", format_cycles(model->cycles_low).text,
                             format_cycles(model->cycles_high).text);
    if (measured > 0)
        put_paragraph(in, ROLE_ACCENT, "%s cycles predicted%s, %s measured (%s).",
                      format_cycles(model->cycles).text, range.text, format_cycles(measured).text,
                      format_error(tbp_error_percent(model->cycles, measured)).text);
    else
        put_paragraph(in, ROLE_ACCENT,
                      "%s cycles predicted%s; --truth would give the measured ones.",
                      format_cycles(model->cycles).text, range.text);

    put_paragraph(in, ROLE_TEXT, "Limited by %s. MWP %s and CWP %s, of %.0f resident.",
                  model->limited_by, format_real(model->mwp).text, format_real(model->cwp).text,
                  model->warps_per_sm);
    put_paragraph(in, ROLE_TEXT, "%s", caches);
    put_paragraph(in, ROLE_QUIET, "%s", describe_evidence(model, about->mode));
}

static void draw_model(const workspace *work, const tbp_explanation *about, area in)
{
    enum { FACTS_HEIGHT = 7, TALLEST_PLOT = 18, RECORD_HEIGHT = 12, RECORD_WIDTH = 44 };
    bool is_wide = in.width >= WIDE_FROM;
    int height = TBP_MAX(FACTS_HEIGHT + 2 * !is_wide, in.height - TALLEST_PLOT);
    area facts = put_page_box(work, cut_top(&in, height));
    put_box_note(facts, true, about->mode == TBP_FAITHFUL ? "faithful" : "modern");
    draw_facts(about, &facts);

    table row = page_table(work);
    if (facts.height >= RECORD_HEIGHT)
        draw_record(part_of(facts, 0, 1, RECORD_WIDTH, facts.height - 1), 0, &row, 0);
    if (is_wide)
        draw_roofline(about, cut_left(&in, in.width / 2));
    draw_warp_curve(about, in);
}

static void draw_mrpb(const table *both, area in)
{
    enum { WIDEST = 32, GAP = 3 };
    int width = TBP_MIN((in.width + GAP) / 2, WIDEST), end = 0;
    for (size_t row = 0; row < both->row_count; row++)
        end = draw_record(part_of(in, (int)row * width, 0, width - GAP, in.height), 0, both, row);
    put_wrapped(in, end + 1, ROLE_QUIET, MRPB_LEGEND);
}

/* For the selected rows, or else the cursor's. */
static tbp_gain gain_of(const explain_state *state)
{
    tbp_hotspots ranked = shown_hotspots(state)->ranked;
    for (size_t i = 0; i < ranked.items.count; i++)
        if (ranked.items.items[i].is_selected)
            return tbp_project_gain(&ranked, &state->parameters);

    tbp_hotspot alone =
        state->row < ranked.items.count ? ranked.items.items[state->row] : (tbp_hotspot){0};
    alone.is_selected = true;
    ranked.items.items = &alone;
    ranked.items.count = 1;
    return tbp_project_gain(&ranked, &state->parameters);
}

static void draw_hotspots(const explain_state *state, list *rows, area in)
{
    enum { GAIN_HEIGHT = 6 };
    area facts = put_box(cut_bottom(&in, GAIN_HEIGHT + 2 * (in.width < WIDE_FROM)),
                         "Speeding up the selection");
    bool is_host = shown_hotspots(state)->ranked.is_host;
    list_draw(rows, put_box(in, is_host ? "host functions" : "all kernels"));

    tbp_gain gain = gain_of(state);
    put_paragraph(&facts, ROLE_ACCENT, "%s made %g times as fast: gain %s, Amdahl's ceiling %s.",
                  format_percent(gain.share).text, state->parameters.values[TBP_SPEEDUP],
                  format_real(gain.gain).text,
                  isinf(gain.ceiling) ? "none" : format_real(gain.ceiling).text);
    put_paragraph(&facts, ROLE_TEXT, "Overhead %s; break-even speed-up %s.",
                  format_seconds(gain.overhead_seconds).text,
                  isinf(gain.break_even) ? "never" : format_real(gain.break_even).text);
    if (gain.missing)
        put_paragraph(&facts, ROLE_WARNING, "The profile has %s.", gain.missing);
}

static void draw_list_page(const workspace *work, const finding *found, list *rows, area in)
{
    char advice[ADVICE_MAX];
    if (found->part == PART_PREDICTION) {
        describe_threads(&found->about, advice);
        put_paragraph(&in, ROLE_ACCENT, "%s", advice);
    } else {
        put_paragraph(&in, ROLE_QUIET, "%s",
                      found->part == PART_CACHES
                          ? LOADS_LEGEND
                          : describe_spreads(work->state, work->launch, &found->spreads));
    }
    if (rows->unfiltered_count)
        list_draw(rows, in);
}

void draw_explain_page(const workspace *work, list *rows, area in)
{
    const explain_state *state = explain_of(work);
    const finding *found = page_finding(work);
    table shown = page_table(work);
    if (state->page == PAGE_HOTSPOTS)
        draw_hotspots(state, rows, in);
    else if (!found || *found->failure)
        put_wrapped(put_page_box(work, in), 0, ROLE_WARNING, found ? found->failure : "");
    else if (found->about.modelled.model.missing) {
        area inside = put_page_box(work, in);
        put_paragraph(&inside, ROLE_WARNING, "This launch has %s.",
                      found->about.modelled.model.missing);
    } else if (state->page == PAGE_MODEL)
        draw_model(work, &found->about, in);
    else if (state->page == PAGE_MRPB)
        draw_mrpb(&shown, put_page_box(work, in));
    else
        draw_list_page(work, found, rows, put_page_box(work, in));
}
