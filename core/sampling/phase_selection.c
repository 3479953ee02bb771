#include "core/sampling/phase_selection.h"

#include "core/profile/calls.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool selects_just(const tbp_selection *selection, const tbp_phases *phases, size_t phase)
{
    const tbp_profile *profile = phases->profile;
    size_t count = phases->all.items[phase].count, selected = 0;
    for (size_t i = 0; i < count; i++)
        if (!tbp_is_selected(selection, profile, tbp_phase_launches(phases, phase)[i]))
            return false;

    for (size_t launch = 0; launch < profile->launch_count && selected <= count; launch++)
        selected += tbp_is_selected(selection, profile, launch);
    return selected == count;
}

static bool try_range(tbp_selection *selection, const char *name, const tbp_phases *phases,
                      size_t phase)
{
    *selection = (tbp_selection){.launches = {0, TBP_COUNT_MAX}};
    return tbp_select(selection, TBP_BY_RANGE, name, &(tbp_diag){0}) &&
           selects_just(selection, phases, phase);
}

static bool try_calls(tbp_selection *selection, const tbp_phases *phases, size_t phase)
{
    static const tbp_criterion places[] = {TBP_BY_RANK, TBP_BY_DEVICE, TBP_BY_CONTEXT};
    const tbp_profile *profile = phases->profile;
    const uint32_t *launches = tbp_phase_launches(phases, phase);
    tbp_range calls = {TBP_COUNT_MAX, 0};
    for (size_t i = 0; i < phases->all.items[phase].count; i++) {
        calls.first = TBP_MIN(calls.first, tbp_call_of(profile, launches[i]));
        calls.last = TBP_MAX(calls.last, tbp_call_of(profile, launches[i]));
    }

    *selection = (tbp_selection){.launches = {0, TBP_COUNT_MAX}};
    snprintf(selection->wanted[TBP_BY_CALL], TBP_CRITERION_MAX, "%" PRIu64 "-%" PRIu64, calls.first,
             calls.last);
    for (size_t i = 0; !selects_just(selection, phases, phase); i++) {
        if (i == TBP_COUNT_OF(places))
            return false;
        uint64_t value = tbp_value(profile, *launches, tbp_criterion_column(places[i]));
        if (tbp_known(value))
            snprintf(selection->wanted[places[i]], TBP_CRITERION_MAX, "%" PRIu64, value);
    }
    return true;
}

bool tbp_select_phase(tbp_selection *selection, const tbp_phases *phases, size_t phase,
                      tbp_diag *diag)
{
    tbp_phase_kind kind = phases->all.items[phase].kind;
    tbp_phase_id id = tbp_id_of_phase(phases, phase);
    tbp_selection found = {0};
    bool is_named = kind == TBP_PHASE_RANGE &&
                    (try_range(&found, tbp_range_name(phases, phase), phases, phase) ||
                     try_range(&found, id.text, phases, phase));
    if (kind != TBP_PHASE_PROGRAM && !is_named && !try_calls(&found, phases, phase))
        return tbp_fail(diag,
                        "%.200s cannot be told from other launches in %d bytes; choose a phase "
                        "around it, or give --range a pattern",
                        id.text, TBP_CRITERION_MAX - 1);

    for (tbp_criterion criterion = 0; criterion < TBP_CRITERION_COUNT; criterion++)
        if (*found.wanted[criterion] || criterion >= TBP_BY_RANGE)
            memcpy(selection->wanted[criterion], found.wanted[criterion], TBP_CRITERION_MAX);
    return true;
}
