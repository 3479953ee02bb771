/* Nsight Compute's plain text: a line for each launch, then tables cut by rulers of dashes. */
#include "collectors/import/import.h"
#include "collectors/import/ledger.h"
#include "core/base/text.h"

#include <ctype.h>
#include <string.h>

static const char context_mark[] = ", Context ", stream_mark[] = ", Stream ",
                  summary_mark[] = ", Invocations ";

typedef struct {
    tbp_ledger ledger;
    uint64_t process;
    char section[TBP_METRIC_NAME_MAX];
    bool has_titles;                 /* a table's came before its first ruler */
    bool awaits_ruler;               /* a table has rows, and is not closed yet */
    size_t unit_at, value_at, width; /* of the table in progress; the width is 0 outside one */
} reader;

static char *find_last(char *text, const char *part)
{
    char *last = NULL;
    for (char *at = text; (at = strstr(at, part)); at++)
        last = at;
    return last;
}

static bool has_number_after(const char *text, const char *mark)
{
    const char *at = strstr(text, mark);
    return at && isdigit((unsigned char)at[strlen(mark)]);
}

static bool is_launch_line(const char *line)
{
    return has_number_after(line, context_mark) && has_number_after(line, stream_mark);
}

static bool put(reader *in, tbp_field field, const char *name, const char *text, tbp_diag *diag)
{
    return tbp_ledger_put(&in->ledger, (tbp_reading){field, name, "", text, NULL}, diag);
}

/* "NAME (grid)x(block)" or, in older versions, "NAME, DATE". Names hold anything, so from the
 * right. */
static bool take_name(reader *in, char *text, tbp_diag *diag)
{
    char *block = tbp_ends_with(text, ")") ? find_last(text, ")x(") : NULL;
    if (block) {
        block[1] = '\0';
        char *grid = strrchr(text, '(');
        if (!put(in, TBP_FIELD_BLOCK, "the block", block + 2, diag) ||
            !put(in, TBP_FIELD_GRID, "the grid", grid ? grid : "(", diag))
            return false;
        if (grid)
            *grid = '\0';
    } else {
        char *date = find_last(text, ", ");
        if (date && isdigit((unsigned char)date[2]) && strchr(date, ':'))
            *date = '\0';
    }
    return put(in, TBP_FIELD_KERNEL, "", tbp_trim(text), diag);
}

static bool take_launch(reader *in, char *line, tbp_diag *diag)
{
    char *facts = find_last(line, context_mark);
    if (facts)
        *facts++ = '\0';
    in->width = 0;
    if (!tbp_ledger_begin(&in->ledger, diag) || !take_name(in, line, diag))
        return false;

    *tbp_ledger_number(&in->ledger, TBP_FIELD_PROCESS) = in->process;
    *tbp_ledger_number(&in->ledger, TBP_FIELD_ID) = in->ledger.current_place;
    while (facts) { /* "Context 1, Stream 7, Device 0, CC 7.5" */
        char *value = tbp_trim(strsep(&facts, ","));
        const char *name = strsep(&value, " ");
        tbp_field field = tbp_ledger_field(&in->ledger, name);
        if (value && field < TBP_NUMBER_FIELD_COUNT && !put(in, field, name, value, diag))
            return false;
    }
    return true;
}

/* Only tables of three columns hold a metric a row. */
static void take_ruler(reader *in, const char *line)
{
    size_t starts[3] = {0}, count = 0;
    for (size_t at = 0; line[at]; at++)
        if (line[at] == '-' && (!at || line[at - 1] == ' ') && count++ < TBP_COUNT_OF(starts))
            starts[count - 1] = at;
    in->awaits_ruler = false;
    in->unit_at = starts[1];
    in->value_at = starts[2];
    in->width = count == TBP_COUNT_OF(starts) ? (size_t)(strrchr(line, '-') - line) + 1 : 0;
}

