#include "collectors/cupti/protocol.h"
#include "core/base/text.h"
#include "core/io/number.h"
#include "core/io/path.h"
#include "core/profile/file.h"
#include "tui/commands/child.h"
#include "tui/commands/collector_path.h"
#include "tui/commands/command.h"
#include "tui/commands/console.h"
#include "tui/commands/record_report.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const struct {
    option_id option;
    const char *variable;
} pattern_lists[] = {
    {OPT_KERNEL, TBP_ENV_KERNEL}, {OPT_EXCLUDE, TBP_ENV_EXCLUDE}, {OPT_NO_COUNT, TBP_ENV_NO_COUNT}};

typedef struct {
    const invocation *call;
    const char *output;
    char *folder;
    int folder_lock; /* a descriptor, or -1 */
    bool keeps_spools, is_later_run;
    child_outcome outcome;
    uint64_t earlier_launches; /* those of the runs before this one */
    int counter_width;
} recorder;

static bool pass_patterns(const invocation *call, option_id id, const char *variable,
                          tbp_diag *diag)
{
    bool ok = set_variable(variable, NULL, diag);
    for (size_t i = 0; ok && i < call->values[id].count; i++) {
        const char *earlier = getenv(variable);
        TBP_AUTOFREE char *lines =
            tbp_format(diag, "%s%s\n", earlier ? earlier : "", call->values[id].items[i]);
        ok = lines && set_variable(variable, lines, diag);
    }
    return ok;
}

static bool pass_filters(const invocation *call, tbp_diag *diag)
{
    tbp_range range = {0, TBP_COUNT_MAX};
    if (option_value(call, OPT_LAUNCHES))
        tbp_parse_range(option_value(call, OPT_LAUNCHES), &range);
    for (size_t i = 0; i < TBP_COUNT_OF(pattern_lists); i++)
        if (!pass_patterns(call, pattern_lists[i].option, pattern_lists[i].variable, diag))
            return false;
    return set_variable(TBP_ENV_COUNT_ALL, option_value(call, OPT_COUNT_ALL), diag) &&
           set_variable(TBP_ENV_FIRST, format_short("%" PRIu64, range.first).text, diag) &&
           set_variable(TBP_ENV_LAST, format_short("%" PRIu64, range.last).text, diag);
}

/* The collector cannot demangle, and a pattern that never matches would pass unnoticed. */
static bool check_patterns(const invocation *call, tbp_diag *diag)
{
    for (size_t list = 0; list < TBP_COUNT_OF(pattern_lists); list++) {
        option_id id = pattern_lists[list].option;
        for (size_t i = 0; i < call->values[id].count; i++)
            if (strpbrk(call->values[id].items[i], ":<>(), \n"))
                return tbp_fail(diag,
                                "--%s \"%s\": recording sees mangled names; give the bare name, "
                                "without namespace, template arguments or parameters",
                                option_name(id), call->values[id].items[i]);
    }
    return true;
}

/* Beside the output, which the nodes of a cluster can reach as they cannot reach /tmp. */
static bool make_spool_folder(recorder *r, tbp_diag *diag)
{
    const char *asked = option_value(r->call, OPT_SPOOLS);
    if (asked && tbp_folder_has_spools(asked))
        return tbp_fail(diag, "%s: it holds spools already; choose another folder", asked);
    if (asked && !tbp_make_folders(asked, diag))
        return false;

    char *path =
        asked ? tbp_format(diag, "%s", asked) : tbp_format(diag, "%s.spools-XXXXXX", r->output);
    if (path && (asked || mkdtemp(path)))
        r->folder = realpath(path, NULL);
    if (path && !r->folder)
        tbp_set_error(diag, "%s: cannot write there: %s", asked ? asked : r->output,
                      strerror(errno));
    free(path);
    r->keeps_spools = asked;
    return r->folder;
}

