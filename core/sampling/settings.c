#include "core/sampling/settings.h"

#include "core/io/number.h"
#include "core/profile/names.h"
#include "core/sampling/method.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool tbp_settings_init(tbp_settings *settings, const tbp_profile *profile, tbp_diag *diag)
{
    *settings = (tbp_settings){
        .method = TBP_DEFAULT_METHOD,
        .thresholds = {[TBP_INTER] = 0.1, [TBP_INTRA] = 0.2, [TBP_VARIATION] = 0.3},
        .seed = 1,
        .selection.launches = {0, TBP_COUNT_MAX},
        .gpu = profile->device,
    };
    return profile->has_device || tbp_gpu_load(TBP_DEFAULT_GPU, &settings->gpu, diag);
}

bool tbp_settings_copy(tbp_settings *copy, const tbp_settings *settings, tbp_diag *diag)
{
    size_t count = settings->overrides.count;
    *copy = *settings;
    copy->overrides.items = tbp_copy(settings->overrides.items, count, sizeof(tbp_override), diag);
    copy->overrides.count = copy->overrides.capacity = copy->overrides.items ? count : 0;
    return copy->overrides.items != NULL;
}

void tbp_settings_free(tbp_settings *settings)
{
    free(settings->overrides.items);
    *settings = (tbp_settings){0};
}

static int compare_overrides(const tbp_override *a, const tbp_override *b)
{
    const uint64_t left[] = {a->kind, a->subject, a->other, a->blocks.first, a->blocks.last};
    const uint64_t right[] = {b->kind, b->subject, b->other, b->blocks.first, b->blocks.last};
    for (size_t i = 0; i < TBP_COUNT_OF(left); i++)
        if (left[i] != right[i])
            return TBP_COMPARE(left[i], right[i]);
    return 0;
}

bool tbp_settings_equal(const tbp_settings *a, const tbp_settings *b)
{
    bool equal =
        strcmp(a->method, b->method) == 0 && a->seed == b->seed && a->budget == b->budget &&
        a->error == b->error && tbp_selection_equal(&a->selection, &b->selection) &&
        a->skip_unsimulable == b->skip_unsimulable &&
        a->keep_communication == b->keep_communication && a->keeps_loops == b->keeps_loops &&
        tbp_gpu_equal(&a->gpu, &b->gpu) && a->overrides.count == b->overrides.count;
    for (int i = 0; equal && i < TBP_THRESHOLD_COUNT; i++)
        equal = a->thresholds[i] == b->thresholds[i];
    for (size_t i = 0; equal && i < a->overrides.count; i++)
        equal = compare_overrides(&a->overrides.items[i], &b->overrides.items[i]) == 0 &&
                a->overrides.items[i].value == b->overrides.items[i].value;
    return equal;
}

const char *tbp_threshold_key(tbp_threshold threshold)
{
    static const char *const keys[TBP_THRESHOLD_COUNT] = {"inter", "intra", "variation"};
    return keys[threshold];
}

double tbp_kernel_threshold(const tbp_settings *settings, size_t kernel, tbp_threshold threshold)
{
    const tbp_override *own = tbp_override_find(settings, TBP_KERNEL_THRESHOLD + threshold, kernel);
    return own ? own->value : settings->thresholds[threshold];
}

double tbp_round_threshold(double value, int significant_digits)
{
    char text[TBP_SETTING_TEXT_MAX];
    snprintf(text, sizeof text, "%.*g", significant_digits, value);
    return strtod(text, NULL);
}

bool tbp_parse_threshold(const char *text, double *value, tbp_diag *diag)
{
    if (strcasecmp(text, "off") == 0)
        *value = TBP_OFF;
    else if (tbp_parse_real(text, value) && *value >= 0 && *value <= TBP_THRESHOLD_MAX)
        *value = tbp_round_threshold(*value, 15);
    else
        return tbp_fail(diag, "\"%s\" is no threshold; give a number from 0 to %.0f, or \"off\"",
                        text, TBP_THRESHOLD_MAX);
    return true;
}

void tbp_threshold_text(double value, char text[TBP_SETTING_TEXT_MAX])
{
    if (value == TBP_OFF)
        snprintf(text, TBP_SETTING_TEXT_MAX, "off");
    else
        snprintf(text, TBP_SETTING_TEXT_MAX, "%.15g", value);
}

bool tbp_parse_percent(const char *text, double *value, tbp_diag *diag)
{
    if (!tbp_parse_real(text, value) || !(*value > 0 && *value <= 100))
        return tbp_fail(diag, "\"%s\" is no number above 0 and up to 100", text);
    *value = tbp_round_threshold(*value, 15);
    return true;
}

bool tbp_parse_loops(const char *text, bool *keeps_loops, tbp_diag *diag)
{
    *keeps_loops = strcasecmp(text, "off") == 0;
    return *keeps_loops || strcasecmp(text, "auto") == 0 ||
           tbp_fail(diag, "\"%s\" is neither auto nor off", text);
}

