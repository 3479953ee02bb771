/*
 * A region is simulated from its start until it is warm, measured, and then skipped up to its last
 * epoch. That one is kept so that the measured epochs run on a full GPU among their own kind, and
 * so that the slice ends on the launch's own tail.
 */
#include "core/sampling/layout.h"

#include "core/trace/instruction.h"

enum { WARMUP_EPOCHS = 2, MEASURED_EPOCHS = 2 };

/* Kernels run faster until their data has filled L2 and write-backs have begun. */
static const double L2_FILLS = 1.5;

static bool find_regions(const tbp_epochs *epochs, double intra, double variation,
                         tbp_layout *layout, tbp_diag *diag)
{
    size_t count = epochs->tree.point_count;
    *layout = (tbp_layout){.epochs = epochs, .roles = tbp_alloc(epochs->count, 1, diag)};
    TBP_AUTOFREE size_t *labels = tbp_alloc(count, sizeof *labels, diag);
    bool ok = layout->roles && labels && tbp_cut(&epochs->tree, intra, NULL, 0, labels, diag);
    for (size_t epoch = 0; ok && epoch < count; epoch++) {
        if (variation != TBP_OFF && epochs->items[epoch].variation > variation)
            labels[epoch] = TBP_NONE;
        else if (layout->regions.count && labels[epoch] == labels[epoch - 1])
            layout->regions.items[layout->regions.count - 1].epochs.last = epoch;
        else
            ok = TBP_PUSH(&layout->regions, ((tbp_region){.epochs = {epoch, epoch}}), diag);
    }
    return ok;
}

bool tbp_may_skip_epochs(const tbp_study *study, size_t launch)
{
    const tbp_profile *profile = study->profile;
    return tbp_has_blocks(profile, launch) &&
           tbp_value(profile, launch, TBP_BLOCKS) /
                   tbp_launch_occupancy(profile, launch, &study->gpu).epoch_blocks >
               WARMUP_EPOCHS + MEASURED_EPOCHS + 1;
}

double tbp_requests_to_warm(const tbp_study *study, size_t launch)
{
    uint64_t requests = tbp_value(study->profile, launch, TBP_MEM_REQUESTS);
    uint64_t footprint = tbp_known_or(tbp_value(study->profile, launch, TBP_FOOTPRINT), requests);
    double l2_sectors = (double)study->gpu.limits[TBP_GPU_L2_BYTES] / TBP_SECTOR_BYTES;
    if ((double)footprint <= l2_sectors)
        return 0;
    return L2_FILLS * l2_sectors * (double)requests / (double)footprint;
}

/* *cold counts down the requests that the slice still has to make. */
static void sample_region(tbp_layout *layout, tbp_region *region, double *cold)
{
    const tbp_epoch *epochs = layout->epochs->items;
    size_t first = region->epochs.first, last = region->epochs.last, epoch = first;
    for (; epoch <= last && (epoch < first + WARMUP_EPOCHS || *cold > 0); epoch++)
        *cold -= (double)epochs[epoch].mem_requests;
    epoch += MEASURED_EPOCHS;
    region->sampled = epoch < last;
    if (!region->sampled)
        return;

    region->measured = (tbp_range){epoch - MEASURED_EPOCHS, epoch - 1};
    for (size_t i = first; i < last; i++) {
        if (i < region->measured.first)
            layout->roles[i] = TBP_ROLE_WARMUP;
        else
            layout->roles[i] = i < epoch ? TBP_ROLE_MEASURED : TBP_ROLE_SKIPPED;
    }
}

static void sample_regions(tbp_layout *layout, double cold)
{
    size_t epoch = 0;
    for (size_t i = 0; i < layout->regions.count; i++) {
        tbp_region *region = &layout->regions.items[i];
        for (; epoch < region->epochs.first; epoch++)
            cold -= (double)layout->epochs->items[epoch].mem_requests;
        sample_region(layout, region, &cold);
        epoch = region->epochs.last + 1;
    }
}

static void keep_forced_blocks(tbp_layout *layout, const tbp_settings *settings, size_t launch)
{
    for (size_t epoch = 0; settings->overrides.count && epoch < layout->epochs->count; epoch++)
        if (layout->roles[epoch] == TBP_ROLE_SKIPPED &&
            tbp_forces_blocks(settings, launch,
                              tbp_blocks_of_epochs(layout->epochs, (tbp_range){epoch, epoch})))
            layout->roles[epoch] = TBP_ROLE_SIMULATED;
}

void tbp_count_skipped(tbp_layout *layout)
{
    for (size_t epoch = 0; epoch < layout->epochs->count; epoch++) {
        if (layout->roles[epoch] == TBP_ROLE_SKIPPED) {
            layout->skipped_insts += layout->epochs->items[epoch].warp_insts;
            layout->skipped_blocks +=
                tbp_range_size(tbp_blocks_of_epochs(layout->epochs, (tbp_range){epoch, epoch}));
        }
    }
}

bool tbp_lay_out_regions(const tbp_study *study, const tbp_settings *settings, size_t launch,
                         tbp_layout *layout, tbp_diag *diag)
{
    *layout = (tbp_layout){0};
    size_t kernel = tbp_value(study->profile, launch, TBP_KERNEL);
    double intra = tbp_kernel_threshold(settings, kernel, TBP_INTRA);
    if (intra == TBP_OFF || !tbp_has_blocks(study->profile, launch))
        return true;

    const tbp_epochs *epochs = tbp_study_epochs(study, launch, diag);
    return epochs &&
           find_regions(epochs, intra, tbp_kernel_threshold(settings, kernel, TBP_VARIATION),
                        layout, diag);
}

bool tbp_lay_out(const tbp_study *study, const tbp_settings *settings, size_t launch,
                 tbp_layout *layout, tbp_diag *diag)
{
    if (!tbp_lay_out_regions(study, settings, launch, layout, diag))
        return false;
    if (!layout->epochs || tbp_override_find(settings, TBP_FORCE, launch))
        return true;
    sample_regions(layout, tbp_requests_to_warm(study, launch));
    keep_forced_blocks(layout, settings, launch);
    tbp_count_skipped(layout);
    return true;
}

bool tbp_lay_out_whole(const tbp_study *study, size_t launch, tbp_layout *layout, tbp_diag *diag)
{
    const tbp_epochs *epochs = tbp_study_epochs(study, launch, diag);
    return epochs && find_regions(epochs, INFINITY, TBP_OFF, layout, diag);
}

void tbp_layout_free(tbp_layout *layout)
{
    free(layout->regions.items);
    free(layout->windows.items);
    free(layout->roles);
    free(layout->loops);
    *layout = (tbp_layout){0};
}

static int compare_epoch_to_region(const void *epoch, const void *region)
{
    size_t wanted = *(const size_t *)epoch;
    tbp_range range = ((const tbp_region *)region)->epochs;
    return (wanted > range.last) - (wanted < range.first);
}

size_t tbp_region_of(const tbp_layout *layout, size_t epoch)
{
    if (!layout->regions.count)
        return TBP_NONE;
    const tbp_region *found = bsearch(&epoch, layout->regions.items, layout->regions.count,
                                      sizeof *found, compare_epoch_to_region);
    return found ? (size_t)(found - layout->regions.items) : TBP_NONE;
}

const char *tbp_role_name(tbp_role role)
{
    static const char *const names[] = {"simulated", "warm-up", "measured", "skipped"};
    return names[role];
}
