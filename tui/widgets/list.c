#include "tui/widgets/list.h"

#include "tui/base/text_width.h"
#include "tui/widgets/plot.h"

#include <ctype.h>
#include <string.h>

enum {
    BAR_WIDTH = 6,
    WIDE_BAR = 24,
    SHORT_NAME = 16,
    TINY_NAME = 6,
    WIDEST_TITLE = 24,
    MEASURED_ROWS = 256
};

/* Rather than lose a column of this rank or lower, columns move closer together. */
enum { VALUED_RANK = 5 };

typedef struct {
    int widths[LIST_COLUMNS_MAX];
    int gap;
} fitting;

static cell cell_at(const list *shown, size_t row, int index)
{
    return shown->source.kind->get(shown->source.data, row, index);
}

static column_style style_of(const list *shown, int index)
{
    return shown->source.kind->columns[index].style;
}

/* Columns only ever widen between loads, so that they hold still while scrolling. */
static void measure_row(list *shown, size_t row)
{
    for (list_column *each = shown->columns; each < shown->columns + shown->column_count; each++) {
        column_style style = style_of(shown, each->index);
        cell value = cell_at(shown, row, each->index);
        int width = BAR_WIDTH;
        if (style != AS_BAR)
            width = style == AS_TREND ? (int)value.count : text_width(cell_text(&value, style));
        each->width = TBP_MAX(each->width, width);
    }
}

static void choose_columns(list *shown, const row_filter *wanted)
{
    enum { ROOM_FOR_ASKED = FILTER_TERMS + 1 };
    const table_kind *kind = shown->source.kind;
    shown->column_count = 0;
    for (int i = 0; i < kind->column_count; i++) {
        const column *about = &kind->columns[i];
        bool is_sorted = shown->sorted && shown->sort_column == i;
        bool asked = is_sorted || filter_uses(wanted, i);
        if (about->title && (asked || (shown->column_count < LIST_COLUMNS_MAX - ROOM_FOR_ASKED &&
                                       column_has_values(&shown->source, i))))
            shown->columns[shown->column_count++] = (list_column){
                i, TBP_MIN(TBP_MAX(text_width(about->title) + is_sorted, 1), WIDEST_TITLE),
                asked ? 0 : about->dispensable};
    }
    for (size_t i = 0; i < shown->rows.count && i < MEASURED_ROWS; i++)
        measure_row(shown, shown->rows.items[i]);
}

arrangement list_arrangement(const list *shown)
{
    arrangement how = {shown->source, .sorted = shown->sorted, .descending = shown->descending,
                       .sort_column = shown->sort_column};
    filter_parse(&how.filter, shown->filter_text, shown->source.kind);
    return how;
}

static void show_rows(list *shown)
{
    arrangement how = list_arrangement(shown);
    shown->source.rows = shown->rows.items;
    shown->source.row_count = shown->rows.count;
    if (shown->cursor >= shown->rows.count)
        shown->cursor = shown->rows.count ? shown->rows.count - 1 : 0;
    shown->filter_has_stranger = how.filter.has_stranger;
    choose_columns(shown, &how.filter);
}

static void swap_rows(row_vector *a, row_vector *b)
{
    row_vector kept = *a;
    *a = *b;
    *b = kept;
}

/* Into `unarranged`. Gives a digest of them. */
static uint64_t take_scope(list *shown, const table *source, row_test *in_scope,
                           const void *context)
{
    uint64_t digest = 0;
    size_t *rows = shown->unarranged.items, count = 0;
    for (size_t i = 0; i < source->row_count; i++) {
        size_t row = table_row(source, i);
        if (!in_scope || in_scope(context, row)) {
            rows[count++] = row;
            digest = digest * UINT64_C(0x100000001b3) + row + 1;
        }
    }
    shown->unfiltered_count = shown->unarranged.count = count;
    return digest;
}

bool list_load_unarranged(list *shown, table source, row_test *in_scope, const void *context,
                          tbp_diag *diag)
{
    bool same_table = shown->source.kind == source.kind && shown->table_rows == source.row_count;
    if (shown->source.kind != source.kind)
        shown->sorted = false;
    shown->source = (table){source.kind, source.data, 0, NULL};
    shown->table_rows = source.row_count;
    shown->awaits_arranging = shown->sorted || *shown->filter_text;
    if (!TBP_RESERVE(&shown->unarranged, source.row_count + 1, diag) ||
        !TBP_RESERVE(&shown->rows, source.row_count + 1, diag)) {
        shown->awaits_arranging = false;
        shown->rows.count = shown->table_rows = 0;
        return false;
    }

    uint64_t scope = take_scope(shown, &source, in_scope, context);
    if (!shown->awaits_arranging) {
        swap_rows(&shown->rows, &shown->unarranged);
    } else if (!same_table || source.rows || scope != shown->scope) {
        shown->rows.count = shown->unarranged.count;
        memcpy(shown->rows.items, shown->unarranged.items, shown->rows.count * sizeof(size_t));
    }

    shown->scope = scope;
    show_rows(shown);
    return true;
}

