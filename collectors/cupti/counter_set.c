/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/counter_set.h"

#include "core/base/memory.h"

#if TBP_HAVE_RANGE_PROFILER

#define NAME(id, name, unit) name,

static const char *const names[TBP_HARDWARE_COUNT] = {TBP_HARDWARE_COUNTERS(NAME)};

/* Without these a range cannot be checked, or is of no use. */
enum { NEEDED = TBP_HARDWARE_WARP_INSTS + 1 };

void tbp_counter_set_free(const tbp_api *api, tbp_counter_set *set)
{
    if (set->host)
        api->cuptiProfilerHostDeinitialize(
            &TBP_PARAMETERS(CUpti_Profiler_Host_Deinitialize, .pHostObject = set->host));
    free(set->config);
    set->host = set->config = NULL;
}

/* More passes would make CUPTI run each kernel again, so they count as a failure. */
static bool configure(const tbp_api *api, const char *chip, const uint8_t *availability,
                      tbp_counter_set *set, tbp_diag *diag)
{
    static const char doing[] = "choosing counters";
    tbp_counter_set_free(api, set);
    __auto_type start = TBP_PARAMETERS(
        CUpti_Profiler_Host_Initialize, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
        .pChipName = chip, .pCounterAvailabilityImage = availability);
    if (!tbp_cupti_ok(api, api->cuptiProfilerHostInitialize(&start), doing, diag))
        return false;

    set->host = start.pHostObject;
    __auto_type add = TBP_PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics, .pHostObject = set->host,
                                     .ppMetricNames = set->names, .numMetrics = set->count);
    __auto_type size =
        TBP_PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize, .pHostObject = set->host);
    if (!tbp_cupti_ok(api, api->cuptiProfilerHostConfigAddMetrics(&add), doing, diag) ||
        !tbp_cupti_ok(api, api->cuptiProfilerHostGetConfigImageSize(&size), doing, diag) ||
        !(set->config = tbp_alloc(size.configImageSize, 1, diag)))
        return false;

    set->config_size = size.configImageSize;
    __auto_type image =
        TBP_PARAMETERS(CUpti_Profiler_Host_GetConfigImage, .pHostObject = set->host,
                       .configImageSize = set->config_size, .pConfigImage = set->config);
    __auto_type passes =
        TBP_PARAMETERS(CUpti_Profiler_Host_GetNumOfPasses, .configImageSize = set->config_size,
                       .pConfigImage = set->config);
    return tbp_cupti_ok(api, api->cuptiProfilerHostGetConfigImage(&image), doing, diag) &&
           tbp_cupti_ok(api, api->cuptiProfilerHostGetNumOfPasses(&passes), doing, diag) &&
           (passes.numOfPasses == 1 ||
            tbp_fail(diag, "%s needs %zu passes to count blocks and instructions", chip,
                     passes.numOfPasses));
}

static void add_counter(tbp_counter_set *set, int id)
{
    set->names[set->count] = names[id];
    set->ids[set->count++] = id;
}

/* One name that a chip lacks fails the whole set, so the optional ones are then tried in turn. */
bool tbp_choose_counters(const tbp_api *api, const char *chip, const uint8_t *availability,
                         tbp_counter_set *set, tbp_diag *diag)
{
    *set = (tbp_counter_set){0};
    for (int id = 0; id < TBP_HARDWARE_COUNT; id++)
        add_counter(set, id);
    if (configure(api, chip, availability, set, diag))
        return true;

    set->count = NEEDED;
    for (int id = NEEDED; id < TBP_HARDWARE_COUNT; id++) {
        add_counter(set, id);
        set->count -= !configure(api, chip, availability, set, diag);
    }
    return configure(api, chip, availability, set, diag);
}

#endif
