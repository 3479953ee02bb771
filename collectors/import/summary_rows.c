#include "collectors/import/summary_rows.h"

#include "core/base/text.h"
#include "core/io/labels.h"

#include <inttypes.h>

/* Of one column, over the rows that are surely launches. */
typedef struct {
    double count, sum, least, most;
    double part; /* the sum since the last row that may be a summary */
} column_sums;

typedef struct {
    const tbp_table_rows *table;
    size_t *uses;   /* by text: how many rows it names */
    bool *is_label; /* by text */
    column_sums sums[TBP_LAST_SUMMED + 1];
} audit;

static void audit_free(audit *in)
{
    free(in->uses);
    free(in->is_label);
}

static size_t name_of(const audit *in, size_t row)
{
    return TBP_MEMBER(&in->table->rows, row, values[TBP_KERNEL]);
}

static double value_of(const audit *in, size_t row, int column)
{
    return tbp_real(tbp_series_at(TBP_SERIES_OF(&in->table->rows, values) + column, row));
}

static bool find_labels(audit *in, tbp_diag *diag)
{
    const tbp_pool *texts = &in->table->texts;
    in->uses = tbp_alloc(texts->strings.count, sizeof *in->uses, diag);
    in->is_label = tbp_alloc(texts->strings.count, sizeof *in->is_label, diag);
    if (!in->uses || !in->is_label)
        return false;

    for (size_t row = 0; row < in->table->rows.count; row++)
        in->uses[name_of(in, row)]++;
    for (size_t i = 0; i < texts->strings.count; i++) {
        const char *name = texts->strings.items[i];
        in->is_label[i] =
            !*name || tbp_is_total_label(name) || (in->uses[i] == 1 && tbp_is_summary_label(name));
    }
    return true;
}

static void add_up(audit *in, int column)
{
    column_sums *sums = &in->sums[column];
    sums->least = INFINITY;
    for (size_t row = 0; row < in->table->rows.count; row++) {
        double value = value_of(in, row, column);
        if (!isnan(value) && !in->is_label[name_of(in, row)])
            *sums = (column_sums){sums->count + 1, sums->sum + value, fmin(sums->least, value),
                                  fmax(sums->most, value), 0};
    }
}

/* A spreadsheet shows fewer digits than it adds. */
static bool is_near(double value, double expected)
{
    return expected > 0 && fabs(value - expected) <= 0.5 + expected / 50;
}

static double statistic(const column_sums *sums, const char *name)
{
    if (tbp_same_key(name, "min") || tbp_same_key(name, "max"))
        return tbp_same_key(name, "min") ? sums->least : sums->most;
    bool is_mean =
        tbp_same_key(name, "average") || tbp_same_key(name, "avg") || tbp_same_key(name, "mean");
    return is_mean ? sums->sum / sums->count : sums->sum;
}

/* A row of totals that has only other columns' counts too. */
static bool sums_up(const audit *in, size_t row)
{
    const char *name = in->table->texts.strings.items[name_of(in, row)];
    bool is_total = tbp_is_total_label(name), is_empty = true;
    for (int column = 0; column <= TBP_LAST_SUMMED; column++) {
        const column_sums *sums = &in->sums[column];
        double value = value_of(in, row, column);
        is_empty &= isnan(value);
        if (is_near(value, sums->sum) && (is_total || sums->count > 1))
            return true;
        if (is_total ? is_near(value, sums->part)
                     : sums->count > 1 && is_near(value, statistic(sums, name)))
            return true;
    }
    return is_total && is_empty && in->uses[name_of(in, row)] == 1;
}

/* In a language that labels.c does not know: the last row, with a name of its own, is the sum of
 * the others. */
static bool looks_like_total(const audit *in, size_t row)
{
    enum { ENOUGH_ROWS = 4 };
    const column_sums *sums = &in->sums[TBP_DURATION_NS];
    if (in->is_label[name_of(in, row)])
        return in->uses[name_of(in, row)] == 1 &&
               tbp_is_total_label(in->table->texts.strings.items[name_of(in, row)]);
    return row + 1 == in->table->rows.count && in->uses[name_of(in, row)] == 1 &&
           sums->count > ENOUGH_ROWS && 2 * value_of(in, row, TBP_DURATION_NS) == sums->sum;
}

bool tbp_drop_summary_rows(tbp_table_rows *table, tbp_builder *builder, tbp_diag *diag)
{
    TBP_AUTO(audit) in = {.table = table};
    TBP_AUTOFREE uint32_t *kept = tbp_alloc(table->rows.count, sizeof *kept, diag);
    if (!kept || !find_labels(&in, diag))
        return false;
    for (int column = 0; column <= TBP_LAST_SUMMED; column++)
        add_up(&in, column);

    size_t count = 0;
    for (uint32_t row = 0; row < table->rows.count; row++) {
        bool is_label = in.is_label[name_of(&in, row)], is_dropped = is_label && sums_up(&in, row);
        for (int column = 0; column <= TBP_LAST_SUMMED; column++)
            in.sums[column].part =
                is_dropped ? 0 : in.sums[column].part + fmax(value_of(&in, row, column), 0);

        bool is_first_dropped = is_dropped && count == row;
        if ((is_first_dropped || (!is_dropped && looks_like_total(&in, row))) &&
            !tbp_builder_note(
                builder, diag, "line %" PRIu64 ", \"%.80s\", %s",
                TBP_MEMBER(&table->rows, row, line), table->texts.strings.items[name_of(&in, row)],
                is_dropped
                    ? "sums up other rows; such rows are left out"
                    : "looks like a total, but is taken for a launch; remove it if it is none"))
            return false;
        if (!is_dropped)
            kept[count++] = row;
    }
    return tbp_records_choose(&table->rows.all, kept, count, diag);
}
