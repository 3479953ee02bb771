#include "core/sampling/settings_file.h"

#include "core/base/text.h"
#include "core/io/ini.h"
#include "core/io/number.h"
#include "core/io/output.h"
#include "core/profile/loops.h"
#include "core/profile/names.h"
#include "core/sampling/method.h"

#include <inttypes.h>
#include <string.h>

enum { SETTINGS_VERSION = 1 };

typedef enum { NOTHING, LAUNCH, BLOCKS, ITERATIONS, THRESHOLD, PERCENT } argument;

static const struct {
    const char *key;
    argument second;
    const char *form;
} kinds[TBP_OVERRIDE_KIND_COUNT] = {
    [TBP_PIN] = {"pin", NOTHING, "LAUNCH"},
    [TBP_FORCE] = {"force", NOTHING, "LAUNCH"},
    [TBP_FORCE_BLOCKS] = {"force_blocks", BLOCKS, "LAUNCH FIRST-LAST"},
    [TBP_ITERATIONS] = {"iterations", ITERATIONS, "LAUNCH HEAD FIRST-LAST"},
    [TBP_SPLIT] = {"split", LAUNCH, "LAUNCH LAUNCH"},
    [TBP_MERGE] = {"merge", LAUNCH, "LAUNCH LAUNCH"},
    [TBP_DRAW] = {"draw", NOTHING, "LAUNCH"},
    [TBP_JOIN] = {"join", LAUNCH, "LAUNCH LAUNCH"},
    [TBP_EXCLUDE] = {"exclude_kernel", NOTHING, "KERNEL"},
    [TBP_KERNEL_ERROR] = {"kernel_error", PERCENT, "KERNEL PERCENT"},
    [TBP_KERNEL_THRESHOLD + TBP_INTER] = {"kernel_inter", THRESHOLD, "KERNEL THRESHOLD"},
    [TBP_KERNEL_THRESHOLD + TBP_INTRA] = {"kernel_intra", THRESHOLD, "KERNEL THRESHOLD"},
    [TBP_KERNEL_THRESHOLD + TBP_VARIATION] = {"kernel_variation", THRESHOLD, "KERNEL THRESHOLD"},
};

void tbp_override_text(const tbp_override *override, char text[TBP_SETTING_TEXT_MAX])
{
    argument kind = kinds[override->kind].second;
    char second[TBP_SETTING_TEXT_MAX] = "";
    if (kind == LAUNCH)
        snprintf(second, sizeof second, "%" PRIu64, override->other);
    else if (kind == BLOCKS)
        snprintf(second, sizeof second, "%" PRIu64 "-%" PRIu64, override->blocks.first,
                 override->blocks.last);
    else if (kind == ITERATIONS)
        snprintf(second, sizeof second, TBP_PC " %" PRIu64 "-%" PRIu64, override->other,
                 override->blocks.first, override->blocks.last);
    else if (kind == THRESHOLD || kind == PERCENT)
        tbp_threshold_text(override->value, second);
    snprintf(text, TBP_SETTING_TEXT_MAX, "%s = %" PRIu64 "%s%.64s", kinds[override->kind].key,
             override->subject, *second ? " " : "", second);
}

bool tbp_criterion_text(const tbp_selection *selection, tbp_criterion criterion,
                        char text[TBP_SETTING_TEXT_MAX])
{
    snprintf(text, TBP_SETTING_TEXT_MAX, "%s = %s", tbp_column_key(tbp_criterion_column(criterion)),
             selection->wanted[criterion]);
    return *selection->wanted[criterion];
}

typedef struct {
    const tbp_settings *settings;
    const tbp_profile *profile;
} saved;

static bool write_override(FILE *file, const tbp_override *override, const tbp_profile *profile,
                           tbp_diag *diag)
{
    char text[TBP_SETTING_TEXT_MAX];
    tbp_override_text(override, text);
    if (override->kind >= TBP_EXCLUDE) {
        TBP_AUTOFREE char *name =
            tbp_short_name(profile->kernels.strings.items[override->subject], diag);
        if (!name)
            return false;
        fputs("# ", file);
        tbp_print_safely(file, name);
        fputc('\n', file);
    }
    fprintf(file, "%s\n", text);
    return true;
}

