#include "core/experiment/experiment.h"

#include "core/estimate/metrics.h"
#include "core/io/encoding.h"
#include "core/io/ini.h"
#include "core/io/number.h"
#include "core/io/path.h"
#include "core/run/scheduler.h"
#include "core/sampling/method.h"

#include <ctype.h>
#include <string.h>

enum { FILE_MAX = 1 << 20, NAME_BYTES_MAX = 64, RUNS_MAX = 100000 };

typedef struct {
    tbp_experiment *experiment;
    tbp_pool entries;           /* as "section key", to find one that is there twice */
    tbp_strings traced, traces; /* names and paths, which may come before their benchmarks */
} reading;

/* Other bytes become %XX, so that no two names meet and none leaves the folder. */
static char *folder_for(const char *parent, const char *name, tbp_diag *diag)
{
    char folder[3 * NAME_BYTES_MAX + 1], *end = folder;
    if (!*name || strlen(name) > NAME_BYTES_MAX) {
        tbp_set_error(diag, "a name must have 1 to %d bytes", NAME_BYTES_MAX);
        return NULL;
    }

    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        bool is_plain =
            (*at < 0x80 && isalnum(*at)) || *at == '_' || (end > folder && strchr("-+.", *at));
        end += snprintf(end, sizeof "%00", is_plain ? "%c" : "%%%02X", *at);
    }
    return tbp_format(diag, "%s%s", parent, folder);
}

/* People quote a path with blanks, though it needs none. */
static char *path_in(const tbp_experiment *experiment, const char *value, tbp_diag *diag)
{
    size_t size = strlen(value);
    bool is_quoted = size > 1 && strchr("\"'", value[0]) && value[size - 1] == value[0];
    TBP_AUTOFREE char *bare =
        tbp_format(diag, "%.*s", (int)(size - (is_quoted ? 2 : 0)), value + is_quoted);
    if (bare && !*bare)
        tbp_set_error(diag, "the path is missing");
    return bare && *bare ? tbp_path_join(experiment->home, bare, diag) : NULL;
}

static bool take_benchmark(reading *in, const char *key, const char *value, tbp_diag *diag)
{
    tbp_experiment *experiment = in->experiment;
    if (strcmp(key, TBP_GEOMEAN) == 0)
        return tbp_fail(diag,
                        "the report has a row " TBP_GEOMEAN " of its own; choose another name");
    if (!TBP_PUSH(&experiment->benchmarks, (tbp_benchmark){0}, diag))
        return false;

    tbp_benchmark *added = TBP_END(&experiment->benchmarks) - 1;
    return (added->folder = folder_for("runs/", key, diag)) &&
           (added->name = tbp_format(diag, "%s", key)) &&
           (added->source = path_in(experiment, value, diag));
}

static bool take_traces(reading *in, const char *key, const char *value, tbp_diag *diag)
{
    TBP_AUTOFREE char *path = path_in(in->experiment, value, diag);
    return path && tbp_strings_add(&in->traced, diag, "%s", key) &&
           tbp_strings_add(&in->traces, diag, "%s", path);
}

static bool take_config(reading *in, const char *key, const char *value, tbp_diag *diag)
{
    if (*key == '-')
        return tbp_fail(diag, "expected `name = OPTIONS`");
    if (!TBP_PUSH(&in->experiment->configs, (tbp_config){0}, diag))
        return false;

    tbp_config *added = TBP_END(&in->experiment->configs) - 1;
    return (added->folder = folder_for("", key, diag)) &&
           (added->name = tbp_format(diag, "%s", key)) &&
           tbp_strings_add_words(&added->options, value, diag);
}

static bool take_simulator(reading *in, const char *key, const char *value, tbp_diag *diag)
{
    /* Quotes round all of it may have held a program's path together. */
    if (tbp_same_key(key, "command") && strchr(value, '/') && tbp_path_exists(value))
        return tbp_strings_add(&in->experiment->command, diag, "%s", value);
    if (tbp_same_key(key, "command"))
        return tbp_strings_add_words(&in->experiment->command, value, diag);
    if (tbp_same_key(key, "sbatch"))
        return tbp_strings_add_words(&in->experiment->sbatch_options, value, diag);
    if (tbp_same_key(key, "time_limit"))
        return tbp_parse_time_limit(value, &in->experiment->time_limit, diag);
    return tbp_fail(diag, "[simulator] has no \"%s\"; use command, time_limit or sbatch", key);
}

