/* Tables as aligned text. */
#include "tui/tables/table.h"

#include "core/base/text.h"
#include "tui/base/text_width.h"

enum { COLUMNS_MAX = 64, GAP = 2 };

/* A name gets at most the first where no terminal sets a limit, and gives way down to the others.
 */
enum { PIPED_NAME = 80, SHORT_NAME = 24, TINY_NAME = 12 };

/* By column; 0 for one that is left out. */
typedef struct {
    int of[COLUMNS_MAX];
} widths;

static int natural_width(const table *source, int index)
{
    const column *shown = &source->kind->columns[index];
    if (!shown->title || shown->style >= AS_BAR || !column_has_values(source, index))
        return 0;

    int widest = text_width(shown->title);
    for (size_t i = 0; i < source->row_count; i++) {
        cell value = source->kind->get(source->data, table_row(source, i), index);
        int width = text_width(cell_text(&value, shown->style));
        widest = TBP_MAX(widest, width);
    }
    return widest;
}

static widths with_names_cut(widths all, const table_kind *kind, int most)
{
    for (int i = 0; i < COLUMNS_MAX; i++)
        if (all.of[i] > most && kind->columns[i].style == AS_NAME)
            all.of[i] = most;
    return all;
}

static int total_of(widths all)
{
    int total = -GAP;
    for (int i = 0; i < COLUMNS_MAX; i++)
        total += all.of[i] ? all.of[i] + GAP : 0;
    return total;
}

/* Those of rank 1, such as the ends of an interval, would rather wrap than go. */
static bool drop_minor_column(widths *all, const table_kind *kind)
{
    int found = -1, rank = 2;
    for (int i = 0; i < COLUMNS_MAX; i++) {
        if (all->of[i] && kind->columns[i].dispensable >= rank) {
            found = i;
            rank = kind->columns[i].dispensable;
        }
    }
    if (found >= 0)
        all->of[found] = 0;
    return found >= 0;
}

static widths fit_to(widths all, const table_kind *kind, int room)
{
    while (total_of(with_names_cut(all, kind, SHORT_NAME)) > room && drop_minor_column(&all, kind))
        continue;

    int most = TBP_MAX(room, TINY_NAME);
    while (most > TINY_NAME && total_of(with_names_cut(all, kind, most)) > room)
        most--;
    return with_names_cut(all, kind, most);
}

static widths choose_widths(FILE *file, const table *source)
{
    const table_kind *kind = source->kind;
    widths all = {0};
    for (int i = 0; i < kind->column_count && kind->columns[i].dispensable < EXTRA_COLUMN; i++)
        all.of[i] = natural_width(source, i);

    int room = terminal_width(file);
    return room ? fit_to(all, kind, room) : with_names_cut(all, kind, PIPED_NAME);
}

static void print_cell(FILE *file, const char *text, int width, bool to_left, bool is_last)
{
    int padding = width - text_width(text);
    if (padding < 0) {
        print_abridged(file, text, width);
        return;
    }

    fprintf(file, "%*s", to_left ? 0 : padding, "");
    tbp_print_safely(file, text);
    fprintf(file, "%*s", to_left && !is_last ? padding : 0, "");
}

void print_table_text(FILE *file, const table *source)
{
    const table_kind *kind = source->kind;
    widths all = choose_widths(file, source);
    int last = COLUMNS_MAX - 1;
    while (last && !all.of[last])
        last--;

    for (size_t line = 0; line <= source->row_count; line++) {
        for (int i = 0; i <= last; i++) {
            if (!all.of[i])
                continue;
            column_style style = kind->columns[i].style;
            cell value = line ? kind->get(source->data, table_row(source, line - 1), i) : (cell){0};
            print_cell(file, line ? cell_text(&value, style) : kind->columns[i].title, all.of[i],
                       is_text_style(style), i == last);
            fputs(i == last ? "\n" : "  ", file);
        }
    }
}

void print_record_text(FILE *file, const table *source, size_t row)
{
    const table_kind *kind = source->kind;
    int widest = 0;
    for (int i = 0; i < kind->column_count; i++)
        if (kind->columns[i].title)
            widest = TBP_MAX(widest, text_width(kind->columns[i].title));
    for (int i = 0; i < kind->column_count; i++) {
        cell value = kind->get(source->data, row, i);
        const column *shown = &kind->columns[i];
        bool known = cell_has_value(value, shown->style);
        if (!shown->title || (!known && shown->dispensable))
            continue;
        fprintf(file, "%-*s  ", widest, shown->title);
        tbp_print_safely(file, known ? cell_text(&value, shown->style) : "unknown");
        fputc('\n', file);
    }
}
