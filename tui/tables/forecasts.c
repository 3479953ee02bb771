#include "tui/tables/models.h"
#include "tui/tables/tables.h"

/* People get the range beside the cycles. Files get it last, so that older columns keep their
 * places. */
enum {
    LAUNCH,
    CYCLES,
    SHOWN_LOW,
    SHOWN_HIGH,
    MEASURED,
    ERROR,
    MWP,
    CWP,
    WARPS,
    LIMIT,
    KERNEL,
    L1,
    L2,
    INTENSITY,
    IPC,
    ROOF,
    BASIS,
    MISSING,
    LOW,
    HIGH,
    COUNT
};

static const column columns[COUNT] = {
    [LAUNCH] = {"launch", "launch", AS_ID, 0},
    [CYCLES] = {"cycles", "cycles", AS_CYCLES, 0},
    [SHOWN_LOW] = {NULL, "low", AS_CYCLES, 0},
    [SHOWN_HIGH] = {NULL, "high", AS_CYCLES, 0},
    [MEASURED] = {"measured_cycles", "measured", AS_CYCLES, 1},
    [ERROR] = {"error_pct", "error", AS_ERROR, 1},
    [MWP] = {"mwp", "MWP", AS_REAL, 2},
    [CWP] = {"cwp", "CWP", AS_REAL, 2},
    [WARPS] = {"warps_per_sm", "warps per SM", AS_MEASURE, 3},
    [LIMIT] = {"limited_by", "limited by", AS_TEXT, 1},
    [KERNEL] = {"kernel", "kernel", AS_NAME, 4},
    [L1] = {"l1_hit_pct", "L1 hits", AS_PERCENT, EXTRA_COLUMN},
    [L2] = {"l2_hit_pct", "L2 hits", AS_PERCENT, EXTRA_COLUMN},
    [INTENSITY] = {"insts_per_dram_byte", "warp insts per DRAM byte", AS_REAL, EXTRA_COLUMN},
    [IPC] = {"warp_ipc", "warp IPC", AS_REAL, EXTRA_COLUMN},
    [ROOF] = {"roof_warp_ipc", "roofline's warp IPC", AS_REAL, EXTRA_COLUMN},
    [BASIS] = {"basis", "basis", AS_TEXT, EXTRA_COLUMN},
    [MISSING] = {"missing", "missing", AS_TEXT, EXTRA_COLUMN},
    [LOW] = {"cycles_low", NULL, AS_CYCLES, 0},
    [HIGH] = {"cycles_high", NULL, AS_CYCLES, 0},
};

static cell get(const void *data, size_t row, int index)
{
    static const char *const bases[][2] = {{"counts", "counts and results"},
                                           {"counters", "counters and results"},
                                           {"trace", "trace and results"}};
    const forecasts *source = data;
    const tbp_modelled_launch *one = &source->items[row];
    const tbp_prediction *model = &one->model;
    const double reals[COUNT] = {
        [CYCLES] = model->cycles,
        [MEASURED] = one->measured,
        [MWP] = model->mwp,
        [CWP] = model->cwp,
        [WARPS] = model->warps_per_sm,
        [L1] = model->l1_hit_pct,
        [L2] = model->l2_hit_pct,
        [INTENSITY] = model->intensity,
        [IPC] = model->ipc,
        [ROOF] = model->roof_ipc,
        [LOW] = model->cycles_low,
        [HIGH] = model->cycles_high,
        [SHOWN_LOW] = model->cycles_low,
        [SHOWN_HIGH] = model->cycles_high,
    };

    switch (index) {
    case LAUNCH:
        return count_cell(one->launch);
    case ERROR:
        return real_cell(tbp_error_percent(model->cycles, one->measured));
    case LIMIT:
        return text_cell(model->limited_by);
    case KERNEL:
        return kernel_cell(source->doc, tbp_value(source->doc->profile, one->launch, TBP_KERNEL));
    case BASIS:
        return text_cell(model->missing ? "" : bases[model->evidence][model->is_calibrated]);
    case MISSING:
        return text_cell(model->missing);
    default:
        return real_cell(reals[index]);
    }
}

table forecasts_table(const forecasts *source)
{
    static const table_kind kind = {"launches", columns, COUNT, get};
    return (table){&kind, source, source->count, NULL};
}

static void add_forecast(forecast_sum *sum, const tbp_modelled_launch *one)
{
    sum->launches++;
    sum->cycles += one->model.cycles;
    sum->low += one->model.cycles_low;
    sum->high += one->model.cycles_high;
    sum->measured += one->measured;
    if (!sum->longest || one->model.cycles > sum->longest->model.cycles)
        sum->longest = one;
}

