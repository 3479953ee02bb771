#include "collectors/import/vocabulary.h"

#include "core/base/memory.h"
#include "core/base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { ANY = TBP_NCU | TBP_NSYS | TBP_NVPROF | TBP_KINETO | TBP_ROCPROF | TBP_XLA, NAMES_MAX = 24 };

/* In the order of tbp_dialect's bits. */
static const struct {
    const char *name, *advice;
} profilers[] = {
    {"ncu", "ncu --csv --page raw --print-units base --log-file profile.csv ./app"},
    {"nsys", "nsys profile --trace=cuda,nvtx --cuda-graph-trace=node -o run ./app && "
             "nsys export --type sqlite --output run.sqlite run.nsys-rep"},
    {"nvprof", "nvprof --print-gpu-trace --csv -u ns --log-file trace.csv ./app"},
    {"kineto", "torch.profiler.profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA])"},
    {"rocprof", "rocprofv3 --kernel-trace --output-format csv -o run -- ./app"},
    {"xla", "jax.profiler.trace(folder), on a machine where JAX finds CUPTI"},
};

const char *tbp_dialect_name(tbp_dialect dialect)
{
    return profilers[ffs((int)dialect) - 1].name;
}

const char *tbp_export_advice(tbp_dialect dialect)
{
    return profilers[ffs((int)dialect) - 1].advice;
}