void list_take_arranged(list *shown, row_vector *arranged)
{
    swap_rows(&shown->rows, arranged);
    shown->awaits_arranging = false;
    show_rows(shown);
}

bool list_load(list *shown, table source, row_test *in_scope, const void *context, tbp_diag *diag)
{
    if (!list_load_unarranged(shown, source, in_scope, context, diag))
        return false;
    if (!shown->awaits_arranging)
        return true;
    arrangement how = list_arrangement(shown);
    bool ok = arrange_rows(&how, &shown->unarranged, diag);
    list_take_arranged(shown, &shown->unarranged);
    return ok;
}

void list_free(list *shown)
{
    free(shown->rows.items);
    free(shown->unarranged.items);
    *shown = (list){0};
}

size_t list_row(const list *shown)
{
    return shown->rows.count ? shown->rows.items[shown->cursor] : SIZE_MAX;
}

bool list_seek(list *shown, size_t row)
{
    if (shown->rows.count && list_row(shown) == row)
        return true;

    for (size_t at = 0; at < shown->rows.count; at++) {
        if (shown->rows.items[at] == row) {
            shown->cursor = at;
            return true;
        }
    }
    return false;
}

bool list_move(list *shown, const event *what)
{
    if (what->action == ACT_CLICK_ROW && what->argument < shown->rows.count) {
        shown->cursor = what->argument;
        return true;
    }
    return shown->rows.count &&
           move_within(&shown->cursor, shown->rows.count, shown->page, what->action);
}

void list_sort_by(list *shown, int index)
{
    bool again = shown->sorted && shown->sort_column == index;
    shown->descending = again ? !shown->descending : style_of(shown, index) > AS_ID;
    shown->sort_column = index;
    shown->sorted = true;
}

static int spare_room(const fitting *fit, int room)
{
    room += fit->gap;
    for (int i = 0; i < LIST_COLUMNS_MAX; i++)
        room -= fit->widths[i] ? fit->widths[i] + fit->gap : 0;
    return room;
}

/* -1 when only needed columns are left. */
static int most_dispensable(const list *shown, const int *widths)
{
    int found = -1, rank = 1;
    for (int i = 0; i < shown->column_count; i++) {
        if (widths[i] && shown->columns[i].dispensable >= rank) {
            found = i;
            rank = shown->columns[i].dispensable;
        }
    }
    return found;
}

/* Gives `spare` columns, which may be negative, to those of one style; returns what is left. */
static int share_out(const list *shown, int *widths, column_style style, int spare)
{
    for (int i = 0; i < shown->column_count; i++) {
        if (!widths[i] || style_of(shown, shown->columns[i].index) != style)
            continue;
        int most = style == AS_BAR ? WIDE_BAR : shown->columns[i].width;
        int width = TBP_MAX(TBP_MIN(widths[i] + spare, most), TBP_MIN(widths[i], TINY_NAME));
        spare -= width - widths[i];
        widths[i] = width;
    }
    return spare;
}

/* Names are cut short first, then minor columns go, then names take back what is left. */
static fitting fit_columns(const list *shown, int room)
{
    fitting fit = {.gap = 2};
    int name_room = TBP_MAX(SHORT_NAME, room / 5);
    for (int i = 0; i < shown->column_count; i++)
        fit.widths[i] = style_of(shown, shown->columns[i].index) == AS_NAME
                            ? TBP_MIN(shown->columns[i].width, name_room)
                            : shown->columns[i].width;

    for (int next;
         spare_room(&fit, room) < 0 && (next = most_dispensable(shown, fit.widths)) >= 0;) {
        if (fit.gap > 1 && shown->columns[next].dispensable <= VALUED_RANK)
            fit.gap = 1;
        else
            fit.widths[next] = 0;
    }

    int spare = share_out(shown, fit.widths, AS_NAME, spare_room(&fit, room));
    share_out(shown, fit.widths, AS_BAR, TBP_MAX(spare, 0));
    return fit;
}

static void draw_title(const list *shown, area place, int index)
{
    const column *about = &shown->source.kind->columns[index];
    bool is_sorted = shown->sorted && shown->sort_column == index;
    short_text title = format_short("%s%.56s",
                                    !is_sorted          ? ""
                                    : shown->descending ? "▼"
                                                        : "▲",
                                    about->title);
    if (is_text_style(about->style) || about->style == AS_TREND)
        put_text(place, 0, 0, ROLE_TITLE, title.text);
    else
        put_right(place, 0, ROLE_TITLE, title.text);
    if (about->key)
        add_hotspot(place, ACT_CLICK_TITLE, (size_t)index);
}