static size_t first_not_before(const tbp_settings *settings, const tbp_override *wanted)
{
    size_t low = 0, high = settings->overrides.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_overrides(&settings->overrides.items[middle], wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool tbp_override_add(tbp_settings *settings, tbp_override added, tbp_diag *diag)
{
    const tbp_override *same_loop = added.kind == TBP_ITERATIONS
                                        ? tbp_find_iterations(settings, added.subject, added.other)
                                        : NULL;
    if (same_loop)
        tbp_override_remove(settings, same_loop);

    size_t count = settings->overrides.count, at = first_not_before(settings, &added);
    if (!TBP_RESERVE(&settings->overrides, count + 1, diag))
        return false;

    tbp_override *slot = &settings->overrides.items[at];
    if (at == count || compare_overrides(slot, &added) != 0) {
        memmove(slot + 1, slot, (count - at) * sizeof *slot);
        settings->overrides.count++;
    }
    *slot = added;
    return true;
}

void tbp_override_remove(tbp_settings *settings, const tbp_override *removed)
{
    size_t at = (size_t)(removed - settings->overrides.items);
    memmove(&settings->overrides.items[at], removed + 1,
            (--settings->overrides.count - at) * sizeof *removed);
}

const tbp_override *tbp_override_find(const tbp_settings *settings, tbp_override_kind kind,
                                      uint64_t subject)
{
    size_t at = first_not_before(settings, &(tbp_override){.kind = kind, .subject = subject});
    if (at == settings->overrides.count)
        return NULL;
    const tbp_override *found = &settings->overrides.items[at];
    return found->kind == kind && found->subject == subject ? found : NULL;
}

bool tbp_is_pinned(const tbp_settings *settings, size_t launch)
{
    return tbp_override_find(settings, TBP_PIN, launch) ||
           tbp_override_find(settings, TBP_FORCE, launch) ||
           tbp_override_find(settings, TBP_FORCE_BLOCKS, launch) ||
           tbp_override_find(settings, TBP_ITERATIONS, launch);
}

const tbp_override *tbp_find_iterations(const tbp_settings *settings, size_t launch, uint64_t head)
{
    size_t at = first_not_before(settings, &(tbp_override){TBP_ITERATIONS, launch, .other = head});
    if (at == settings->overrides.count)
        return NULL;
    const tbp_override *found = &settings->overrides.items[at];
    return found->kind == TBP_ITERATIONS && found->subject == launch && found->other == head ? found
                                                                                             : NULL;
}

bool tbp_forces_blocks(const tbp_settings *settings, size_t launch, tbp_range blocks)
{
    const tbp_override *end = TBP_END(&settings->overrides);
    for (const tbp_override *forced = tbp_override_find(settings, TBP_FORCE_BLOCKS, launch);
         forced && forced < end && forced->kind == TBP_FORCE_BLOCKS && forced->subject == launch;
         forced++)
        if (forced->blocks.first <= blocks.last && blocks.first <= forced->blocks.last)
            return true;
    return false;
}

typedef enum { NO_MATCH, PART_MATCHES, WHOLE_MATCHES } match;

static match match_name(const char *name, const char *pattern)
{
    if (strcmp(name, pattern) == 0)
        return WHOLE_MATCHES;
    return strstr(name, pattern) || fnmatch(pattern, name, 0) == 0 ? PART_MATCHES : NO_MATCH;
}

static bool match_kernel(const char *name, const char *pattern, match *best, tbp_diag *diag)
{
    TBP_AUTOFREE char *plain = tbp_demangle(name, diag), *shortened = tbp_short_name(name, diag);
    bool ok = plain && shortened;
    const char *const spellings[] = {name, plain, shortened};
    for (size_t i = 0; ok && i < TBP_COUNT_OF(spellings); i++) {
        match found = match_name(spellings[i], pattern);
        *best = TBP_MAX(*best, found);
    }
    return ok;
}

bool tbp_mark_kernels(const tbp_profile *profile, const char *pattern, bool must_match, bool *marks,
                      tbp_diag *diag)
{
    size_t count = profile->kernels.strings.count;
    TBP_AUTOFREE match *matches = tbp_alloc(count, sizeof *matches, diag);
    if (!matches)
        return false;

    match best = NO_MATCH;
    for (size_t kernel = 0; kernel < count; kernel++) {
        if (!match_kernel(profile->kernels.strings.items[kernel], pattern, &matches[kernel], diag))
            return false;
        best = TBP_MAX(best, matches[kernel]);
    }
    if (best == NO_MATCH) {
        (must_match ? tbp_set_error : tbp_warn)(
            diag, "no kernel matches \"%s\"; `tbpoint kernels` lists them", pattern);
        return !must_match;
    }

    for (size_t kernel = 0; kernel < count; kernel++)
        marks[kernel] |= matches[kernel] == best;
    return true;
}
