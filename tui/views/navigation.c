#include "tui/views/navigation.h"

#include "tui/views/listing.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/tasks.h"

#include <string.h>

_Static_assert(ACT_NEXT_VIEW - ACT_KERNELS == TAB_COUNT, "each view has an action, in its order");

static void set_filter(workspace *work, const char *text)
{
    list *rows = &work->views->lists[current_place(work)->view];
    snprintf(rows->filter_text, sizeof rows->filter_text, "%s", text);
    work->list_is_stale = true;
}

static void clear_filter(workspace *work)
{
    set_filter(work, "");
}

static void sort_by(workspace *work, int index)
{
    list_sort_by(current_list(work), index);
    work->list_is_stale = true;
}

static void sort_by_key(workspace *work, const char *key)
{
    list *rows = current_list(work);
    for (int i = 0; i < rows->source.kind->column_count; i++)
        if (rows->source.kind->columns[i].key &&
            strcmp(rows->source.kind->columns[i].key, key) == 0)
            sort_by(work, i);
}

static void ask_to_sort(workspace *work)
{
    const list *rows = current_list(work);
    const column *columns = rows->source.kind->columns;
    open_menu(work, "Sort by", (dialog_handlers){.accept = sort_by_key});
    for (int i = 0; i < rows->source.kind->column_count; i++)
        if (columns[i].key && columns[i].title && column_has_values(&rows->source, i))
            add_item(work, 0, columns[i].title,
                     rows->sorted && rows->sort_column == i ? "choose again to reverse" : "",
                     columns[i].key);
    if (rows->sorted)
        select_item(work, columns[rows->sort_column].key);
}

static void add_kernel_names(workspace *work)
{
    const char *stored = work->doc->profile->kernels.strings.items[current_kernel(work)];
    const char *demangled = work->doc->names[current_kernel(work)].demangled;
    add_line(work, ROLE_TITLE, NULL, "%s", demangled);
    if (strcmp(stored, demangled) != 0)
        add_line(work, ROLE_QUIET, NULL, "%s", stored);
    add_line(work, ROLE_TEXT, NULL, "%s", "");
}

static void show_details(workspace *work)
{
    const list *rows = current_list(work);
    const view *shown = current_view(work);
    bool is_of_launch = !shown->has_other_rows || !shown->has_other_rows(work);
    open_page(work, "Details", NULL);
    if (is_of_launch)
        add_kernel_names(work);

    for (int i = 0; rows->rows.count && i < rows->source.kind->column_count; i++) {
        const column *about = &rows->source.kind->columns[i];
        cell value = rows->source.kind->get(rows->source.data, list_row(rows), i);
        if (about->key &&
            column_has_values(
                &(table){rows->source.kind, rows->source.data, 1, &rows->rows.items[rows->cursor]},
                i) &&
            !(is_of_launch && strcmp(about->key, "kernel") == 0))
            add_line(work, ROLE_TEXT, about->key, "%s",
                     value.exact && !is_of_launch
                         ? value.exact
                         : cell_text(&value, about->style == AS_AMOUNT ? AS_COUNT : about->style));
    }
}

static void go_back(workspace *work)
{
    if (*current_list(work)->filter_text) {
        clear_filter(work);
    } else if (work->tasks->kind && work->state &&
               !tbp_settings_equal(&work->history.draft, &work->state->settings)) {
        abandon_task(work, TASK_CANCELLED);
    } else if (work->views->depth) {
        work->views->depth--;
        work->list_is_stale = true;
    }
}

static view_id next_tab(const workspace *work)
{
    view_id id = current_place(work)->view;
    do
        id = (id + 1) % TAB_COUNT;
    while (!has_tab(work, id));
    return id;
}

bool navigation_event(workspace *work, const event *what)
{
    list *rows = current_list(work);
    if (what->action == ACT_CLICK_ROW && what->argument == rows->cursor)
        return current_view(work)->event(work, &(event){.action = ACT_OPEN});

    if (list_move(rows, what))
        follow_cursor(work, rows);
    else if (what->action >= ACT_KERNELS && what->action < ACT_NEXT_VIEW)
        go_to(work, (place){what->action - ACT_KERNELS, TBP_NONE, TBP_NONE});
    else if (what->action == ACT_NEXT_VIEW)
        go_to(work, (place){next_tab(work), TBP_NONE, TBP_NONE});
    else if (what->action == ACT_BACK)
        go_back(work);
    else if (what->action == ACT_FILTER)
        open_prompt(work, "Filter", rows->filter_text,
                    (dialog_handlers){.preview = set_filter, .cancel = clear_filter});
    else if (what->action == ACT_SORT)
        ask_to_sort(work);
    else if (what->action == ACT_CLICK_TITLE &&
             what->argument < (size_t)rows->source.kind->column_count)
        sort_by(work, (int)what->argument);
    else if (what->action == ACT_DETAILS)
        show_details(work);
    else
        return false;
    return true;
}
