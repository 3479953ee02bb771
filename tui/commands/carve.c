#include "core/session/space_document.h"
#include "tui/commands/command.h"
#include "tui/commands/console.h"
#include "tui/tables/exploration.h"
#include "tui/tables/filter.h"

#include <string.h>

static bool cut_unless(const char *condition, const table *rows, tbp_carving *carving,
                       tbp_diag *diag)
{
    row_filter wanted;
    filter_parse(&wanted, condition, rows->kind);
    bool is_comparison = wanted.count > 0 && strlen(condition) < FILTER_MAX;
    for (int i = 0; i < wanted.count; i++)
        is_comparison &= wanted.terms[i].column >= 0;
    if (!is_comparison)
        return tbp_fail(diag,
                        "--require: \"%s\" compares no column; write it like 'local_bytes<=0'",
                        condition);

    for (size_t row = 0; row < rows->row_count; row++)
        if (carving->ratings[row].fate != TBP_FATE_UNRATED && !filter_keeps(&wanted, rows, row))
            carving->ratings[row].fate = TBP_FATE_CUT;
    return true;
}

static bool apply_thresholds(const invocation *call, tbp_space_document *doc, tbp_diag *diag)
{
    TBP_AUTO(configurations) described = {0};
    bool ok = describe_configurations(&described, doc->space, NULL, doc->carving, diag);
    table rows = configurations_table(&described);
    for (size_t i = 0; ok && i < call->values[OPT_REQUIRE].count; i++)
        ok = cut_unless(call->values[OPT_REQUIRE].items[i], &rows, doc->carving, diag);
    return ok;
}

static bool carve(const invocation *call, tbp_space_document *doc, tbp_diag *diag)
{
    tbp_leniency leniency = {option_real(call, OPT_SLACK, 0), option_real(call, OPT_KEEP, 0)};
    return tbp_space_rate(doc, option_value(call, OPT_GPU), option_value(call, OPT_FAITHFUL),
                          diag) &&
           apply_thresholds(call, doc, diag) && tbp_carve(doc->carving, leniency, diag);
}

static void review(const invocation *call, const tbp_space_document *doc, tbp_diag *diag)
{
    const tbp_carving *carving = doc->carving;
    double share = 100 * (double)carving->kept / (double)carving->rated;
    if (!option_value(call, OPT_GPU) && !tbp_find_column(doc->table, "blocks_per_sm") &&
        !tbp_find_column(doc->table, "utilization"))
        tbp_warn(diag, "occupancy is worked out for %s; choose another GPU with --gpu",
                 doc->gpu.name);

    if (share > option_real(call, OPT_KEEP, 100))
        tbp_warn(diag, "the front alone is %s of the space, and all of it is kept",
                 format_percent(share).text);
    if (!carving->kept)
        tbp_warn(diag, "no configuration fits the GPU and meets every --require");
}

static bool print(const invocation *call, const tbp_carving *carving, const table *kept,
                  tbp_diag *diag)
{
    table summary = carving_table(carving);
    console_end_progress();
    if (option_value(call, OPT_CSV))
        return print_table(call, kept, diag);
    if (option_value(call, OPT_JSON))
        return print_json_with_tables(stdout, record_json(&summary, 0), kept, 1, diag);

    print_record_text(stdout, &summary, 0);
    print_section("", *kept);
    return true;
}

static bool report(const invocation *call, const tbp_space_document *doc, tbp_diag *diag)
{
    TBP_AUTO(configurations) described = {0};
    TBP_AUTOFREE size_t *rows = tbp_alloc(doc->space->row_count, sizeof *rows, diag);
    if (!rows || !describe_configurations(&described, doc->space, NULL, doc->carving, diag))
        return false;

    table listed = {&described.kind, &described, 0, rows};
    for (size_t row = 0; row < doc->space->row_count; row++)
        if (option_value(call, OPT_ALL_ROWS) || tbp_is_kept(doc->carving, row))
            rows[listed.row_count++] = row;

    review(call, doc, diag);
    return print(call, doc->carving, &listed, diag);
}

static int run(const invocation *call, tbp_diag *diag)
{
    if (option_value(call, OPT_KEEP) && option_value(call, OPT_SLACK)) {
        tbp_set_error(diag, "choose one of --keep and --slack");
        return EXIT_USAGE;
    }
    TBP_AUTOPTR(tbp_space_document) doc =
        tbp_space_open(call->arguments.items[0], NULL, columns_as_asked(call), false, diag);
    bool ok = doc && carve(call, doc, diag) && report(call, doc, diag);
    return exit_status(ok);
}

const command carve_command = {
    .name = "carve",
    .usage = "TABLE",
    .summary = "keep the few configurations that are worth timing",
    .example = "carve variants.csv --gpu rtx2060 --keep 4",
    .options = FORMAT_OPTIONS | COLUMN_OPTIONS | OPTION(OPT_GPU) | OPTION(OPT_KEEP) |
               OPTION(OPT_SLACK) | OPTION(OPT_REQUIRE) | OPTION(OPT_FAITHFUL) |
               OPTION(OPT_ALL_ROWS),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