/* A name that is cut keeps the number at its end, which may be all that tells it from the next. */
static void draw_name(area place, const char *name)
{
    const char *end = name + strlen(name), *number = end;
    while (number > name && isdigit((unsigned char)number[-1]))
        number--;
    if (width_on(place, name) > place.width && 2 * (end - number) < place.width)
        put_text(cut_right(&place, (int)(end - number)), 0, 0, ROLE_TEXT, number);
    put_text(place, 0, 0, ROLE_TEXT, name);
}

static void draw_cell(area place, cell value, column_style style)
{
    if (style == AS_BAR)
        plot_bar(place, 0, ROLE_BAR, value.real / 100);
    else if (style == AS_TREND)
        plot_trend(place, ROLE_ACCENT, value.series, value.count);
    else if (style == AS_NAME)
        draw_name(place, cell_text(&value, style));
    else if (is_text_style(style))
        put_text(place, 0, 0, ROLE_TEXT, cell_text(&value, style));
    else
        put_right(place, 0, ROLE_TEXT, cell_text(&value, style));
}

static void draw_row(const list *shown, area line, size_t position, const fitting *fit)
{
    bool selected = position == shown->cursor;
    add_hotspot(line, ACT_CLICK_ROW, position);
    if (selected)
        fill(line, ROLE_SELECTED, L' ');

    /* In the margin, so that the selection shows without colour or attributes. */
    if (selected && line.x)
        put_glyph((area){line.on, line.x - 1, line.y, 1, line.height}, 0, 0, ROLE_ACCENT, L'▸');
    for (int i = 0; i < shown->column_count; i++) {
        if (!fit->widths[i])
            continue;

        area place = cut_left(&line, fit->widths[i]);
        bool is_picture = style_of(shown, shown->columns[i].index) >= AS_BAR;
        if (is_picture) /* reversed, a bar would read as its complement */
            fill(place, ROLE_TEXT, L' ');
        draw_cell(place, cell_at(shown, shown->rows.items[position], shown->columns[i].index),
                  style_of(shown, shown->columns[i].index));
        if (selected && !is_picture)
            recolour(place, ROLE_SELECTED);
        cut_left(&line, fit->gap);
    }
}

/* Only a moved cursor scrolls for good, so that a window that shrinks and grows is as it was. */
static size_t first_visible(list *shown, size_t visible)
{
    size_t top = shown->cursor >= shown->top + visible ? shown->cursor + 1 - visible : shown->top;
    top = TBP_MIN(TBP_MIN(top, shown->cursor), shown->rows.count - visible);
    if (shown->cursor != shown->drawn_cursor)
        shown->top = top;
    shown->drawn_cursor = shown->cursor;
    return top;
}

void list_draw_position(const list *shown, area in)
{
    if (*shown->filter_text)
        put_box_note(in, false,
                     format_short("/%.24s: %s of %s", shown->filter_text,
                                  format_count(shown->rows.count).text,
                                  format_count(shown->unfiltered_count).text)
                         .text);
    else if ((size_t)shown->page < shown->rows.count)
        put_box_note(in, false,
                     format_short("%s of %s", format_count(shown->cursor + 1).text,
                                  format_count(shown->rows.count).text)
                         .text);
}

void list_draw(list *shown, area in)
{
    if (!shown->source.kind)
        return;

    area titles = cut_top(&in, shown->untitled ? 0 : 1);
    shown->page = in.height;
    size_t visible = TBP_MIN((size_t)in.height, shown->rows.count),
           top = first_visible(shown, visible);
    for (size_t i = 0; i < visible; i++)
        measure_row(shown, shown->rows.items[top + i]);

    fitting fit = fit_columns(shown, in.width);
    for (int i = 0; i < shown->column_count; i++) {
        if (fit.widths[i]) {
            draw_title(shown, cut_left(&titles, fit.widths[i]), shown->columns[i].index);
            cut_left(&titles, fit.gap);
        }
    }

    for (size_t i = 0; i < visible; i++)
        draw_row(shown, part_of(in, 0, (int)i, in.width, 1), top + i, &fit);
    if (!shown->rows.count && *shown->filter_text)
        put_text(in, 0, 0, ROLE_QUIET,
                 shown->filter_has_stranger
                     ? "This table has no such column, and no row holds that text."
                     : "Nothing matches the filter.");
    list_draw_position(shown, in);
}

int draw_record(area in, int y, const table *source, size_t row)
{
    table single = {source->kind, source->data, 1, &row};
    for (int i = 1; i < source->kind->column_count && y < in.height; i++) {
        const column *about = &source->kind->columns[i];
        if (!about->title || about->style == AS_NAME || about->style >= AS_BAR ||
            !column_has_values(&single, i))
            continue;
        cell value = source->kind->get(source->data, row, i);
        const char *text = cell_text(&value, about->style);
        area line = part_of(in, 0, y++, in.width, 1);
        put_right(cut_right(&line, TBP_MIN(width_on(in, text) + 1, 2 * in.width / 3)), 0, ROLE_TEXT,
                  text);
        put_text(line, 0, 0, ROLE_QUIET, about->title);
    }
    return y;
}