static bool write_settings(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_settings *settings = ((const saved *)content)->settings;
    const tbp_profile *profile = ((const saved *)content)->profile;
    fprintf(file, "# For `tbpoint plan PROFILE --settings FILE`.\n[tbpoint]\nversion = %d\n",
            SETTINGS_VERSION);
    fprintf(file, "profile = %016" PRIx64 "\nmethod = %s\n", profile->checksum, settings->method);

    for (int threshold = 0; threshold < TBP_THRESHOLD_COUNT; threshold++) {
        char text[TBP_SETTING_TEXT_MAX];
        tbp_threshold_text(settings->thresholds[threshold], text);
        fprintf(file, "%s = %s\n", tbp_threshold_key(threshold), text);
    }

    if (settings->budget > 0)
        fprintf(file, "budget = %.15g\n", settings->budget);
    if (settings->error > 0)
        fprintf(file, "error = %.15g\n", settings->error);
    fprintf(file, "seed = %" PRIu64 "\nlaunches = %" PRIu64 "-", settings->seed,
            settings->selection.launches.first);
    if (settings->selection.launches.last < TBP_COUNT_MAX)
        fprintf(file, "%" PRIu64, settings->selection.launches.last);

    for (tbp_criterion criterion = 0; criterion < TBP_CRITERION_COUNT; criterion++) {
        char text[TBP_SETTING_TEXT_MAX];
        if (tbp_criterion_text(&settings->selection, criterion, text))
            fprintf(file, "\n%s", text);
    }

    if (settings->keeps_loops)
        fputs("\nloops = off", file);
    if (settings->keep_communication)
        fputs("\nkeep_communication = yes", file);
    fprintf(file, "\nskip_unsimulable = %s\n\n[gpu]\nname = %s\n",
            settings->skip_unsimulable ? "yes" : "no", settings->gpu.name);
    for (int limit = 0; limit < TBP_GPU_LIMIT_COUNT; limit++)
        if (tbp_known(settings->gpu.limits[limit]))
            fprintf(file, "%s = %" PRIu64 "\n", tbp_gpu_limit_key(limit),
                    settings->gpu.limits[limit]);

    fputs("\n[overrides]\n", file);
    for (size_t i = 0; i < settings->overrides.count; i++)
        if (!write_override(file, &settings->overrides.items[i], profile, diag))
            return false;
    return true;
}

bool tbp_settings_save(const tbp_settings *settings, const tbp_profile *profile, const char *path,
                       tbp_diag *diag)
{
    return tbp_update_file(path, write_settings, &(saved){settings, profile}, diag);
}

typedef struct {
    tbp_settings *settings;
    const tbp_profile *profile;
    bool has_entries, has_method, has_gpu, for_other_profile;
} loader;

static bool check_iterations(const tbp_override *override, const tbp_profile *profile,
                             tbp_diag *diag)
{
    tbp_loops loops;
    tbp_load_loops(profile, override->subject, &loops);
    const tbp_loop *loop =
        bsearch(&override->other, loops.items, loops.count, sizeof *loop, tbp_compare_counts);
    if (!loop)
        return tbp_fail(diag, "the launch has no loop at " TBP_PC "; `tbpoint loops` lists them",
                        override->other);
    return tbp_check_iterations(loop, override->blocks, diag);
}

static bool check_override(const tbp_override *override, const tbp_profile *profile, tbp_diag *diag)
{
    if (override->kind >= TBP_EXCLUDE)
        return override->subject < profile->kernels.strings.count ||
               tbp_fail(diag, "there is no kernel %" PRIu64, override->subject);

    argument second = kinds[override->kind].second;
    uint64_t last = TBP_MAX(override->subject, second == LAUNCH ? override->other : 0);
    if (last >= profile->launch_count)
        return tbp_fail(diag, "there is no launch %" PRIu64, last);

    if (second == ITERATIONS)
        return check_iterations(override, profile, diag);
    if (second == LAUNCH &&
        tbp_group_key(profile, override->subject) != tbp_group_key(profile, override->other))
        return tbp_fail(diag, "the two launches must be of one kernel, and measured alike");

    return second != BLOCKS ||
           override->blocks.first < tbp_value(profile, override->subject, TBP_BLOCKS) ||
           tbp_fail(diag, "the launch has no block %" PRIu64, override->blocks.first);
}

static bool parse_override(const char *value, tbp_override *override, tbp_diag *diag)
{
    char words[TBP_SETTING_TEXT_MAX], *rest = words;
    if (snprintf(words, sizeof words, "%s", value) >= (int)sizeof words)
        return false;
    if (!tbp_parse_count(strsep(&rest, " \t"), &override->subject))
        return false;

    char *second = rest ? tbp_trim(rest) : words + strlen(words);
    switch (kinds[override->kind].second) {
    case LAUNCH:
        return tbp_parse_count(second, &override->other);
    case BLOCKS:
        return tbp_parse_range(second, &override->blocks);
    case ITERATIONS:
        return tbp_parse_pc(strsep(&second, " \t"), &override->other) && second &&
               tbp_parse_range(tbp_trim(second), &override->blocks);
    case THRESHOLD:
        return tbp_parse_threshold(second, &override->value, diag);
    case PERCENT:
        return tbp_parse_percent(second, &override->value, diag);
    default:
        return !*second;
    }
}

