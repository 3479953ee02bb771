#include "core/results/provenance.h"

#include "core/base/text.h"
#include "core/io/path.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { OPTIONS_MAX = 32 << 20 };

/* The simulator prints a real to six digits. */
static const double PRINTED_PRECISION = 1e-5;

bool tbp_recorded_options(const char *folder, tbp_bytes *options)
{
    tbp_diag ignored = {0};
    TBP_AUTOFREE char *path = tbp_path_join(folder, TBP_OPTIONS_FILE, &ignored);
    TBP_AUTOPTR(tbp_stream) stream = path ? tbp_stream_open(path, &ignored) : NULL;
    return stream && tbp_stream_read_all(stream, OPTIONS_MAX, options, &ignored);
}

static bool load_options(tbp_provenance *provenance, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_bytes text = {0};
    return !tbp_recorded_options(provenance->folder, &text) ||
           tbp_option_values_read(&provenance->options, &text, diag);
}

static bool load_builds(tbp_provenance *provenance, tbp_diag *diag)
{
    TBP_AUTOFREE char *path = tbp_path_join(provenance->folder, TBP_BUILDS_FILE, diag);
    if (!path || !tbp_path_exists(path))
        return path != NULL;

    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open_text(path, diag);
    tbp_read read = TBP_READ_FAILED;
    for (tbp_span line; stream && (read = tbp_stream_line(stream, &line, diag)) == TBP_READ_OK;) {
        const char *build = tbp_trim(line.data);
        if (*build && !tbp_pool_add(&provenance->builds, build, &(size_t){0}, diag))
            return false;
    }
    return read == TBP_READ_END;
}

bool tbp_provenance_load(tbp_provenance *provenance, const char *folder, tbp_diag *diag)
{
    *provenance = (tbp_provenance){.folder = tbp_format(diag, "%s", folder)};
    TBP_AUTOFREE char *inputs = tbp_path_join(folder, TBP_INPUTS_FOLDER, diag);
    return provenance->folder && inputs &&
           (!tbp_path_exists(inputs) ||
            (load_options(provenance, diag) && load_builds(provenance, diag)));
}

void tbp_provenance_free(tbp_provenance *provenance)
{
    free(provenance->folder);
    tbp_option_values_free(&provenance->options);
    tbp_pool_free(&provenance->builds);
    *provenance = (tbp_provenance){0};
}

bool tbp_could_be_logged_as(const char *given, const char *logged)
{
    if (strcmp(given, logged) == 0 ||
        (strchr(logged, '/') && tbp_ends_with(logged, tbp_path_name(given))))
        return true;

    char *given_end, *logged_end;
    double wanted = strtod(given, &given_end), found = strtod(logged, &logged_end);
    if (!*logged || *logged_end || given_end == given)
        return false;

    /* It prints some switches together with the bytes beside them, so that 1 shows as 257. */
    bool is_same_switch = wanted <= 1 && fmod(found, 256) == wanted;
    return wanted < 0 || is_same_switch || found == trunc(wanted) ||
           (strpbrk(logged, ".e") && fabs(found - wanted) <= PRINTED_PRECISION * wanted);
}

static bool check_options(const tbp_provenance *provenance, const tbp_log *log, tbp_diag *diag)
{
    TBP_AUTOFREE bool *is_checked = tbp_alloc(provenance->options.values.count, sizeof(bool), diag);
    for (size_t i = log->options.strings.count, number; is_checked && i--;) {
        TBP_AUTOFREE char *name = tbp_format(diag, "%s", log->options.strings.items[i]);
        char *logged = name;
        if (!strsep(&logged, " "))
            return false;
        if (!tbp_pool_find(&provenance->options.names, name, &number) || is_checked[number])
            continue;

        is_checked[number] = true;
        if (!tbp_could_be_logged_as(provenance->options.values.items[number], logged))
            return tbp_fail(diag,
                            "%s: it ran with \"%s %.200s\", but its folder's " TBP_OPTIONS_FILE
                            " has %.200s; if a script or the simulator sets that, add it to the "
                            "simulator's command. Then simulate it again",
                            log->name, name, logged, provenance->options.values.items[number]);
    }
    return is_checked != NULL;
}

bool tbp_provenance_check(const tbp_provenance *provenance, const tbp_log *log, tbp_diag *diag)
{
    if (log->build && provenance->builds.strings.count &&
        !tbp_pool_find(&provenance->builds, log->build, &(size_t){0}))
        return tbp_fail(diag,
                        "%s: it is from another build of the simulator than %s; go back to that, "
                        "or start a new folder. If the two give the same results, add this line "
                        "to %s/" TBP_BUILDS_FILE ": %s",
                        log->name, provenance->builds.strings.items[0], provenance->folder,
                        log->build);
    return check_options(provenance, log, diag);
}

/* In place, since the runs of an experiment have links to one file. */
bool tbp_accept_build(const char *folder, const char *build, tbp_diag *diag)
{
    TBP_AUTOFREE char *path = tbp_path_join(folder, TBP_BUILDS_FILE, diag);
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (file)
        fprintf(file, "%s\n", build);
    return (file && fclose(file) == 0) ||
           (path && tbp_fail(diag, "%s: cannot write it: %s", path, strerror(errno)));
}