/* Kernels without a prediction come after those with one, and those without launches last. */
static int costlier_first(const void *first, const void *second)
{
    const forecast_sum *a = first, *b = second;
    double a_cycles = a->launches ? fmax(a->cycles, -1) : -2;
    double b_cycles = b->launches ? fmax(b->cycles, -1) : -2;
    return a_cycles != b_cycles ? TBP_COMPARE(b_cycles, a_cycles)
                                : TBP_COMPARE(a->kernel, b->kernel);
}

bool sum_forecasts(const forecasts *source, forecast_sums *sums, tbp_diag *diag)
{
    const tbp_profile *profile = source->doc->profile;
    size_t count = profile->kernels.strings.count;
    forecast_sum *kernels = tbp_alloc(count, sizeof *kernels, diag);
    *sums = (forecast_sums){source->doc, .kernels = {kernels, 0, count}};
    if (!kernels)
        return false;

    for (const tbp_modelled_launch *one = source->items; one < source->items + source->count;
         one++) {
        size_t kernel = tbp_value(profile, one->launch, TBP_KERNEL);
        kernels[kernel].kernel = kernel;
        sums->kernels.count += !kernels[kernel].launches;
        add_forecast(&kernels[kernel], one);
        add_forecast(&sums->program, one);
    }
    tbp_sort(kernels, count, sizeof *kernels, costlier_first);
    return true;
}

enum {
    SUM_KERNEL,
    SUM_LAUNCHES,
    SUM_CYCLES,
    SUM_SHOWN_LOW,
    SUM_SHOWN_HIGH,
    SUM_MEASURED,
    SUM_ERROR,
    SUM_LONGEST,
    SUM_LIMIT,
    SUM_LOW,
    SUM_HIGH,
    SUM_COUNT
};

static const column sum_columns[SUM_COUNT] = {
    [SUM_KERNEL] = {"kernel", "kernel", AS_NAME, 0},
    [SUM_LAUNCHES] = {"launches", "launches", AS_COUNT, 0},
    [SUM_CYCLES] = {"cycles", "cycles", AS_CYCLES, 0},
    [SUM_SHOWN_LOW] = {NULL, "low", AS_CYCLES, 0},
    [SUM_SHOWN_HIGH] = {NULL, "high", AS_CYCLES, 0},
    [SUM_MEASURED] = {"measured_cycles", "measured", AS_CYCLES, 1},
    [SUM_ERROR] = {"error_pct", "error", AS_ERROR, 1},
    [SUM_LONGEST] = {"longest_launch", "longest launch", AS_ID, 2},
    [SUM_LIMIT] = {"limited_by", "limited by", AS_TEXT, 2},
    [SUM_LOW] = {"cycles_low", NULL, AS_CYCLES, 0},
    [SUM_HIGH] = {"cycles_high", NULL, AS_CYCLES, 0},
};

static cell sum_cell(const tbp_document *doc, const forecast_sum *sum, int index)
{
    switch (index) {
    case SUM_KERNEL:
        return kernel_cell(doc, sum->kernel);
    case SUM_LAUNCHES:
        return count_cell(sum->launches);
    case SUM_CYCLES:
        return real_cell(sum->cycles);
    case SUM_SHOWN_LOW:
    case SUM_LOW:
        return real_cell(sum->low);
    case SUM_SHOWN_HIGH:
    case SUM_HIGH:
        return real_cell(sum->high);
    case SUM_MEASURED:
        return real_cell(sum->measured);
    case SUM_ERROR:
        return real_cell(tbp_error_percent(sum->cycles, sum->measured));
    case SUM_LONGEST:
        return count_cell(sum->longest->launch);
    default:
        return text_cell(sum->longest->model.limited_by);
    }
}

static cell get_kernel(const void *data, size_t row, int index)
{
    const forecast_sums *source = data;
    return sum_cell(source->doc, &source->kernels.items[row], index);
}

table kernel_forecasts_table(const forecast_sums *source)
{
    static const table_kind kind = {"kernels", sum_columns, SUM_COUNT, get_kernel};
    return (table){&kind, source, source->kernels.count, NULL};
}

static cell get_program(const void *data, size_t row, int index)
{
    const forecast_sums *source = data;
    int of_kernels = SUM_CYCLES + index;
    (void)row;
    return sum_cell(source->doc, &source->program,
                    of_kernels < SUM_LONGEST ? of_kernels : of_kernels + SUM_LOW - SUM_LONGEST);
}

table program_forecast_table(const forecast_sums *source)
{
    static const column totals[] = {
        {"cycles", "cycles", AS_CYCLES, 0},  {NULL, "low", AS_CYCLES, 0},
        {NULL, "high", AS_CYCLES, 0},        {"measured_cycles", "measured", AS_CYCLES, 1},
        {"error_pct", "error", AS_ERROR, 1}, {"cycles_low", NULL, AS_CYCLES, 0},
        {"cycles_high", NULL, AS_CYCLES, 0},
    };
    static const table_kind kind = {"program", totals, TBP_COUNT_OF(totals), get_program};
    return (table){&kind, source, 1, NULL};
}