static bool take_override(loader *in, tbp_override_kind kind, const char *value, tbp_diag *diag)
{
    tbp_override override = {.kind = kind};
    if (!parse_override(value, &override, diag))
        return tbp_fail(diag, "expected `%s = %s`", kinds[kind].key, kinds[kind].form);
    if (in->for_other_profile)
        return tbp_fail(diag, "the overrides are for another profile; remove them, or remove the "
                              "`profile` line to apply them anyway");

    return check_override(&override, in->profile, diag) &&
           tbp_override_add(in->settings, override, diag);
}

static bool take_version(const char *value, tbp_diag *diag)
{
    uint64_t version;
    if (!tbp_parse_count(value, &version) || !version)
        return tbp_fail(diag, "the version must be a number from 1");
    return version <= SETTINGS_VERSION ||
           tbp_fail(diag, "version %s is newer than this program's %d; upgrade tbpoint", value,
                    SETTINGS_VERSION);
}

static bool take_entry(void *context, const char *section, const char *key, const char *value,
                       tbp_diag *diag)
{
    loader *in = context;
    tbp_settings *settings = in->settings;
    in->has_entries = true;
    if (tbp_same_key(section, "gpu")) {
        if (!in->has_gpu)
            settings->gpu = tbp_gpu_named("custom");
        in->has_gpu = true;
        return tbp_gpu_set(&settings->gpu, key, value, diag);
    }

    for (int threshold = 0; threshold < TBP_THRESHOLD_COUNT; threshold++)
        if (tbp_same_key(key, tbp_threshold_key(threshold)))
            return tbp_parse_threshold(value, &settings->thresholds[threshold], diag);
    for (int kind = 0; kind < TBP_OVERRIDE_KIND_COUNT; kind++)
        if (tbp_same_key(key, kinds[kind].key))
            return take_override(in, kind, value, diag);
    for (tbp_criterion criterion = 0; criterion < TBP_CRITERION_COUNT; criterion++)
        if (tbp_same_key(key, tbp_column_key(tbp_criterion_column(criterion))))
            return tbp_select(&settings->selection, criterion, value, diag);
    if (tbp_same_key(key, "version"))
        return take_version(value, diag);

    in->has_method |= tbp_same_key(key, "method");
    if (tbp_same_key(key, "method"))
        return tbp_choose_method(settings, value, diag);
    if (tbp_same_key(key, "budget"))
        return tbp_parse_percent(value, &settings->budget, diag);
    if (tbp_same_key(key, "error"))
        return tbp_parse_percent(value, &settings->error, diag);
    if (tbp_same_key(key, "seed"))
        return tbp_parse_count(value, &settings->seed) || tbp_fail(diag, "expected a whole number");
    if (tbp_same_key(key, "launches"))
        return tbp_parse_range(value, &settings->selection.launches) ||
               tbp_fail(diag, "expected FIRST-LAST");
    if (tbp_same_key(key, "skip_unsimulable"))
        return tbp_ini_switch(value, &settings->skip_unsimulable, diag);
    if (tbp_same_key(key, "keep_communication"))
        return tbp_ini_switch(value, &settings->keep_communication, diag);
    if (tbp_same_key(key, "loops"))
        return tbp_parse_loops(value, &settings->keeps_loops, diag);
    if (!tbp_same_key(key, "profile"))
        return tbp_fail(diag, "\"%s\" is no setting; the manual lists them", key);
    in->for_other_profile = strtoull(value, NULL, 16) != in->profile->checksum;
    return true;
}

bool tbp_settings_read(tbp_settings *settings, const tbp_profile *profile, tbp_stream *stream,
                       tbp_diag *diag)
{
    loader in = {.settings = settings, .profile = profile};
    const char *name = tbp_stream_name(stream);
    if (!tbp_ini_read(stream, TBP_INI_STRICT, take_entry, &in, diag))
        return false;
    if (!in.has_entries)
        return tbp_fail(diag, "%s: it holds no settings", name);

    /* A file that names neither a method nor an aim is tuning for the paper's. */
    if (!in.has_method && settings->budget == 0 && settings->error == 0)
        tbp_use_thresholds(settings);
    return tbp_gpu_check(&settings->gpu, name, diag);
}

bool tbp_settings_load(tbp_settings *settings, const tbp_profile *profile, const char *path,
                       tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(path, diag);
    return stream && tbp_settings_read(settings, profile, stream, diag);
}
