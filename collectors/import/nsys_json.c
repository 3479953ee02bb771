/* `nsys stats --format json`: a list with an object for each row, whose keys are the titles. */
#include "collectors/import/headings.h"
#include "collectors/import/import.h"
#include "collectors/import/json_items.h"

typedef struct {
    tbp_ledger ledger;
    tbp_pool titles;
    tbp_headings headings; /* by title */
} reader;

static void reader_free(reader *in)
{
    tbp_ledger_free(&in->ledger);
    tbp_pool_free(&in->titles);
    free(in->headings.items);
}

/* NULL on failure. */
static const tbp_heading *heading_of(reader *in, const char *title, tbp_diag *diag)
{
    size_t number;
    bool ok = tbp_pool_add(&in->titles, title, &number, diag) && tbp_check_size(0, number, diag) &&
              (number < in->headings.count ||
               TBP_PUSH(&in->headings, tbp_heading_of(title, TBP_NSYS), diag));
    return ok ? &in->headings.items[number] : NULL;
}

static bool take_row(void *context, tbp_json_item row, tbp_diag *diag)
{
    reader *in = context;
    if (!*tbp_json_item_text(row, "GrdX") && !*tbp_json_item_text(row, "GridXYZ"))
        return true;

    bool ok = tbp_ledger_begin(&in->ledger, diag);
    for (size_t i = 0; ok && i < row.count; i++) {
        const tbp_heading *heading = heading_of(in, row.members[i].name, diag);
        ok = heading && tbp_put_under(&in->ledger, heading, row.members[i].text, diag);
    }
    return ok;
}

/* Where the list of launches begins, perhaps after messages and other reports; NULL if there is no
 * list. */
static const char *find_list(const char *head)
{
    const char *title = strstr(head, "\"GrdX\""), *found = NULL;
    title = title ? title : strstr(head, "\"GridXYZ\"");
    for (const char *at = head; (at = strchr(at, '[')) && (!found || (title && at < title)); at++)
        if ((at == head || at[-1] == '\n' || at[-1] == '\r') &&
            at[1 + strspn(at + 1, " \t\r\n")] == '{')
            found = at;
    return found;
}

static bool detect(const tbp_source *source)
{
    const char *list = find_list(source->head);
    return list && !strstr(list, "\"ph\"") &&
           (tbp_has_launch_titles(list) || tbp_has_summary_titles(list));
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    if (!tbp_has_launch_titles(source->head))
        return tbp_refuse_summary(source->path, TBP_NSYS, diag);

    TBP_AUTO(reader) in = {.ledger = tbp_ledger_for(tbp_stream_name(source->stream), TBP_NSYS)};
    in.ledger.names_hold_ranges = true;
    tbp_stream_skip(source->stream, (size_t)(find_list(source->head) - source->head));

    bool is_whole;
    return tbp_read_json_items(source->stream, &(tbp_json_taker){"", take_row}, 1, &in, &is_whole,
                               diag) &&
           (is_whole || tbp_note_cut_off(builder, diag)) &&
           (!tbp_json_goes_on_with(source->stream, "\"GrdX\"") ||
            tbp_note_second_list(builder, diag)) &&
           tbp_ledger_finish(&in.ledger, builder, diag);
}

const tbp_importer tbp_nsys_json_importer = {"nsys-json", detect, read_source,
                                             .may_follow_output = false};
