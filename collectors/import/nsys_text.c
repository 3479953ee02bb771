/* What `nsys stats` prints for people: a title row, a ruler of dashes, and rows under it. */
#include "collectors/import/headings.h"
#include "collectors/import/import.h"
#include "core/base/text.h"

static const char clip_mark[] = "\u2026";

typedef struct {
    size_t start, end; /* in characters */
    char *text;        /* in the present row */
} field;

typedef struct {
    tbp_ledger ledger;
    tbp_headings headings;
    TBP_VECTOR(field) fields;
    char *titles; /* the last line, if it has those of a list of launches */
    bool is_in_table, has_more;
    size_t clipped_names, clipped_numbers;
} reader;

static void reader_free(reader *in)
{
    tbp_ledger_free(&in->ledger);
    free(in->headings.items);
    free(in->fields.items);
    free(in->titles);
}

static bool is_ruler(const char *line)
{
    return !line[strspn(line, "+- ")] && strchr(line, '-');
}

/* False if the line ends before its last field begins. */
static bool cut_fields(reader *in, char *line)
{
    const char *at = line;
    size_t column = 0;
    bool is_whole = true;
    for (field *one = in->fields.items; one < TBP_END(&in->fields); one++) {
        for (; *at && column < one->start; column++)
            tbp_next_character(&at);
        char *start = line + (at - line);
        is_whole = *at != '\0';
        for (; *at && column < one->end; column++)
            tbp_next_character(&at);

        char *end = line + (at - line);
        if (*at) {
            tbp_next_character(&at);
            column++;
        }
        *end = '\0';
        one->text = tbp_trim(start);
    }
    return is_whole;
}

static bool start_table(reader *in, const char *ruler, tbp_diag *diag)
{
    for (const char *at = ruler; (at = strchr(at, '-')); at += strspn(at, "-"))
        if (!TBP_PUSH(&in->fields,
                      ((field){(size_t)(at - ruler), (size_t)(at - ruler) + strspn(at, "-"), NULL}),
                      diag))
            return false;

    cut_fields(in, in->titles);
    for (const field *one = in->fields.items; one < TBP_END(&in->fields); one++)
        if (!TBP_PUSH(&in->headings, tbp_heading_of(one->text, TBP_NSYS), diag))
            return false;
    return in->is_in_table = true;
}

static bool is_launch(const reader *in)
{
    for (size_t i = 0; i < in->fields.count; i++)
        if (tbp_heads_grids(&in->headings.items[i]))
            return *in->fields.items[i].text && strcmp(in->fields.items[i].text, "None") != 0;
    return false;
}

/* A number that was clipped is unknown, and so is a shape with such a side. */
static bool take_launch(reader *in, tbp_diag *diag)
{
    bool ok = tbp_ledger_begin(&in->ledger, diag), is_clipped[TBP_FIELD_COUNT] = {0};
    for (size_t i = 0; ok && i < in->fields.count; i++) {
        const tbp_heading *heading = &in->headings.items[i];
        const char *text = in->fields.items[i].text;
        bool clipped = is_clipped[heading->field] = tbp_ends_with(text, clip_mark);
        in->clipped_names += clipped && heading->field == TBP_FIELD_KERNEL;
        in->clipped_numbers += clipped && heading->field < TBP_NUMBER_FIELD_COUNT;
        if (!clipped || heading->field == TBP_FIELD_KERNEL)
            ok = tbp_put_under(&in->ledger, heading, text, diag);
    }

    for (tbp_field x = TBP_FIELD_GRID_X; x <= TBP_FIELD_BLOCK_X; x += 3)
        if (is_clipped[x + 1] || is_clipped[x + 2])
            *tbp_ledger_number(&in->ledger, x) = TBP_UNKNOWN;
    return ok;
}

/* Other reports may come before and after. Only the first that lists launches is read. */
static bool take_line(reader *in, char *line, bool was_ended, tbp_builder *builder, tbp_diag *diag)
{
    if (in->is_in_table) {
        in->is_in_table = line[strspn(line, " ")] && !is_ruler(line);
        bool is_whole = in->is_in_table && cut_fields(in, line);
        if (in->is_in_table && !was_ended && !is_whole)
            return tbp_note_cut_off(builder, diag);
        return !is_whole || !is_launch(in) || take_launch(in, diag);
    }
    if (in->fields.count) {
        in->has_more |= tbp_has_launch_titles(line);
        return true;
    }
    if (in->titles && is_ruler(line))
        return start_table(in, line, diag);

    free(in->titles);
    in->titles = NULL;
    return !tbp_has_launch_titles(line) || (in->titles = tbp_format(diag, "%s", line)) != NULL;
}

static bool note_clipping(const reader *in, tbp_builder *builder, tbp_diag *diag)
{
    static const char remedy[] = "give nsys stats --format csv";
    return (!in->clipped_names ||
            tbp_builder_note(
                builder, diag,
                "%zu launches have clipped names, so different kernels may pass as one; %s",
                in->clipped_names, remedy)) &&
           (!in->clipped_numbers ||
            tbp_builder_note(builder, diag, "%zu numbers are clipped, and so unknown; %s",
                             in->clipped_numbers, remedy));
}

static bool is_over_ruler(const char *head, const char *title)
{
    const char *at = strstr(head, title);
    if (!at)
        return false;
    at += strcspn(at, "\r\n");
    at += strspn(at, "\r\n");
    return tbp_starts_with(at + strspn(at, "+ "), "--");
}

static bool detect(const tbp_source *source)
{
    const char *head = source->head;
    if (tbp_has_launch_titles(head))
        return is_over_ruler(head, "GrdX") || is_over_ruler(head, "GridXYZ");
    return tbp_has_summary_titles(head) &&
           (is_over_ruler(head, "Total Time") || is_over_ruler(head, "TAvg"));
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    tbp_stream *stream = source->stream;
    TBP_AUTO(reader) in = {.ledger = tbp_ledger_for(tbp_stream_name(stream), TBP_NSYS)};
    in.ledger.names_hold_ranges = true;

    tbp_span line;
    tbp_read read = tbp_stream_as_text(stream, diag) ? TBP_READ_OK : TBP_READ_FAILED;
    while (read == TBP_READ_OK && (read = tbp_stream_line(stream, &line, diag)) == TBP_READ_OK) {
        if (!tbp_stream_progress(stream, diag))
            return false;
        if (!take_line(&in, line.data, tbp_stream_line_was_ended(stream), builder, diag))
            return tbp_stream_fail(stream, diag, "%s", diag->error);
    }

    if (read == TBP_READ_END && !in.fields.count)
        return tbp_refuse_summary(source->path, TBP_NSYS, diag);
    return read == TBP_READ_END && note_clipping(&in, builder, diag) &&
           (!in.has_more || tbp_note_second_list(builder, diag)) &&
           tbp_ledger_finish(&in.ledger, builder, diag);
}

const tbp_importer tbp_nsys_text_importer = {"nsys-text", detect, read_source,
                                             .may_follow_output = true};
