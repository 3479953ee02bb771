/* Limiting the views and the plan to some devices, ranks, streams, ranges or launches. */
#include "tui/browser/questions.h"

#include "core/io/number.h"
#include "tui/browser/state.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"

#include <string.h>

enum { CHOICES_MAX = 2000 };

static const char *const titles[TBP_CRITERION_COUNT] = {"Device",     "Rank",    "Stream",
                                                        "NVTX range", "Context", "Calls"};

static tbp_selection *draft_selection(workspace *work)
{
    return &work->history.draft.selection;
}

static tbp_criterion criterion_named(const char *title)
{
    tbp_criterion criterion = 0;
    while (criterion < TBP_CRITERION_COUNT && strcmp(title, titles[criterion]) != 0)
        criterion++;
    return criterion;
}

static void choose_value(workspace *work, const char *value)
{
    keep_change(work,
                tbp_select(draft_selection(work), criterion_named(browser_of(work)->remembered),
                           value, &work->diag));
}

static void choose_launches(workspace *work, const char *text)
{
    keep_change(work, tbp_parse_range(*text ? text : "0-", &draft_selection(work)->launches) ||
                          tbp_fail(&work->diag, "Write a range such as 10-99, 10- or -99"));
}

static short_text launches_text(tbp_range launches)
{
    return launches.last < TBP_COUNT_MAX
               ? format_range(launches)
               : format_short("%s-",
                              format_range((tbp_range){launches.first, launches.first}).text);
}

static void choose_criterion(workspace *work, const char *title)
{
    tbp_criterion criterion = criterion_named(title);
    snprintf(browser_of(work)->remembered, sizeof browser_of(work)->remembered, "%s", title);
    if (criterion == TBP_BY_CALL) {
        open_prompt(work, title, draft_selection(work)->wanted[criterion],
                    (dialog_handlers){.accept = choose_value});
        return;
    }
    if (criterion == TBP_CRITERION_COUNT) {
        open_prompt(work, title, launches_text(draft_selection(work)->launches).text,
                    (dialog_handlers){.accept = choose_launches});
        return;
    }

    TBP_AUTO(tbp_pool) choices = {0};
    open_menu(work, title, (dialog_handlers){.accept = choose_value});
    add_item(work, 0, "all", "", "");
    if (!tbp_list_choices(work->doc->profile, criterion, &choices, &work->diag))
        complain(work, "%s", work->diag.error);
    for (size_t i = 0; i < choices.strings.count && i < CHOICES_MAX; i++)
        add_item(work, 0, choices.strings.items[i], "", choices.strings.items[i]);
    if (choices.strings.count > CHOICES_MAX)
        say(work, "These are the first %d; --range takes any, and patterns", CHOICES_MAX);
    select_item(work, draft_selection(work)->wanted[criterion]);
}

void ask_for_selection(workspace *work)
{
    const tbp_selection *selection = draft_selection(work);
    open_menu(work, "Look only at", (dialog_handlers){.accept = choose_criterion});
    add_item(work, 0, "Launches", launches_text(selection->launches).text, "Launches");
    for (tbp_criterion criterion = 0; criterion < TBP_CRITERION_COUNT; criterion++)
        if (*selection->wanted[criterion] ||
            (criterion <= TBP_BY_RANGE &&
             tbp_has_column(work->doc->profile, tbp_criterion_column(criterion))))
            add_item(work, 0, titles[criterion],
                     *selection->wanted[criterion] ? selection->wanted[criterion] : "all",
                     titles[criterion]);
}
