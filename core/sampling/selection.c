#include "core/sampling/selection.h"

#include "core/base/text.h"
#include "core/io/number.h"
#include "core/profile/calls.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

tbp_column tbp_criterion_column(tbp_criterion criterion)
{
    static const tbp_column columns[TBP_CRITERION_COUNT] = {TBP_DEVICE, TBP_RANK,    TBP_STREAM,
                                                            TBP_RANGE,  TBP_CONTEXT, TBP_CALL};
    return columns[criterion];
}

/* False for a malformed list. */
static bool search_list(const char *list, uint64_t value, bool *found)
{
    char copy[TBP_CRITERION_MAX], *rest = copy;
    snprintf(copy, sizeof copy, "%s", list);
    for (tbp_range range; rest; *found |= tbp_range_holds(range, value))
        if (!tbp_parse_range(strsep(&rest, ","), &range))
            return false;
    return true;
}

bool tbp_select(tbp_selection *selection, tbp_criterion criterion, const char *wanted,
                tbp_diag *diag)
{
    bool found = false;
    if (strlen(wanted) >= TBP_CRITERION_MAX)
        return tbp_fail(diag, "it is longer than %d bytes; use a pattern with *",
                        TBP_CRITERION_MAX - 1);
    if (criterion != TBP_BY_RANGE && *wanted && !search_list(wanted, 0, &found))
        return tbp_fail(diag, "\"%s\" is no list of numbers; write 0 or 0,2-3", wanted);

    char *kept = memcpy(selection->wanted[criterion], wanted, strlen(wanted) + 1);
    /* What a settings file would take for a quote, a comment or a new line becomes a wildcard. */
    for (char *at = kept; *at; at++)
        if ((unsigned char)*at < ' ' || (at == kept && strchr("\"'", *at)) ||
            (*at == ' ' && (at == kept || strchr("#;", at[1]))))
            *at = '?';
    return true;
}

bool tbp_selection_equal(const tbp_selection *a, const tbp_selection *b)
{
    bool equal = a->launches.first == b->launches.first && a->launches.last == b->launches.last;
    for (int criterion = 0; equal && criterion < TBP_CRITERION_COUNT; criterion++)
        equal = strcmp(a->wanted[criterion], b->wanted[criterion]) == 0;
    return equal;
}

/* Copies the first name of a path and steps past it; false at the end. */
static bool next_range(const char **path, char name[TBP_RANGE_PATH_MAX + 1])
{
    if (!*path)
        return false;
    const char *end = strstr(*path, TBP_RANGE_SEPARATOR);
    snprintf(name, TBP_RANGE_PATH_MAX + 1, "%.*s",
             (int)(end ? (size_t)(end - *path) : strlen(*path)), *path);
    *path = end ? end + strlen(TBP_RANGE_SEPARATOR) : NULL;
    return true;
}

/* tbp_select may have put a ? in place of a blank. */
static bool starts_path(const char *wanted, const char *path)
{
    while (*wanted && *path && (*wanted == *path || *wanted == '?')) {
        wanted++;
        path++;
    }
    return !*wanted && (!*path || tbp_starts_with(path, TBP_RANGE_SEPARATOR));
}

static bool is_in_range(const char *wanted, const char *path)
{
    char name[TBP_RANGE_PATH_MAX + 1];
    bool found = path && starts_path(wanted, path);
    while (!found && next_range(&path, name))
        found = strcmp(name, wanted) == 0 || fnmatch(wanted, name, 0) == 0;
    return found;
}

static bool meets(const char *wanted, const tbp_profile *profile, size_t launch,
                  tbp_criterion criterion)
{
    if (criterion == TBP_BY_RANGE)
        return is_in_range(wanted, tbp_text(profile, launch, TBP_RANGE));

    bool found = false;
    uint64_t value = criterion == TBP_BY_CALL
                         ? tbp_call_of(profile, launch)
                         : tbp_value(profile, launch, tbp_criterion_column(criterion));
    return search_list(wanted, value, &found) && found;
}

bool tbp_is_selected(const tbp_selection *selection, const tbp_profile *profile, size_t launch)
{
    bool selected = tbp_range_holds(selection->launches, launch);
    for (int criterion = 0; selected && criterion < TBP_CRITERION_COUNT; criterion++)
        selected = !*selection->wanted[criterion] ||
                   meets(selection->wanted[criterion], profile, launch, criterion);
    return selected;
}

bool tbp_list_choices(const tbp_profile *profile, tbp_criterion criterion, tbp_pool *choices,
                      tbp_diag *diag)
{
    const tbp_series *values = &profile->columns[tbp_criterion_column(criterion)];
    char name[TBP_RANGE_PATH_MAX + 1];
    bool ok = true;
    for (size_t launch = 0, number; ok && launch < values->count; launch++) {
        uint64_t value = tbp_series_at(values, launch);
        if (!tbp_known(value) || (launch && value == tbp_series_at(values, launch - 1)))
            continue;
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRIu64, value);
        const char *path =
            criterion == TBP_BY_RANGE ? tbp_text(profile, launch, TBP_RANGE) : digits;
        while (ok && next_range(&path, name))
            ok = tbp_pool_add(choices, name, &number, diag);
    }
    return ok;
}
