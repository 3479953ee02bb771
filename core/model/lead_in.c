#include "core/model/lead_in.h"

#include "core/trace/list.h"

enum { TIMES_OWN = 4, FREE_INSTS = 100000, LAUNCHES_MAX = 64 };

static double value_of(const tbp_profile *profile, size_t launch, tbp_column column)
{
    return tbp_real(tbp_value(profile, launch, column));
}

/* Launches may share their data, so twice L2's size is asked for. */
static size_t first_to_replay(const tbp_profile *profile, size_t launch,
                              const tbp_parameters *parameters, bool *is_complete)
{
    double room = 2 * parameters->values[TBP_GPU_L2_BYTES] / TBP_SECTOR_BYTES;
    double insts = FREE_INSTS + TIMES_OWN * value_of(profile, launch, TBP_WARP_INSTS);
    size_t first = launch;
    while (first && room > 0 && launch - first < LAUNCHES_MAX &&
           (insts -= value_of(profile, first - 1, TBP_WARP_INSTS)) >= 0)
        room -= value_of(profile, --first, TBP_FOOTPRINT);
    *is_complete = !first || room <= 0;
    return first;
}

/* Local memory has no address until a warp has its place on an SM. */
static bool touch_block(void *l2, tbp_block_program *block, tbp_diag *diag)
{
    (void)diag;
    for (const tbp_warp_program *warp = block->warps; warp < block->warps + block->warp_count;
         warp++)
        for (const tbp_step *step = warp->steps.items; step < TBP_END(&warp->steps); step++)
            for (size_t i = 0; step->is_global && i < step->request_count; i++)
                tbp_l2_access(l2, &warp->requests.items[step->first_request + i], step->operation,
                              &(tbp_l2_outcome){0});
    return true;
}

static bool copy_inputs(const tbp_profile *profile, tbp_l2 *l2, tbp_diag *diag)
{
    TBP_AUTO(tbp_trace_list) list = {0};
    if (!tbp_trace_list_open(profile->source, &list, diag))
        return false;

    for (size_t i = 0; list.launches.count && i < list.launches.items->copies_before; i++) {
        tbp_copied_bytes copied = tbp_trace_list_copy(&list, i);
        tbp_l2_copy(l2, copied.address, copied.size);
    }
    return true;
}

bool tbp_replay_lead_in(const tbp_profile *profile, size_t launch, const tbp_parameters *parameters,
                        tbp_l2 *l2, bool *is_complete, tbp_diag *diag)
{
    size_t first = first_to_replay(profile, launch, parameters, is_complete);
    if (!first && !copy_inputs(profile, l2, diag))
        return false;

    for (size_t earlier = first; earlier < launch; earlier++) {
        TBP_AUTOFREE char *path = NULL;
        if (!tbp_find_trace(profile, earlier, &path, diag) ||
            (path && !tbp_read_programs(path, NULL, 0, parameters, touch_block, l2, diag)))
            return false;
        *is_complete &= path != NULL;
    }
    return true;
}
