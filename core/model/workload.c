#include "core/model/workload.h"

#include "core/model/metrics.h"
#include "core/model/program.h"

#include <string.h>

/* What a request spends in the crossbar, and in a DRAM bank; no configuration states either. */
enum { CROSSBAR_CYCLES = 20, BANK_CYCLES = 40 };

double tbp_load_latency(const tbp_parameters *parameters, tbp_level level)
{
    const double *values = parameters->values;
    return values[TBP_PIPELINE_LATENCY] + values[TBP_L1_LATENCY] +
           (level >= TBP_IN_L2 ? values[TBP_L2_LATENCY] + CROSSBAR_CYCLES : 0) +
           (level >= TBP_IN_DRAM ? values[TBP_DRAM_LATENCY] + BANK_CYCLES : 0);
}

double tbp_path_cycles(const tbp_path *path, const tbp_parameters *parameters)
{
    double cycles = path->cycles + path->barriers * parameters->values[TBP_BARRIER_CYCLES];
    for (tbp_level level = 0; level < TBP_LEVEL_COUNT; level++)
        cycles += path->waits[level] * tbp_load_latency(parameters, level);
    return cycles;
}

/* Under LRU, little survives a pass over more than the cache holds, hence the square. */
double tbp_warm_share(const tbp_parameters *parameters, double footprint_sectors)
{
    double fits =
        parameters->values[TBP_GPU_L2_BYTES] / TBP_SECTOR_BYTES / fmax(footprint_sectors, 1);
    return fmin(fits * fits, 1);
}

tbp_wave *tbp_open_wave(tbp_workload *workload, tbp_diag *diag)
{
    bool has_room = workload->waves.count &&
                    TBP_END(&workload->waves)[-1].blocks < (double)workload->occupancy.epoch_blocks;
    return has_room || TBP_PUSH(&workload->waves, (tbp_wave){0}, diag)
               ? TBP_END(&workload->waves) - 1
               : NULL;
}

void tbp_path_add(tbp_path *sum, const tbp_path *path, double times)
{
    sum->cycles += times * path->cycles;
    sum->barriers += times * path->barriers;
    for (int level = 0; level < TBP_LEVEL_COUNT; level++)
        sum->waits[level] += times * path->waits[level];
}

void tbp_wave_add_path(tbp_wave *wave, const tbp_path *path, double blocks,
                       const tbp_parameters *parameters)
{
    tbp_path_add(&wave->sum, path, blocks);
    if (tbp_path_cycles(path, parameters) > tbp_path_cycles(&wave->longest, parameters))
        wave->longest = *path;
}

static const char *misfit(const char *resource)
{
#define MISFIT(what) \
    "blocks that need more " what " than an SM has, and so cannot launch on this GPU"
    if (strcmp(resource, "threads") == 0)
        return MISFIT("threads");
    return strcmp(resource, "registers") == 0 ? MISFIT("registers") : MISFIT("shared memory");
}

static const char *missing_from(const tbp_workload *workload, double dram_bytes)
{
    if (!workload->occupancy.fits)
        return misfit(workload->occupancy.limited_by);
    if (isnan(workload->warp_insts))
        return "no instruction counts; collect them with `tbpoint record`, an Accel-Sim trace or "
               "`ncu --set full`";
    if (!tbp_known(workload->demand.blocks) || !workload->demand.blocks ||
        !(workload->warps_per_block > 0))
        return "no grid and block size; add grid_x and block_x, or use `tbpoint record`";
    if (isnan(workload->mem_requests) && isnan(dram_bytes))
        return "no memory counts; collect them with `tbpoint record`, an Accel-Sim trace or "
               "`ncu --set full`";
    return NULL;
}

tbp_workload tbp_workload_totals(const tbp_profile *profile, size_t launch,
                                 const tbp_parameters *parameters)
{
    tbp_gpu gpu = tbp_parameters_gpu(parameters);
    uint64_t threads = tbp_threads_per_block(profile, launch);
    tbp_workload workload = {
        .demand = {tbp_value(profile, launch, TBP_BLOCKS), threads,
                   tbp_value(profile, launch, TBP_REGS), tbp_value(profile, launch, TBP_SMEM)},
        .warps_per_block = ceil(tbp_real(threads) / parameters->values[TBP_GPU_WARP_SIZE]),
        .warp_insts = tbp_real(tbp_value(profile, launch, TBP_WARP_INSTS)),
        .mem_insts = tbp_real(tbp_value(profile, launch, TBP_MEM_INSTS)),
        .mem_requests = tbp_real(tbp_value(profile, launch, TBP_MEM_REQUESTS)),
        .barriers = tbp_real(tbp_value(profile, launch, TBP_BARRIERS)),
        .l1_hit_rate = NAN,
        .l2_hit_rate = NAN,
    };
    workload.occupancy = tbp_gpu_occupancy(&gpu, workload.demand);
    if (isnan(workload.mem_insts))
        workload.mem_insts = tbp_metric_of(profile, launch, TBP_METRIC_MEM_INSTS);
    workload.missing =
        missing_from(&workload, tbp_metric_of(profile, launch, TBP_METRIC_DRAM_BYTES));
    return workload;
}

bool tbp_workload_of(const tbp_profile *profile, size_t launch, const tbp_parameters *parameters,
                     tbp_premise premise, tbp_workload *workload, tbp_diag *diag)
{
    *workload = tbp_workload_totals(profile, launch, parameters);
    if (workload->missing)
        return true;
    TBP_AUTOFREE char *path = NULL;
    if (parameters->values[TBP_USE_TRACES] != 0 && !tbp_find_trace(profile, launch, &path, diag))
        return false;

    return path ? tbp_workload_from_trace(path, profile, launch, parameters, workload, diag)
                : tbp_workload_from_counts(profile, launch, parameters, premise, workload, diag);
}

void tbp_workload_free(tbp_workload *workload)
{
    free(workload->waves.items);
    *workload = (tbp_workload){0};
}
