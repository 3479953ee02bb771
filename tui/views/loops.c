/* The Blocks view's list of a launch's loops, and the choice of their iterations by hand. */
#include "core/base/text.h"
#include "core/io/number.h"
#include "tui/views/blocks.h"
#include "tui/views/listing.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"

#include <string.h>

#define SWITCH "switch"

enum { FRAME = 2, LEAST_LEFT = 4, NAME_WIDTH = 11, FACTS_WIDTH = 34, KEPT_WIDTH = 22 };

static short_text describe_trips(const tbp_loop *loop)
{
    bool is_even = loop->iterations == loop->passes * loop->most_trips;
    return format_short("%s%s trips", is_even ? "" : "<= ", format_count(loop->most_trips).text);
}

/* The longest pass from left to right. Whatever is kept shows, however little of a column it is. */
static void draw_iterations(const tbp_loop_cut *cut, area line)
{
    for (int x = 0; x < line.width; x++) {
        tbp_range shown = items_of_column((tbp_range){0, cut->trips - 1}, x, line.width);
        tbp_role mark = !x || x + 1 == line.width ? TBP_ROLE_SIMULATED : TBP_ROLE_SKIPPED;
        if (shown.first <= cut->kept.last && cut->kept.first <= shown.last)
            mark = TBP_ROLE_MEASURED;
        put_role(line, x, mark);
    }
}

static void draw_loop(const workspace *work, const launch_loops *found, size_t row, area line)
{
    const tbp_loop *loop = &found->loops.items[row];
    const tbp_loop_cut *cut = tbp_find_loop_cut(found->cuts, loop->head);
    area facts = cut_left(&line, FACTS_WIDTH);
    put_format(cut_left(&facts, NAME_WIDTH), (int)TBP_MIN(tbp_loop_depth(&found->loops, row), 3), 0,
               ROLE_TEXT, TBP_PC, loop->head);
    put_right(facts, 0, ROLE_TEXT,
              format_short(
                  "%s %6s  ", describe_trips(loop).text,
                  format_percent(100 * (double)loop->warp_insts / tbp_real(found->warp_insts)).text)
                  .text);

    bool is_by_hand = tbp_find_iterations(&work->state->settings, work->launch, loop->head);
    int end = put_format(line, 0, 0, loop->hindrance ? ROLE_WARNING : ROLE_TEXT, "%s%s",
                         describe_kept(found, row).text, is_by_hand ? " by hand" : "");
    cut_left(&line, TBP_MAX(end + 1, KEPT_WIDTH));
    if (cut)
        draw_iterations(cut, line);
}

/* How many others have more work; of equal ones, the first counts as having more. */
static size_t rank_of(const tbp_loops *loops, size_t row)
{
    size_t rank = 0;
    for (size_t other = 0; other < loops->count; other++)
        rank += loops->items[other].warp_insts + (other < row) > loops->items[row].warp_insts;
    return rank;
}

void draw_loops(const workspace *work, area *in)
{
    launch_loops found;
    find_loops(&found, work->state, work->launch);
    int rows = TBP_MIN((int)found.loops.count, in->height - LEAST_LEFT - FRAME);
    if (rows < 1)
        return;

    area inside = put_box(cut_bottom(in, rows + FRAME), "Loops");
    size_t hidden = found.loops.count - (size_t)rows;
    if (found.cuts)
        put_box_note(
            inside, true,
            format_short("cut to %s of the work", format_percent(100 * found.cuts->share).text)
                .text);
    put_box_note(inside, false,
                 format_short("%s%s chooses iterations",
                              hidden ? format_short("%zu more; ", hidden).text : "",
                              key_for(work, ACT_ITERATIONS).text)
                     .text);

    for (size_t row = 0; row < found.loops.count; row++)
        if (rank_of(&found.loops, row) < (size_t)rows)
            draw_loop(work, &found, row, cut_top(&inside, 1));
}