static bool set_text(char **text, char *value)
{
    free(*text);
    return (*text = value) != NULL;
}

static bool take_sampling(reading *in, const char *key, const char *value, tbp_diag *diag)
{
    tbp_experiment *experiment = in->experiment;
    if (tbp_same_key(key, "budget"))
        return tbp_parse_percent(value, &experiment->budget, diag);
    if (tbp_same_key(key, "error"))
        return tbp_parse_percent(value, &experiment->error, diag);
    if (tbp_same_key(key, "seed"))
        return (experiment->has_seed = tbp_parse_count(value, &experiment->seed)) ||
               tbp_fail(diag, "\"%s\" is no whole number", value);
    if (tbp_same_key(key, "method"))
        return tbp_find_method(value, diag) &&
               set_text(&experiment->method, tbp_format(diag, "%s", value));
    if (tbp_same_key(key, "loops"))
        return tbp_parse_loops(value, &(bool){false}, diag) &&
               set_text(&experiment->loops, tbp_format(diag, "%s", value));
    if (!tbp_same_key(key, "gpu"))
        return tbp_fail(
            diag, "[sampling] has no \"%s\"; use budget, error, method, loops, seed or gpu", key);

    return set_text(&experiment->gpu, path_in(experiment, value, diag)) &&
           (tbp_path_exists(experiment->gpu) ||
            set_text(&experiment->gpu, tbp_format(diag, "%s", value)));
}

static bool add_statistic(reading *in, bool is_per_launch, const char *key, const char *value,
                          tbp_diag *diag)
{
    tbp_strings *assignments = &in->experiment->statistics[is_per_launch];
    TBP_AUTO(tbp_statistics) trial = {0};
    if (tbp_is_metric_key(key) || strcmp(key, "speedup") == 0 || strcmp(key, "sample_pct") == 0)
        return tbp_fail(diag, "%s is reported anyway; give the statistic another name", key);
    return tbp_strings_add(assignments, diag, "%s=%s", key, value) &&
           tbp_statistics_add(&trial, TBP_END(assignments)[-1], is_per_launch, diag);
}

static bool take_statistic(reading *in, const char *key, const char *value, tbp_diag *diag)
{
    return add_statistic(in, false, key, value, diag);
}

static bool take_launch_statistic(reading *in, const char *key, const char *value, tbp_diag *diag)
{
    return add_statistic(in, true, key, value, diag);
}

static bool take_entry(void *context, const char *section, const char *key, const char *value,
                       tbp_diag *diag)
{
    static const struct {
        const char *title;
        bool (*take)(reading *in, const char *key, const char *value, tbp_diag *diag);
    } sections[] = {
        {"simulator", take_simulator},
        {"benchmarks", take_benchmark},
        {"configs", take_config},
        {"sampling", take_sampling},
        {"traces", take_traces},
        {"statistics", take_statistic},
        {"launch statistics", take_launch_statistic},
    };

    reading *in = context;
    size_t which = 0, known = in->entries.strings.count, number;
    while (which < TBP_COUNT_OF(sections) && !tbp_same_key(section, sections[which].title))
        which++;
    if (which == TBP_COUNT_OF(sections))
        return tbp_fail(diag,
                        "\"%s\" is not under [simulator], [benchmarks], [configs], [sampling], "
                        "[traces], [statistics] or [launch statistics]",
                        key);

    TBP_AUTOFREE char *name = tbp_to_utf8(key, diag);
    TBP_AUTOFREE char *entry = name ? tbp_format(diag, "%zu %s", which, name) : NULL;
    return entry && tbp_pool_add(&in->entries, entry, &number, diag) &&
           (number == known || tbp_fail(diag, "%s is there already; keep one", name)) &&
           sections[which].take(in, name, value, diag);
}