static bool take_metric(reader *in, tbp_span line, tbp_diag *diag)
{
    char *text = line.data;
    if (line.size < in->width || text[in->unit_at - 1] != ' ' || text[in->value_at - 1] != ' ') {
        in->width =
            0; /* a paragraph of advice, or the blank line that closes the raw page's table */
        in->awaits_ruler &= line.size > 0;
        return true;
    }

    in->awaits_ruler = true;
    text[in->unit_at - 1] = text[in->value_at - 1] = '\0';
    const char *name = tbp_trim(text);
    tbp_reading metric = {tbp_ledger_field(&in->ledger, name), name, tbp_trim(text + in->unit_at),
                          tbp_trim(text + in->value_at), in->section};
    return metric.field == TBP_FIELD_METRIC_NAME || tbp_ledger_put(&in->ledger, metric, diag);
}

static bool take_line(reader *in, tbp_span line, tbp_diag *diag)
{
    static const char section_mark[] = "Section: ";
    const char *text = line.data + strspn(line.data, " ");
    if (is_launch_line(text))
        return take_launch(in, line.data, diag);

    if (*text == '[' && strchr(text, '@')) /* "[1234] program@host" */
        in->process = strtoull(text + 1, NULL, 10);
    if (!in->ledger.count)
        return true;

    if (tbp_starts_with(text, section_mark))
        snprintf(in->section, sizeof in->section, "%s", text + strlen(section_mark));
    else if (*text == '-' && !text[strspn(text, "- ")])
        take_ruler(in, line.data);
    else if (!in->width && tbp_starts_with(text, "Metric Name"))
        in->has_titles = true;
    else if (in->width)
        return take_metric(in, line, diag);
    else if (*text == '<' && isdigit((unsigned char)text[1]) && strchr(text, ',') &&
             tbp_ends_with(text, ">"))
        return tbp_ledger_add_range(&in->ledger, strchr(text, ',') + 1,
                                    strlen(strchr(text, ',')) - 2, diag); /* "<0,name>" */
    return true;
}

static bool detect(const tbp_source *source)
{
    if (strstr(source->head, "\"traceEvents\""))
        return false;
    return is_launch_line(source->head) ||
           (has_number_after(source->head, summary_mark) && strstr(source->head, "Section: ")) ||
           strstr(source->head, "== No kernels were profiled");
}

static bool read_lines(reader *in, tbp_stream *stream, tbp_builder *builder, tbp_diag *diag)
{
    tbp_span line;
    tbp_read read;
    bool ends_in_heading = false; /* which is all that is indented by two */
    while ((read = tbp_stream_line(stream, &line, diag)) == TBP_READ_OK) {
        if (!tbp_stream_progress(stream, diag) ||
            !tbp_note_profiler_message(line.data, builder, diag))
            return false;
        ends_in_heading =
            line.size > 2 ? strspn(line.data, " ") == 2 &&
                                (is_launch_line(line.data) || !tbp_stream_line_was_ended(stream))
                          : ends_in_heading;
        if (!take_line(in, line, diag))
            return tbp_stream_fail(stream, diag, "%s", diag->error);
    }
    /* The raw page has no sections, and an editor may have dropped its last, blank line. */
    bool is_cut = in->awaits_ruler && (*in->section || !in->has_titles ||
                                       (!in->width && !tbp_stream_line_was_ended(stream)));
    return read == TBP_READ_END &&
           (!(is_cut || ends_in_heading) || tbp_note_cut_off(builder, diag));
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    if (!is_launch_line(source->head) && has_number_after(source->head, summary_mark))
        return tbp_refuse_summary(source->path, TBP_NCU, diag);

    reader in = {.ledger = tbp_ledger_for(tbp_stream_name(source->stream), TBP_NCU)};
    bool ok = tbp_stream_as_text(source->stream, diag) &&
              read_lines(&in, source->stream, builder, diag) &&
              tbp_ledger_finish(&in.ledger, builder, diag);
    tbp_ledger_free(&in.ledger);
    return ok;
}

const tbp_importer tbp_ncu_text_importer = {"ncu-text", detect, read_source,
                                            .may_follow_output = true};