/* Two recordings would convert each other's unfinished spools. Not every file system has locks. */
static bool claim_spool_folder(recorder *r, tbp_diag *diag)
{
    if (!r->keeps_spools)
        return true;
    r->folder_lock = open(r->folder, O_RDONLY | O_CLOEXEC);
    if (r->folder_lock < 0 || flock(r->folder_lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    return tbp_fail(diag, "%s: another recording is using it; give each its own --spools",
                    r->folder);
}

/* Better now than after the program has run for an hour. */
static bool check_output(const char *output, tbp_diag *diag)
{
    if (tbp_path_is_folder(output))
        return tbp_fail(diag, "%s: that is a folder; name a file, such as app.tbp", output);
    TBP_AUTOFREE char *folder = tbp_path_folder(output, diag);
    return folder && (access(folder, W_OK) == 0 ||
                      tbp_fail(diag, "%s: cannot write there: %s", output, strerror(errno)));
}

/* At the right edge and with the cursor put back, to stay out of the program's own output. */
static void draw_counter(recorder *r, const char *text)
{
    struct winsize size;
    const char *terminal = getenv("TERM");
    r->counter_width = TBP_MAX(r->counter_width, (int)strlen(text));
    if (r->counter_width && terminal && strcmp(terminal, "dumb") != 0 &&
        tcgetpgrp(STDERR_FILENO) == getpgrp() && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 &&
        size.ws_col > r->counter_width)
        fprintf(stderr, "\0337\033[%dG%*s\0338", size.ws_col - r->counter_width, r->counter_width,
                text);
}

static void show_launches(void *context)
{
    recorder *r = context;
    uint64_t launches =
        isatty(STDERR_FILENO) ? tbp_recording_progress(r->folder) - r->earlier_launches : 0;
    if (launches)
        draw_counter(r, format_short("[tbpoint: %s %s]", format_count(launches).text,
                                     plural(launches, "launch", "launches"))
                            .text);
}

static bool run_once(recorder *r, tbp_mode mode, tbp_diag *diag)
{
    bool ok = set_variable(TBP_ENV_MODE, tbp_mode_name(mode), diag) &&
              run_child(r->call->program, show_launches, r, &r->outcome, diag);
    draw_counter(r, "");
    r->earlier_launches = tbp_recording_progress(r->folder);
    return ok;
}

static bool lacks_counts(const recorder *r)
{
    TBP_AUTO(tbp_recording) found = {0};
    tbp_recording_scan(r->folder, &found, &(tbp_diag){0});
    for (size_t i = 0; i < found.processes.count; i++)
        if (tbp_recorded_process_lacks_counts(&found.processes.items[i]))
            return true;
    return false;
}

/* `both` leaves the Range Profiler out where counting has left it nothing to do. */
static bool run_program(recorder *r, tbp_diag *diag)
{
    static const char *const purposes[TBP_MODES] = {"count its blocks", "read the GPU's counters",
                                                    "time it"};
    const char *asked = option_value(r->call, OPT_MODE);
    unsigned modes = 1U << TBP_MODE_COUNT;
    if (asked && !parse_modes(asked, &modes, diag))
        return false;

    bool is_both = asked && strcmp(asked, "both") == 0, has_run = false;
    for (tbp_mode mode = 0; mode < TBP_MODES; mode++) {
        if (!(modes >> mode & 1) || (is_both && mode == TBP_MODE_LAUNCHES && !lacks_counts(r)))
            continue;
        if (has_run && (r->outcome.status || r->outcome.interrupted)) {
            console_say("that run did not succeed, so there is none to %s", purposes[mode]);
            return true;
        }
        if (has_run && !r->earlier_launches)
            return true;

        if (has_run)
            console_say("running the program again to %s", purposes[mode]);
        r->is_later_run = has_run;
        if (!run_once(r, mode, diag))
            return false;
        has_run = true;
    }
    return true;
}

/* The first process of rank 0 writes app.tbp; others, app.rank3.tbp or app.process1.tbp. */
static char *profile_path(const char *output, const tbp_recorded_process *process, bool is_first,
                          tbp_diag *diag)
{
    bool is_ranked = tbp_known(process->rank);
    int stem = (int)(strlen(output) - (tbp_ends_with(output, ".tbp") ? strlen(".tbp") : 0));
    short_text rank = {""}, sibling = {""};
    if (is_ranked && process->rank)
        rank = format_short(".rank%" PRIu64, process->rank);
    if (process->sibling || (!is_ranked && !is_first))
        sibling = format_short(".process%zu", process->sibling);
    return tbp_format(diag, "%.*s%s%s%s", stem, output, rank.text, sibling.text, output + stem);
}

static bool save(const tbp_profile *profile, const char *path, const tbp_recorded_process *process,
                 tbp_diag *diag)
{
    if (!tbp_profile_save(profile, path, diag))
        return false;
    console_say("wrote %s %s to %s%s", format_count(profile->launch_count).text,
                plural(profile->launch_count, "launch", "launches"), path,
                profile->incomplete ? ", marked incomplete" : "");
    return report_coverage(profile, process, diag);
}

static bool convert(const recorder *r, const tbp_recorded_process *process, bool is_first,
                    size_t *written, tbp_diag *diag)
{
    TBP_AUTOFREE char *path = profile_path(r->output, process, is_first, diag);
    tbp_builder *builder = path ? tbp_builder_new(tbp_spool_importer.name, diag) : NULL;
    bool ok = builder && tbp_recorded_process_read(process, &(tbp_import_options){.partial = true},
                                                   builder, diag);
    if (ok && r->outcome.interrupted && !r->is_later_run) {
        tbp_builder_mark_incomplete(builder);
        ok = tbp_builder_note(builder, diag, "the program was interrupted");
    }

    TBP_AUTOPTR(tbp_profile) profile = builder ? tbp_builder_finish(builder) : NULL;
    for (size_t i = 0; ok && i < profile->notes.strings.count; i++)
        tbp_warn(diag, "%s: %s", path, profile->notes.strings.items[i]);
    if (ok && profile->launch_count) {
        ok = save(profile, path, process, diag);
        ++*written;
    }
    return ok;
}

/* A process whose spool is damaged must not cost the others their profiles. */
static bool write_profiles(recorder *r, tbp_diag *diag)
{
    TBP_AUTO(tbp_recording) found = {0};
    size_t written = 0;
    bool ok = tbp_recording_scan(r->folder, &found, diag);
    for (size_t i = 0; ok && i < found.processes.count; i++)
        ok = convert(r, &found.processes.items[i], i == 0, &written, diag) ||
             tbp_pool_add(&found.damage, diag->error, &(size_t){0}, diag);

    const tbp_pool *damage = &found.damage;
    for (size_t i = 0; written && i < found.failures.strings.count; i++)
        tbp_warn(diag, "a process went unrecorded: %s", found.failures.strings.items[i]);
    for (size_t i = 1; i < damage->strings.count; i++)
        tbp_warn(diag, "%s", damage->strings.items[i]);

    if (!ok || damage->strings.count) {
        r->keeps_spools = true;
        return tbp_fail(diag, "%s (the spools are kept in %s)",
                        ok ? damage->strings.items[0] : diag->error, r->folder);
    }
    if (!found.processes.count)
        explain_empty_recording(&found, diag);
    else if (!written)
        tbp_set_error(diag, "nothing was recorded: no launch passes --kernel, --exclude and "
                            "--launches");
    return written;
}

static bool record(recorder *r, tbp_diag *diag)
{
    TBP_AUTOFREE char *collector = find_collector(diag);
    if (!collector || !check_output(r->output, diag))
        return false;
    if (!make_spool_folder(r, diag) || !claim_spool_folder(r, diag))
        return false;

    bool has_run = pass_filters(r->call, diag) && inject_collector(collector, r->folder, diag) &&
                   run_program(r, diag);
    withdraw_collector(); /* We may yet ask the driver what went wrong. */
    return has_run && write_profiles(r, diag);
}

static int run(const invocation *call, tbp_diag *diag)
{
    if (!check_patterns(call, diag))
        return EXIT_USAGE;

    recorder r = {.call = call, .output = option_value(call, OPT_OUTPUT), .folder_lock = -1};
    bool ok = record(&r, diag);
    if (r.folder && !r.keeps_spools)
        tbp_recording_remove(r.folder);
    if (r.folder_lock >= 0)
        close(r.folder_lock);
    free(r.folder);

    /* Said here, since the program's own way of ending comes next. */
    if (!ok)
        console_say("%s", diag->error);
    *diag->error = '\0';
    die_like_child(&r.outcome);
    return r.outcome.status ? r.outcome.status : exit_status(ok);
}

const command record_command = {
    .name = "record",
    .usage = "-o FILE.tbp -- PROGRAM [ITS ARGUMENTS]",
    .summary = "run a CUDA program, and count or time its launches",
    .example = "record --mode both -o app.tbp -- ./app input.dat",
    .options = OPTION(OPT_OUTPUT) | OPTION(OPT_MODE) | OPTION(OPT_KERNEL) | OPTION(OPT_EXCLUDE) |
               OPTION(OPT_LAUNCHES) | OPTION(OPT_NO_COUNT) | OPTION(OPT_COUNT_ALL) |
               OPTION(OPT_SPOOLS),
    .needed = OPTION(OPT_OUTPUT),
    .takes_program = true,
    .run = run,
};