static bool assign_traces(const reading *in, size_t entry, tbp_diag *diag)
{
    const tbp_experiment *experiment = in->experiment;
    for (tbp_benchmark *one = experiment->benchmarks.items; one < TBP_END(&experiment->benchmarks);
         one++) {
        if (strcmp(one->name, in->traced.items[entry]) != 0)
            continue;
        if (!tbp_strings_add(&one->traces, diag, "%s", in->traces.items[entry]))
            return false;
        one->tracing.traces = (tbp_texts){(const char *const *)one->traces.items, 1};
        return true;
    }
    return tbp_fail(diag, "[traces] names %s, which is not under [benchmarks]",
                    in->traced.items[entry]);
}

static bool finish(const reading *in, tbp_diag *diag)
{
    const tbp_experiment *experiment = in->experiment;
    if (!experiment->command.count)
        return tbp_fail(diag, "it needs `command = SIMULATOR ITS OPTIONS` under [simulator]");
    if (!experiment->benchmarks.count)
        return tbp_fail(diag, "it needs lines such as `bfs = traces/bfs` under [benchmarks]");
    if (!experiment->configs.count)
        return tbp_fail(diag, "it needs a baseline, such as `base =`, under [configs]");
    if (experiment->benchmarks.count * experiment->configs.count > RUNS_MAX)
        return tbp_fail(diag, "that is more than %d runs; divide it", RUNS_MAX);

    TBP_AUTO(tbp_statistics) together = {0};
    bool ok = tbp_experiment_statistics(experiment, &together, diag);
    for (size_t i = 0; ok && i < in->traced.count; i++)
        ok = assign_traces(in, i, diag);
    return ok;
}

static void reading_free(reading *in)
{
    tbp_pool_free(&in->entries);
    tbp_strings_free(&in->traced);
    tbp_strings_free(&in->traces);
}

bool tbp_experiment_load(tbp_experiment *experiment, const char *path, const char *home,
                         tbp_diag *diag)
{
    *experiment =
        (tbp_experiment){.home = home ? tbp_format(diag, "%s", home) : tbp_path_folder(path, diag)};
    TBP_AUTOPTR(tbp_stream) file = experiment->home ? tbp_stream_open(path, diag) : NULL;
    if (!file || !tbp_stream_read_all(file, FILE_MAX, &experiment->text, diag))
        return false;

    TBP_AUTO(reading) in = {.experiment = experiment};
    tbp_resource text = {path, experiment->text.items, experiment->text.count};
    TBP_AUTOPTR(tbp_stream) stream = text.size ? tbp_stream_open_resource(&text, diag) : NULL;
    return (!text.size ||
            (stream && tbp_ini_read(stream, TBP_INI_STRICT, take_entry, &in, diag))) &&
           (finish(&in, diag) || tbp_fail(diag, "%s: %s", path, diag->error));
}

bool tbp_experiment_statistics(const tbp_experiment *experiment, tbp_statistics *statistics,
                               tbp_diag *diag)
{
    for (size_t kind = 0; kind < TBP_COUNT_OF(experiment->statistics); kind++)
        for (size_t i = 0; i < experiment->statistics[kind].count; i++)
            if (!tbp_statistics_add(statistics, experiment->statistics[kind].items[i], kind, diag))
                return false;
    return true;
}

void tbp_experiment_free(tbp_experiment *experiment)
{
    for (tbp_benchmark *one = experiment->benchmarks.items; one < TBP_END(&experiment->benchmarks);
         one++) {
        free(one->name);
        free(one->folder);
        free(one->source);
        free(one->profile);
        tbp_strings_free(&one->traces);
    }
    for (tbp_config *one = experiment->configs.items; one < TBP_END(&experiment->configs); one++) {
        free(one->name);
        free(one->folder);
        tbp_strings_free(&one->options);
    }

    free(experiment->benchmarks.items);
    free(experiment->configs.items);
    free(experiment->text.items);
    free(experiment->home);
    free(experiment->gpu);
    free(experiment->method);
    free(experiment->loops);
    tbp_strings_free(&experiment->command);
    tbp_strings_free(&experiment->sbatch_options);
    for (size_t kind = 0; kind < TBP_COUNT_OF(experiment->statistics); kind++)
        tbp_strings_free(&experiment->statistics[kind]);
}
