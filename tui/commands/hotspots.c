#include "core/io/path.h"
#include "tui/commands/modelled.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

/* As for kernels: a whole name, or else part of one or a shell pattern. */
static bool mark_functions(const tbp_pool *names, const char *pattern, bool *marks, tbp_diag *diag)
{
    bool any = false;
    for (int exact = 1; exact >= 0 && !any; exact--)
        for (size_t i = 0; i < names->strings.count; i++) {
            const char *name = names->strings.items[i];
            if (exact ? strcmp(name, pattern) == 0
                      : strstr(name, pattern) || !fnmatch(pattern, name, 0))
                any = marks[i] = true;
        }
    return any || tbp_fail(diag, "no function matches \"%s\"", pattern);
}

/* Without --select, the costliest. */
static bool select_hotspots(const invocation *call, hotspots *all, tbp_diag *diag)
{
    const tbp_pool *names = all->doc ? &all->doc->profile->kernels : &all->ranked.names;
    bool *marks = tbp_alloc(names->strings.count, sizeof *marks, diag), ok = marks != NULL;
    tbp_texts patterns = option_values(call, OPT_SELECT);
    for (size_t i = 0; ok && i < patterns.count; i++)
        ok = all->doc ? tbp_mark_kernels(all->doc->profile, patterns.items[i], true, marks, diag)
                      : mark_functions(names, patterns.items[i], marks, diag);
    for (size_t i = 0; ok && i < all->ranked.items.count; i++) {
        tbp_hotspot *one = &all->ranked.items.items[i];
        one->is_selected = option_value(call, OPT_SELECT) ? marks[one->name] : i == 0;
    }
    free(marks);
    return ok;
}

static bool print(const invocation *call, hotspots all, tbp_diag *diag)
{
    tbp_parameters parameters = tbp_default_parameters();
    all.parameters = &parameters;
    if (!tbp_assume(&parameters, option_values(call, OPT_SET), diag) ||
        !select_hotspots(call, &all, diag))
        return false;

    tbp_gain gain = tbp_project_gain(&all.ranked, &parameters);
    const section sections[] = {{.source = hotspots_table(&all)},
                                {gain_table(&gain), .is_record = true}};
    assumptions behind = assumptions_behind(&parameters, TBP_FOR_HOTSPOTS);
    return print_sections(call, sections, TBP_COUNT_OF(sections), &behind, diag);
}

static bool report_kernels(const invocation *call, const tbp_analysis *state, tbp_diag *diag)
{
    hotspots all = {.doc = state->doc};
    bool ok = tbp_kernel_hotspots(state, &all.ranked, diag) &&
              (all.ranked.items.count || tbp_fail(diag, "every launch is left out")) &&
              print(call, all, diag);
    tbp_hotspots_free(&all.ranked);
    return ok;
}

static bool report_functions(const invocation *call, tbp_stream *stream, tbp_diag *diag)
{
    for (option_id id = OPT_KERNEL; id <= OPT_RANGE; id++)
        if (option_value(call, id))
            return tbp_fail(diag, "--%s is for kernels; choose host functions with --select",
                            option_name(id));
    hotspots all = {0};
    bool ok = tbp_host_profile_read(stream, &all.ranked, diag) && print(call, all, diag);
    tbp_hotspots_free(&all.ranked);
    return ok;
}

/* A pipe can be read only once, so it has to be a host profile, as from `gprof app |`. */
static bool is_pipe(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

static int run(const invocation *call, tbp_diag *diag)
{
    const char *path = call->arguments.items[0];
    if (!check_shown(call, "hotspots, gain", diag))
        return EXIT_USAGE;

    bool is_host = false;
    tbp_stream *stream = tbp_path_is_folder(path) ? NULL : tbp_stream_open_text(path, diag);
    bool is_read = stream && tbp_host_profile_detect(stream, &is_host, diag);
    bool ok = is_host && report_functions(call, stream, diag);
    tbp_stream_close(stream);
    if (is_read && !is_host && is_pipe(path))
        tbp_set_error(
            diag, "%s: only gprof's or perf's report can be piped in; name a GPU profile's file",
            path);
    return is_host || is_pipe(path) ? exit_status(ok) : report_on_study(call, report_kernels, diag);
}

const command hotspots_command = {
    .name = "hotspots",
    .usage = "PROFILE",
    .summary = "rank kernels, or gprof's or perf's functions; project a speed-up",
    .example = "hotspots gprof.txt --select findIndex --set speedup=20 --set transfer_mb=100",
    .options = MODELLING_OPTIONS | OPTION(OPT_TRUTH) | OPTION(OPT_SELECT),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
