/* What phases are called, in tables and after --phase. */
#include "core/phase/phases.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A to Z, then AA, AB... */
static char *put_letters(char *end, uint32_t number)
{
    char letters[8] = "", *first = letters + sizeof letters - 1;
    for (uint64_t left = (uint64_t)number + 1; left; left = (left - 1) / 26)
        *--first = (char)('A' + (left - 1) % 26);
    return stpcpy(end, first);
}

/* Of rank, device and context, it names those that set it apart from some other. */
static char *put_context(char *start, const tbp_phases *phases, size_t phase)
{
    static const tbp_column columns[] = {TBP_RANK, TBP_DEVICE, TBP_CONTEXT};
    const tbp_profile *profile = phases->profile;
    const tbp_phase *all = phases->all.items;
    size_t launch = *tbp_phase_launches(phases, phase);
    bool tells_apart[TBP_COUNT_OF(columns)] = {0};
    for (size_t other = 1; other < all[0].end; other = all[other].end) {
        size_t column = 0, theirs = *tbp_phase_launches(phases, other);
        while (column + 1 < TBP_COUNT_OF(columns) &&
               tbp_value(profile, launch, columns[column]) ==
                   tbp_value(profile, theirs, columns[column]))
            column++;
        tells_apart[column] |= other != phase;
    }

    char *end = start;
    for (size_t i = 0; i < TBP_COUNT_OF(columns); i++) {
        uint64_t value = tbp_value(profile, launch, columns[i]);
        if (!tells_apart[i])
            continue;
        end = stpcpy(stpcpy(end, end > start ? "." : ""), tbp_column_key(columns[i]));
        end += tbp_known(value) ? sprintf(end, "%" PRIu64, value) : sprintf(end, "?");
    }
    return end;
}

// NOLINTNEXTLINE(misc-no-recursion): repeats nest only a few deep
static char *put_id(char *start, const tbp_phases *phases, size_t index)
{
    const tbp_phase *phase = &phases->all.items[index];
    if (phase->kind == TBP_PHASE_PROGRAM)
        return start;
    if (phase->kind == TBP_PHASE_CONTEXT)
        return put_context(start, phases, index);

    char *end = put_id(start, phases, phase->parent);
    if (phase->kind == TBP_PHASE_TURN)
        return end + sprintf(end, "%" PRIu32, phase->number + 1);
    return put_letters(stpcpy(end, end > start ? "." : ""), phase->number);
}

tbp_phase_id tbp_id_of_phase(const tbp_phases *phases, size_t phase)
{
    const tbp_phase *own = &phases->all.items[phase];
    tbp_phase_id id;
    if (own->kind == TBP_PHASE_RANGE)
        stpcpy(id.text, phases->paths.strings.items[own->number]);
    else if (own->kind == TBP_PHASE_PROGRAM)
        stpcpy(id.text, phase ? "ranges" : "all");
    else
        put_id(id.text, phases, phase);
    return id;
}

const char *tbp_range_name(const tbp_phases *phases, size_t phase)
{
    const tbp_phase *own = &phases->all.items[phase], *parent = &phases->all.items[own->parent];
    char *const *paths = phases->paths.strings.items;
    if (parent->kind != TBP_PHASE_RANGE)
        return paths[own->number];
    return paths[own->number] + strlen(paths[parent->number]) + strlen(TBP_RANGE_SEPARATOR);
}

/* A user's own name for a range goes before one of ours. */
bool tbp_find_phase(const tbp_phases *phases, const char *id, size_t *phase, tbp_diag *diag)
{
    for (*phase = phases->all.count; (*phase)--;)
        if (strcmp(tbp_id_of_phase(phases, *phase).text, id) == 0)
            return true;
    return tbp_fail(diag,
                    "there is no phase \"%.200s\"; `tbpoint phases --csv` lists them, and --range "
                    "takes a range's name alone",
                    id);
}