static void accept_iterations(workspace *work, const char *text)
{
    const tbp_loop *loop = &blocks_of(work)->chosen_loop;
    tbp_settings *draft = &work->history.draft;
    const tbp_override *earlier = tbp_find_iterations(draft, work->launch, loop->head);
    tbp_range kept = {0, loop->most_trips - 1};
    if (!*text) {
        if (earlier)
            tbp_override_remove(draft, earlier);
        say(work, "The iterations of the loop at " TBP_PC " are chosen automatically", loop->head);
        keep_change(work, true);
    } else if (!tbp_same_key(text, "all") && !tbp_parse_range(text, &kept)) {
        complain(work, "\"%s\" is no range; write 100-131, or all", text);
    } else {
        kept.last = TBP_MIN(kept.last, loop->most_trips - 1);
        say(work, "The loop at " TBP_PC " keeps the iterations %s, and its first and last",
            loop->head, format_range(kept).text);
        keep_change(work, tbp_check_iterations(loop, kept, &work->diag) &&
                              tbp_override_add(draft,
                                               (tbp_override){TBP_ITERATIONS, work->launch,
                                                              loop->head, .blocks = kept},
                                               &work->diag));
    }
}

static void prompt_for(workspace *work, const launch_loops *found, size_t row)
{
    const tbp_loop *loop = &found->loops.items[row];
    const tbp_loop_cut *cut = tbp_find_loop_cut(found->cuts, loop->head);
    if (!tbp_check_iterations(loop, (tbp_range){0}, &work->diag)) {
        complain(work, "%s", work->diag.error);
    } else if (!work->state->sample->may_cut_loops) {
        complain(work, "Only the method auto cuts loops, and only while cuts are allowed");
    } else if (!current_cluster(work)) {
        complain(work, "Launch %zu is left out of the plan", work->launch);
    } else if (!refuse_unsimulable(work)) {
        char title[EDITOR_MAX];
        snprintf(title, sizeof title, "Keep of 0-%" PRIu64 " (a range, all, or empty for auto)",
                 loop->most_trips - 1);
        blocks_of(work)->chosen_loop = *loop;
        open_prompt(work, title,
                    cut ? format_short("%" PRIu64 "-%" PRIu64, cut->kept.first, cut->kept.last).text
                        : "all",
                    (dialog_handlers){.accept = accept_iterations});
    }
}

static void accept_loop(workspace *work, const char *value)
{
    if (strcmp(value, SWITCH) == 0) {
        bool keeps = work->history.draft.keeps_loops ^= true;
        say(work, keeps ? "No loop is cut" : "Loops are cut where that pays");
        keep_change(work, true);
        return;
    }

    launch_loops found;
    uint64_t row;
    find_loops(&found, work->state, work->launch);
    if (tbp_parse_count(value, &row) && row < found.loops.count)
        prompt_for(work, &found, row);
}

void ask_for_iterations(workspace *work)
{
    launch_loops found;
    find_loops(&found, work->state, work->launch);
    if (!tbp_text(work->doc->profile, work->launch, TBP_LOOPS)) {
        complain(work, "Its loops are unknown; " LOOPS_NEED_TRACES);
        return;
    }

    size_t longest = 0;
    open_menu(work, found.loops.count ? "Choose the iterations of" : "This launch has no loop",
              (dialog_handlers){.accept = accept_loop});
    for (size_t row = 0; row < found.loops.count; row++) {
        const tbp_loop *loop = &found.loops.items[row];
        char text[EDITOR_MAX];
        snprintf(text, sizeof text, "%s; keeps %s", describe_trips(loop).text,
                 describe_kept(&found, row).text);
        add_item(
            work, 0,
            format_short("%*s" TBP_PC, (int)tbp_loop_depth(&found.loops, row), "", loop->head).text,
            text, format_short("%zu", row).text);
        longest = loop->most_trips > found.loops.items[longest].most_trips ? row : longest;
    }
    bool keeps = work->history.draft.keeps_loops;
    add_item(work, 0, keeps ? "auto" : "off",
             keeps ? "cut loops where that pays, in all launches" : "cut no loop of any launch",
             SWITCH);
    select_item(work, format_short("%zu", longest).text);
}
