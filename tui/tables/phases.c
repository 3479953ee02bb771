#include "tui/tables/phases.h"

#include "core/profile/communication.h"

typedef struct {
    const tbp_profile *profile;
    tbp_work_unit unit;
    const bool *communicates;
} measuring;

static double work_of(const void *context, size_t launch)
{
    const measuring *in = context;
    return (double)tbp_work_in(in->profile, in->unit, launch);
}

static double duration_of(const void *context, size_t launch)
{
    return tbp_real(tbp_value(((const measuring *)context)->profile, launch, TBP_DURATION_NS));
}

static double communication_of(const void *context, size_t launch)
{
    const measuring *in = context;
    return in->communicates[tbp_value(in->profile, launch, TBP_KERNEL)] ? duration_of(in, launch)
                                                                        : 0;
}

bool phase_costs_init(phase_costs *costs, const tbp_phases *phases, tbp_diag *diag)
{
    TBP_AUTOFREE bool *communicates = tbp_mark_communication(phases->profile, diag);
    measuring in = {phases->profile, tbp_choose_work_unit(phases->profile), communicates};
    *costs = (phase_costs){0};
    if (!communicates)
        return false;

    costs->work = tbp_sum_by_phase(phases, work_of, &in, diag);
    costs->duration_ns = tbp_sum_by_phase(phases, duration_of, &in, diag);
    costs->communication_ns = tbp_sum_by_phase(phases, communication_of, &in, diag);
    return costs->work && costs->duration_ns && costs->communication_ns &&
           phase_tree_init(&costs->tree, phases, costs->work, diag);
}

static double covered_work_of(const void *context, size_t launch)
{
    const tbp_sample *sample = context;
    return tbp_cluster_of(sample, launch) ? (double)tbp_work(sample->study, launch) : 0;
}

static double simulated_work_of(const void *sample, size_t launch)
{
    const tbp_cluster *cluster = tbp_cluster_of(sample, launch);
    return cluster && cluster->representative == launch ? cluster->simulated_work : 0;
}

bool phase_costs_take_sample(phase_costs *costs, const tbp_sample *sample, tbp_diag *diag)
{
    free(costs->covered_work);
    free(costs->simulated_work);
    costs->covered_work = tbp_sum_by_phase(costs->tree.phases, covered_work_of, sample, diag);
    costs->simulated_work = tbp_sum_by_phase(costs->tree.phases, simulated_work_of, sample, diag);
    return costs->covered_work && costs->simulated_work;
}

void phase_costs_free(phase_costs *costs)
{
    phase_tree_free(&costs->tree);
    free(costs->work);
    free(costs->duration_ns);
    free(costs->communication_ns);
    free(costs->covered_work);
    free(costs->simulated_work);
    *costs = (phase_costs){0};
}

enum {
    TREE,
    SHORT_ID,
    ID,
    NAME,
    KIND,
    DEPTH,
    LAUNCHES,
    FIRST_LAUNCH,
    PERIOD,
    REPEATS,
    DURATION,
    SHARE,
    BAR,
    COMMUNICATION,
    SAMPLE,
    WORK,
    COUNT
};

static const column columns[COUNT] = {
    [TREE] = {NULL, "phase", AS_NAME, 0},
    [SHORT_ID] = {NULL, "id", AS_TEXT, 2},
    [ID] = {"phase", NULL, AS_TEXT, 0},
    [NAME] = {"name", NULL, AS_TEXT, 0},
    [KIND] = {"kind", NULL, AS_TEXT, 0},
    [DEPTH] = {"depth", NULL, AS_COUNT, 0},
    [LAUNCHES] = {"launches", "launches", AS_COUNT, 1},
    [FIRST_LAUNCH] = {"first_launch", NULL, AS_COUNT, 0},
    [PERIOD] = {"period_launches", NULL, AS_COUNT, 0},
    [REPEATS] = {"repeats", NULL, AS_COUNT, 0},
    [DURATION] = {"duration_ns", "time", AS_NANOSECONDS, 0},
    [SHARE] = {"share_pct", "share", AS_PERCENT, 0},
    [BAR] = {NULL, "", AS_BAR, 7},
    [COMMUNICATION] = {"communication_ns", "comm.", AS_NANOSECONDS, 8},
    [SAMPLE] = {"sample_pct", "sample", AS_PERCENT, 1},
    [WORK] = {"work", NULL, AS_AMOUNT, 0},
};

static cell sum_cell(double sum)
{
    return count_cell(sum < 0x1p63 ? (uint64_t)sum : TBP_UNKNOWN);
}

static cell get(const void *data, size_t row, int index)
{
    static const char *const kinds[] = {"program", "context", "repeat", "turn", "range"};
    const phase_costs *costs = data;
    const tbp_phases *phases = costs->tree.phases;
    const tbp_phase *phase = &phases->all.items[row];
    size_t root = costs->tree.root == TBP_NO_PHASE ? 0 : costs->tree.root;
    bool is_repeat = phase->kind == TBP_PHASE_REPEAT;

    switch (index) {
    case TREE:
        return phase_name_cell(&costs->tree, row);
    case SHORT_ID:
        return is_repeat || phase->kind == TBP_PHASE_TURN ? phase_id_cell(phases, row)
                                                          : text_cell("");
    case ID:
        return phase_id_cell(phases, row);
    case NAME:
        return phase->kind == TBP_PHASE_RANGE ? text_cell(tbp_range_name(phases, row))
                                              : (cell){.own = phase_label(phases, row)};
    case KIND:
        return text_cell(kinds[phase->kind]);
    case DEPTH:
        return count_cell(phase->depth);
    case LAUNCHES:
        return count_cell(phase->count);
    case FIRST_LAUNCH:
        return count_cell(is_repeat || phase->kind == TBP_PHASE_TURN
                              ? *tbp_phase_launches(phases, row)
                              : TBP_UNKNOWN);
    case PERIOD:
        return count_cell(is_repeat ? phase->period : TBP_UNKNOWN);
    case REPEATS:
        return count_cell(is_repeat ? phase->turns : TBP_UNKNOWN);
    case DURATION:
        return sum_cell(costs->duration_ns[row]);
    case SHARE:
        return real_cell(100 * costs->work[row] / costs->work[0]);
    case BAR:
        return real_cell(100 * costs->work[row] / costs->work[root]);
    case COMMUNICATION:
        return sum_cell(costs->communication_ns[0] > 0 ? costs->communication_ns[row] : NAN);
    case SAMPLE:
        if (!costs->covered_work || !costs->simulated_work)
            return real_cell(NAN);
        return real_cell(100 * costs->simulated_work[row] / costs->covered_work[row]);
    default:
        return sum_cell(costs->work[row]);
    }
}

table phases_table(const phase_costs *costs)
{
    static const table_kind kind = {"phases", columns, COUNT, get};
    return (table){&kind, costs, costs->tree.rows.count, costs->tree.rows.items};
}
