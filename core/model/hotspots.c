#include "core/model/hotspots.h"

static int costlier_first(const void *first, const void *second)
{
    const tbp_hotspot *a = first, *b = second;
    return a->share != b->share ? TBP_COMPARE(b->share, a->share) : TBP_COMPARE(a->name, b->name);
}

void tbp_hotspots_rank(tbp_hotspots *hotspots)
{
    tbp_hotspot *items = hotspots->items.items;
    tbp_sort(items, hotspots->items.count, sizeof *items, costlier_first);
    for (size_t i = 0; i < hotspots->items.count; i++)
        items[i].running_share = fmin(items[i].share + (i ? items[i - 1].running_share : 0), 100);
}

void tbp_hotspots_free(tbp_hotspots *hotspots)
{
    tbp_pool_free(&hotspots->names);
    free(hotspots->items.items);
    *hotspots = (tbp_hotspots){0};
}

double tbp_hotspots_seconds(const tbp_hotspots *hotspots, const tbp_parameters *parameters)
{
    double given = parameters->values[TBP_TOTAL_SECONDS];
    return isnan(given) ? hotspots->seconds : given;
}

double tbp_amdahl_ceiling(double percent)
{
    return percent < 100 - 1e-9 ? 100 / (100 - percent) : INFINITY;
}

tbp_gain tbp_project_gain(const tbp_hotspots *hotspots, const tbp_parameters *parameters)
{
    const double *values = parameters->values;
    tbp_gain out = {.seconds = tbp_hotspots_seconds(hotspots, parameters)};
    for (const tbp_hotspot *one = hotspots->items.items; one < TBP_END(&hotspots->items); one++) {
        out.share += one->is_selected ? one->share : 0;
        out.launches += one->is_selected && hotspots->is_host ? tbp_real(one->calls) : 0;
    }
    out.share = fmin(out.share, 100);
    if (!isnan(values[TBP_NEW_LAUNCHES]))
        out.launches = values[TBP_NEW_LAUNCHES];
    out.selected_seconds = out.seconds * out.share / 100;
    out.overhead_seconds =
        values[TBP_TRANSFER_MB] / 1000 / values[TBP_LINK_GBPS] +
        (values[TBP_LAUNCH_US] > 0 ? out.launches * values[TBP_LAUNCH_US] : 0) / 1e6;

    /* As shares of the whole, so that without overhead no time is needed. */
    double part = out.share / 100;
    double overhead = out.overhead_seconds == 0 ? 0 : out.overhead_seconds / out.seconds;
    out.ceiling = tbp_amdahl_ceiling(out.share);
    out.gain = 1 / (1 - part + part / values[TBP_SPEEDUP] + overhead);
    out.break_even = overhead >= part ? INFINITY : part / (part - overhead);
    if (isnan(out.overhead_seconds))
        out.missing = "no call counts; profile with gprof, or set new_launches";
    else if (isnan(out.seconds))
        out.missing = hotspots->missing;
    return out;
}