static const struct {
    tbp_field field;
    int dialects;
    const char *names[NAMES_MAX];
} synonyms[] = {
    {TBP_FIELD_KERNEL, ANY, {"Kernel Name", "Function Name"}},
    {TBP_FIELD_KERNEL, TBP_NCU, {"Demangled Name", "Mangled Name"}},
    {TBP_FIELD_KERNEL, TBP_NSYS | TBP_NVPROF | TBP_ROCPROF, {"Name", "Kernel"}},
    {TBP_FIELD_START, ANY, {"Start", "BeginNs", "Start_Timestamp", "Kernel Start"}},
    {TBP_FIELD_END, ANY, {"End", "EndNs", "End_Timestamp"}},
    {TBP_FIELD_DURATION,
     ANY,
     {"Duration", "DurationNs", "Kernel Dur", "gpu__time_duration.sum", "gpu__time_duration"}},
    {TBP_FIELD_GRID_X, ANY, {"Grid X", "GrdX", "launch__grid_dim_x"}},
    {TBP_FIELD_GRID_Y, ANY, {"Grid Y", "GrdY", "launch__grid_dim_y"}},
    {TBP_FIELD_GRID_Z, ANY, {"Grid Z", "GrdZ", "launch__grid_dim_z"}},
    {TBP_FIELD_GRID_X, TBP_ROCPROF, {"Grid_Size_X"}},
    {TBP_FIELD_GRID_Y, TBP_ROCPROF, {"Grid_Size_Y"}},
    {TBP_FIELD_GRID_Z, TBP_ROCPROF, {"Grid_Size_Z"}},
    {TBP_FIELD_BLOCK_X,
     ANY,
     {"Block X", "BlkX", "launch__block_dim_x", "Workgroup_Size_X", "workgroup_x"}},
    {TBP_FIELD_BLOCK_Y,
     ANY,
     {"Block Y", "BlkY", "launch__block_dim_y", "Workgroup_Size_Y", "workgroup_y"}},
    {TBP_FIELD_BLOCK_Z,
     ANY,
     {"Block Z", "BlkZ", "launch__block_dim_z", "Workgroup_Size_Z", "workgroup_z"}},
    {TBP_FIELD_GRID, ANY, {"Grid Size", "launch__grid_size", "grd", "GridXYZ"}},
    {TBP_FIELD_BLOCK,
     ANY,
     {"Block Size", "launch__block_size", "wgr", "Workgroup_Size", "BlockXYZ"}},
    {TBP_FIELD_REGS,
     ANY,
     {"Registers Per Thread", "launch__registers_per_thread", "Reg/Trd", "arch_vgpr", "vgpr",
      "VGPR_Count", "arch_vgpr_count"}},
    {TBP_FIELD_STATIC_SMEM,
     ANY,
     {"Static Shared Memory Per Block", "launch__shared_mem_per_block_static", "StcSMem",
      "Static SMem", "staticSharedMemory", "shared memory", "lds", "lds_size", "LDS_Per_Workgroup",
      "LDS_Block_Size", "Group_Segment_Size"}},
    {TBP_FIELD_DYNAMIC_SMEM,
     ANY,
     {"Dynamic Shared Memory Per Block", "launch__shared_mem_per_block_dynamic", "DymSMem",
      "Dynamic SMem", "dynamicSharedMemory"}},
    {TBP_FIELD_WARP_INSTS,
     ANY,
     {"Executed Instructions", "smsp__inst_executed.sum", "sm__inst_executed.sum", "SQ_INSTS"}},
    {TBP_FIELD_WARP_INSTS, TBP_NVPROF, {"inst_executed"}}, /* in ncu, a list by instruction */
    /* The counters that include lanes that are predicated off stay extra metrics. */
    {TBP_FIELD_THREAD_INSTS,
     ANY,
     {"smsp__thread_inst_executed_pred_on.sum", "sm__sass_thread_inst_executed_pred_on.sum",
      "smsp__sass_thread_inst_executed_pred_on.sum", "not_predicated_off_thread_inst_executed",
      "sm__thread_inst_executed_pred_on.sum", "thread_inst_executed_true"}},
    {TBP_FIELD_GLOBAL_LOADS,
     ANY,
     {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "gld_transactions"}},
    {TBP_FIELD_GLOBAL_STORES,
     ANY,
     {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", "gst_transactions"}},
    {TBP_FIELD_LOCAL_LOADS,
     ANY,
     {"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", "local_load_transactions"}},
    {TBP_FIELD_LOCAL_STORES,
     ANY,
     {"l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", "local_store_transactions"}},
    {TBP_FIELD_ARCH, TBP_NCU, {"CC"}},
    {TBP_FIELD_ID, TBP_NCU, {"ID"}},
    {TBP_FIELD_ID, TBP_ROCPROF, {"Dispatch_Id", "Index"}},
    {TBP_FIELD_DEVICE,
     ANY,
     {"Device", "deviceId", "DevId", "gpu-id", "Agent_Id", "agent_abs_index",
      "agent_absolute_index", "agent_index"}},
    {TBP_FIELD_CONTEXT, ANY, {"Context", "Ctx", "contextId"}},
    {TBP_FIELD_STREAM, ANY, {"Stream", "Strm", "streamId"}},
    {TBP_FIELD_PROCESS, ANY, {"Process ID", "pid", "globalPid"}},
    {TBP_FIELD_CORRELATION, ANY, {"Correlation_ID", "CorrId", "correlation"}},
    {TBP_FIELD_GRAPH_NODE, ANY, {"graphNodeId", "graph node id"}},
    {TBP_FIELD_OPERATOR_ID, ANY, {"External id"}},
    {TBP_FIELD_METRIC_NAME, ANY, {"Metric Name", "Counter_Name"}},
    {TBP_FIELD_METRIC_UNIT, ANY, {"Metric Unit"}},
    {TBP_FIELD_METRIC_VALUE, ANY, {"Metric Value", "Counter_Value"}},
    {TBP_FIELD_SECTION, ANY, {"Section Name"}},
    {TBP_FIELD_ITEM, ANY, {"Body Item Label"}},
    {TBP_FIELD_IGNORED,
     ANY,
     {"", "GreenCtx", "Kernel Time", "Host Name", "Process Name", "queued", "Kernel_Id",
      "Thread_Id", "tid", "queue-index", "DispatchNs", "CompleteNs", "Estimated Speedup",
      "launch__function_pcs"}},
    {TBP_FIELD_IGNORED, TBP_NSYS, {"API Start", "Queue Start"}},
};

static tbp_field find_synonym(const char *name, tbp_dialect dialect)
{
    for (size_t row = 0; row < TBP_COUNT_OF(synonyms); row++)
        for (const char *const *known = synonyms[row].names;
             synonyms[row].dialects & dialect && *known; known++)
            if (tbp_same_key(name, *known))
                return synonyms[row].field;
    return TBP_FIELD_EXTRA;
}

const char *tbp_metric_in_label(const char *label)
{
    const char *open = tbp_ends_with(label, ")") ? strrchr(label, '(') : NULL;
    return open && open > label && open[-1] == ' ' && strchr(open, '_') && !strchr(open, ' ')
               ? open + 1
               : NULL;
}

tbp_field tbp_field_named(const char *name, tbp_dialect dialect)
{
    const char *inner = dialect == TBP_NCU ? tbp_metric_in_label(name) : NULL;
    tbp_field field = find_synonym(inner ? inner : name, dialect);
    if (field != TBP_FIELD_EXTRA)
        return field;
    if (strstr(name, "Push/Pop_Range") || strstr(name, "Start/Stop_Range"))
        return TBP_FIELD_NVTX;
    return tbp_starts_with(name, "device__attribute_") ? TBP_FIELD_IGNORED : TBP_FIELD_EXTRA;
}

tbp_api tbp_api_named(const char *name)
{
    /* The first part of a name that is there decides. */
    static const struct {
        const char *part;
        tbp_api api;
    } parts[] = {
        {"BeginCapture", TBP_API_BEGIN_CAPTURE},
        {"EndCapture", TBP_API_END_CAPTURE},
        {"GraphLaunch", TBP_API_GRAPH},
        {"LaunchHost", TBP_API_OTHER},
        {"LaunchKernelEx", TBP_API_EXTENDED_LAUNCH},
        {"LaunchCooperative", TBP_API_EXTENDED_LAUNCH},
        {"ExtModuleLaunch", TBP_API_WORK_ITEM_LAUNCH},
        {"HccModuleLaunch", TBP_API_WORK_ITEM_LAUNCH},
        {"Launch", TBP_API_LAUNCH},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(parts); i++)
        if (strstr(name, parts[i].part))
            return parts[i].api;
    return *name ? TBP_API_OTHER : TBP_API_UNNAMED;
}

static bool is_one_of(const char *word, const char *const *words)
{
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

/* Gives the unit's power of ten in nanoseconds. */
static bool is_time(const char *name, int *power)
{
    static const char *const seconds[] = {"s", "sec", "second", "seconds", NULL};
    static const struct {
        const char *prefix;
        int power;
    } prefixes[] = {{"n", 0}, {"u", 3}, {"\u00b5", 3}, {"\u03bc", 3}, {"m", 6}, {"", 9}};

    for (size_t i = 0; i < TBP_COUNT_OF(prefixes); i++) {
        if (strncasecmp(name, prefixes[i].prefix, strlen(prefixes[i].prefix)) == 0 &&
            is_one_of(name + strlen(prefixes[i].prefix), seconds)) {
            *power = prefixes[i].power;
            return true;
        }
    }
    return false;
}

static const char *scale_quantity(const char *name, tbp_dialect dialect, tbp_measuring_unit *unit)
{
    static const char *const scaled[] = {"B",    "byte",   "hz",      "cycle",
                                         "inst", "sector", "request", NULL};
    static const char prefixes[] = "KMGT";
    if (is_time(name, &unit->power))
        return "ns";

    const char *prefix = *name ? strchr(prefixes, toupper((unsigned char)*name)) : NULL;
    if (prefix && strcasecmp(name + 1, "iB") == 0) {
        unit->factor = pow(1024, (double)(prefix - prefixes + 1));
        return "byte";
    }
    if (prefix && is_one_of(name + 1, scaled)) {
        int step = (int)(prefix - prefixes) + 1;
        if (dialect == TBP_NVPROF)
            unit->factor = pow(1024, step);
        else
            unit->power = 3 * step;
        name++;
    }
    return strcasecmp(name, "B") == 0 ? "byte" : name;
}

tbp_measuring_unit tbp_unit_named(const char *name, tbp_dialect dialect)
{
    enum { SECOND = 9 };
    tbp_measuring_unit unit = {.factor = 1};
    char copy[TBP_UNIT_MAX], *per = copy;
    snprintf(copy, sizeof copy, "%s", name);

    const char *quantity = scale_quantity(strsep(&per, "/"), dialect, &unit);
    int power;
    bool is_rate = per && is_time(per, &power);
    if (is_rate)
        unit.power += SECOND - power;
    snprintf(unit.base, sizeof unit.base, "%.15s%s%.15s", quantity, per ? "/" : "",
             is_rate ? "s"
             : per   ? per
                     : "");
    return unit;
}
