#include "core/model/metrics.h"

#include <string.h>

/* A row gives its metric as the sum of one or two counters. The first row that fits is taken. */
static const struct {
    tbp_metric metric;
    const char *names[2];
} sources[] = {
    {TBP_METRIC_CYCLES, {"gpc__cycles_elapsed.max"}},
    {TBP_METRIC_CYCLES, {"sm__cycles_elapsed.max"}},
    {TBP_METRIC_CYCLES, {"Elapsed Cycles"}},
    {TBP_METRIC_CLOCK_HZ, {"gpc__cycles_elapsed.avg.per_second"}},
    {TBP_METRIC_CLOCK_HZ, {"SM Frequency"}},
    {TBP_METRIC_DRAM_RATE, {"dram__bytes.sum.per_second"}},
    {TBP_METRIC_DRAM_RATE, {"Memory Throughput (byte/s)"}},
    {TBP_METRIC_DRAM_PEAK_PCT, {"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"}},
    {TBP_METRIC_DRAM_PEAK_PCT, {"DRAM Throughput"}},
    {TBP_METRIC_L1_HIT_PCT, {"l1tex__t_sector_hit_rate.pct"}},
    {TBP_METRIC_L1_HIT_PCT, {"L1/TEX Hit Rate"}},
    {TBP_METRIC_L1_HIT_PCT, {"global_hit_rate"}},
    {TBP_METRIC_L2_HIT_PCT, {"lts__t_sector_hit_rate.pct"}},
    {TBP_METRIC_L2_HIT_PCT, {"L2 Hit Rate"}},
    {TBP_METRIC_L2_HIT_PCT, {"l2_tex_hit_rate"}},
    {TBP_METRIC_L2_SECTORS, {"lts__t_sectors_srcunit_tex.sum"}},
    {TBP_METRIC_L2_SECTORS, {"lts__t_sectors.sum"}},
    {TBP_METRIC_DRAM_BYTES, {"dram__bytes.sum"}},
    {TBP_METRIC_DRAM_BYTES, {"dram__bytes_read.sum", "dram__bytes_write.sum"}},
    {TBP_METRIC_DRAM_BYTES, {"dram__read_bytes", "dram__write_bytes"}},
    {TBP_METRIC_DRAM_BYTES, {"dram_read_bytes", "dram_write_bytes"}},
    {TBP_METRIC_MEM_INSTS,
     {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
      "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"}},
    {TBP_METRIC_MEM_INSTS,
     {"smsp__inst_executed_op_global_ld.sum", "smsp__inst_executed_op_global_st.sum"}},
    {TBP_METRIC_MEM_INSTS,
     {"sass__inst_executed_global_loads", "sass__inst_executed_global_stores"}},
    {TBP_METRIC_MEM_INSTS, {"inst_executed_global_loads", "inst_executed_global_stores"}},
    {TBP_METRIC_SHARED_PASSES, {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"}},
    {TBP_METRIC_SHARED_PASSES, {"shared_load_transactions", "shared_store_transactions"}},
    {TBP_METRIC_INT_INSTS, {"sm__inst_executed_pipe_alu.sum"}},
    {TBP_METRIC_FP32_INSTS, {"sm__inst_executed_pipe_fma.sum"}},
    {TBP_METRIC_FP64_INSTS, {"sm__inst_executed_pipe_fp64.sum"}},
    {TBP_METRIC_SFU_INSTS, {"sm__inst_executed_pipe_xu.sum"}},
    {TBP_METRIC_TENSOR_INSTS, {"sm__inst_executed_pipe_tensor.sum"}},
};

/* A profile's names may end in their unit, as in "L2 Hit Rate (%)". */
static double counter_of(const tbp_profile *profile, size_t launch, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const char *title = profile->metric_names.strings.items[i];
        double value = tbp_metric_value(profile, launch, i);
        if (*title == *name && strncmp(title, name, length) == 0 && isfinite(value) && value >= 0 &&
            (!title[length] || strncmp(title + length, " (", 2) == 0))
            return value;
    }
    return NAN;
}

double tbp_metric_of(const tbp_profile *profile, size_t launch, tbp_metric metric)
{
    for (size_t i = 0; profile->metrics.count && i < TBP_COUNT_OF(sources); i++) {
        if (sources[i].metric != metric)
            continue;
        double sum = counter_of(profile, launch, sources[i].names[0]);
        if (sources[i].names[1])
            sum += counter_of(profile, launch, sources[i].names[1]);
        if (!isnan(sum))
            return sum;
    }
    if (metric != TBP_METRIC_DRAM_BYTES)
        return NAN;
    return tbp_metric_of(profile, launch, TBP_METRIC_DRAM_RATE) *
           tbp_real(tbp_value(profile, launch, TBP_DURATION_NS)) * 1e-9;
}

/* From the launch that uses DRAM most, since percentages are printed with few digits. */
void tbp_adopt_measured_gpu(const tbp_profile *profile, tbp_parameters *parameters)
{
    double most = 1;
    for (size_t launch = 0; profile->metrics.count && launch < profile->launch_count; launch++) {
        double percent = tbp_metric_of(profile, launch, TBP_METRIC_DRAM_PEAK_PCT);
        if (!(percent > most))
            continue;
        double gbps = tbp_metric_of(profile, launch, TBP_METRIC_DRAM_RATE) / 1e7 / percent;
        double mhz = tbp_metric_of(profile, launch, TBP_METRIC_CLOCK_HZ) / 1e6;
        if (gbps >= 1 && mhz >= 1) {
            most = percent;
            tbp_change_parameter(parameters, TBP_DRAM_GBPS, gbps, TBP_MEASURED);
            tbp_change_parameter(parameters, TBP_CLOCK_MHZ, mhz, TBP_MEASURED);
        }
    }
}
