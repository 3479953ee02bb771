#include "tui/commands/command.h"
#include "tui/tables/tables.h"

enum { LAUNCH, CLUSTER, REPRESENTATIVE, COUNT };

static cell get_membership(const void *data, size_t launch, int index)
{
    const tbp_cluster *cluster = tbp_cluster_of(data, launch);
    const size_t values[COUNT] = {launch, cluster->members[0], cluster->representative};
    return count_cell(values[index]);
}

static const column columns[COUNT] = {
    [LAUNCH] = {.key = "launch", .style = AS_ID},
    [CLUSTER] = {.key = "cluster", .style = AS_ID},
    [REPRESENTATIVE] = {.key = "representative", .style = AS_ID},
};

static const table_kind membership_kind = {"launches", columns, COUNT, get_membership};

static bool print(const invocation *call, const tbp_analysis *state, const table *membership,
                  tbp_diag *diag)
{
    table clusters = clusters_table(state);
    if (option_value(call, OPT_CSV))
        return print_table(call, membership, diag);
    if (option_value(call, OPT_JSON))
        return print_json_with_tables(stdout, json_object(), (table[]){clusters, *membership}, 2,
                                      diag);

    print_table_text(stdout, &clusters);
    putchar('\n');
    print_summary(stdout, state);
    return true;
}

static bool report(const invocation *call, const tbp_analysis *state, tbp_diag *diag)
{
    TBP_AUTOFREE size_t *launches = tbp_alloc(state->sample->launch_count, sizeof *launches, diag);
    table membership = {&membership_kind, state->sample, 0, launches};
    for (size_t launch = 0; launches && launch < state->doc->profile->launch_count; launch++)
        if (tbp_cluster_of(state->sample, launch))
            launches[membership.row_count++] = launch;
    return launches && print(call, state, &membership, diag);
}

const command clusters_command = {
    .name = "clusters",
    .usage = "PROFILE",
    .summary = "list the clusters; with --csv, each launch's cluster",
    .example = "clusters app.tbp --inter 0.05",
    .options = FORMAT_OPTIONS | PLANNING_OPTIONS,
    .least_arguments = 1,
    .most_arguments = 1,
    .prefers_paper = true,
    .report = report,
};
