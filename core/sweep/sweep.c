#include "core/sweep/sweep.h"

#include "core/base/text.h"
#include "core/io/encoding.h"
#include "core/space/learner.h"

#include <ctype.h>
#include <inttypes.h>
#include <lzma.h>
#include <string.h>

enum { VALUES_MAX = 1000 };

static const char blanks[] = " \t";

/* NULL at the end. Blanks inside braces do not divide words. */
static char *next_word(char **rest)
{
    char *word = *rest + strspn(*rest, blanks), *end = word;
    for (bool in_braces = false; *end && (in_braces || !strchr(blanks, *end)); end++)
        in_braces = *end == '{' || (in_braces && *end != '}');
    *rest = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}

static bool add_value(tbp_swept *swept, const char *before, const char *label, const char *after,
                      tbp_diag *diag)
{
    if (!*label)
        return tbp_fail(diag, "a value is empty");

    for (size_t i = 0; i < swept->labels.count; i++)
        if (strcmp(swept->labels.items[i], label) == 0)
            return tbp_fail(diag, "the value %s is given twice", label);
    return (swept->values.count < VALUES_MAX ||
            tbp_fail(diag, "an option may have %d values at most", VALUES_MAX)) &&
           tbp_strings_add(&swept->values, diag, "%s%s%s", before, label, after) &&
           tbp_strings_add(&swept->labels, diag, "%s", label);
}

/* "64,{8,16}" is two values, and the table shows only the part that varies. */
static bool add_values(tbp_swept *swept, char *word, tbp_diag *diag)
{
    if (tbp_ends_with(word, ","))
        word[strlen(word) - 1] = '\0';
    char *choices = strchr(word, '{'), *after = strchr(word, '}');
    if (!choices && !after)
        return add_value(swept, "", word, "", diag);
    if (!choices || !after || after < choices || strpbrk(after + 1, "{}") ||
        strchr(choices + 1, '{'))
        return tbp_fail(diag, "a value may have one pair of braces, as in S:{32,64}:128");

    *choices++ = *after++ = '\0';
    while (choices)
        if (!add_value(swept, word, tbp_trim(strsep(&choices, ",")), after, diag))
            return false;
    return true;
}

static bool is_option_name(const char *word)
{
    static const char allowed[] = "_:.";
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(allowed, *at))
            return false;
    return isalpha((unsigned char)*word);
}

static bool check_names(const tbp_sweep *sweep, const char *name, const char *option,
                        tbp_diag *diag)
{
    static const char *const taken[] = {"status",     "cycles",       "cycles_low",  "cycles_high",
                                        "thread_ipc", "sample_pct",   "folder",      "speedup",
                                        "dram_bytes", "l1_miss_rate", "l2_miss_rate"};
    if (!is_option_name(option) || !*name)
        return tbp_fail(diag, "expected `-option VALUE...` or `name = -option VALUE...`");

    for (size_t i = 0; i < TBP_COUNT_OF(taken); i++)
        if (tbp_same_key(name, taken[i]))
            return tbp_fail(diag, "the table has its own column %s; choose another name", name);
    for (const tbp_swept *each = sweep->options.items; each < TBP_END(&sweep->options); each++)
        if (tbp_same_key(each->name, name) || strcmp(each->option, option) == 0)
            return tbp_fail(diag, "%s is there already; give all its values on one line",
                            each->name);
    return sweep->options.count < TBP_SWEPT_MAX ||
           tbp_fail(diag, "at most %d options can be swept", TBP_SWEPT_MAX);
}

/* "-option 1 2", "name = -option 1 2" or "option = 1 2". A value may hold "=" too. */
static bool add_option(tbp_sweep *sweep, char *line, tbp_diag *diag)
{
    size_t length = strcspn(line, " \t=");
    char *rest = line + length + strspn(line + length, blanks);
    bool is_assigned = *rest == '=';
    rest += is_assigned + strspn(rest + is_assigned, blanks);
    line[length] = '\0';

    const char *name = line + (*line == '-'), *option = name;
    if (is_assigned && *rest == '-' && isalpha((unsigned char)rest[1]))
        option = next_word(&rest) + 1;
    if (!check_names(sweep, name, option, diag) || !TBP_PUSH(&sweep->options, (tbp_swept){0}, diag))
        return false;

    tbp_swept *swept = TBP_END(&sweep->options) - 1;
    swept->name = tbp_to_utf8(name, diag);
    swept->option = tbp_format(diag, "%s", option);
    bool ok = swept->name && swept->option;
    for (char *word; ok && (word = next_word(&rest));)
        ok = add_values(swept, word, diag);
    if (ok && swept->values.count == 1 && strchr(swept->values.items[0], ','))
        tbp_warn(diag, "%s has the one value %s; blanks divide values", name,
                 swept->values.items[0]);
    return ok && (swept->values.count || tbp_fail(diag, "%s has no values", name));
}

bool tbp_sweep_read(tbp_sweep *sweep, tbp_stream *stream, tbp_diag *diag)
{
    tbp_span line;
    tbp_read read = TBP_READ_FAILED;
    *sweep = (tbp_sweep){0};
    bool is_text = tbp_stream_as_text(stream, diag);
    while (is_text && (read = tbp_stream_line(stream, &line, diag)) == TBP_READ_OK) {
        line.data[strcspn(line.data, "#")] = '\0';
        char *text = tbp_trim(line.data);
        if (*text && !add_option(sweep, text, diag))
            return tbp_stream_fail(stream, diag, "%s", diag->error);
    }

    return read == TBP_READ_END &&
           (sweep->options.count ||
            tbp_fail(diag, "%s: it names no option; write lines such as `-gpgpu_n_mem 4 8 16`",
                     tbp_stream_name(stream)));
}

void tbp_sweep_free(tbp_sweep *sweep)
{
    for (tbp_swept *each = sweep->options.items; each < TBP_END(&sweep->options); each++) {
        free(each->name);
        free(each->option);
        tbp_strings_free(&each->values);
        tbp_strings_free(&each->labels);
    }
    free(sweep->options.items);
    free(sweep->points.items);
}

static uint64_t hash_on(uint64_t hash, const char *text)
{
    return lzma_crc64((const uint8_t *)text, strlen(text) + 1, hash);
}

/* Adds the configuration, unless `drawn` has it already. */
static bool add_point(tbp_sweep *sweep, tbp_sweep_point point, tbp_pool *drawn, tbp_diag *diag)
{
    uint64_t hash = 0;
    size_t number;
    for (size_t i = 0; i < sweep->options.count; i++)
        hash = hash_on(hash_on(hash, sweep->options.items[i].option),
                       tbp_swept_value(sweep, &point, i));
    snprintf(point.folder, sizeof point.folder, "run-%016" PRIx64, hash);
    return tbp_pool_add(drawn, point.folder, &number, diag) &&
           (number < sweep->points.count || TBP_PUSH(&sweep->points, point, diag));
}

static tbp_sweep_point point_at(const tbp_sweep *sweep, uint64_t number)
{
    tbp_sweep_point point = {0};
    for (size_t i = sweep->options.count; i--; number /= sweep->options.items[i].values.count)
        point.choices[i] = (uint16_t)(number % sweep->options.items[i].values.count);
    return point;
}

static tbp_sweep_point draw_point(const tbp_sweep *sweep, gsl_rng *random)
{
    tbp_sweep_point point = {0};
    for (size_t i = 0; i < sweep->options.count; i++)
        point.choices[i] =
            (uint16_t)gsl_rng_uniform_int(random, sweep->options.items[i].values.count);
    return point;
}

bool tbp_sweep_draw(tbp_sweep *sweep, uint64_t count, uint64_t seed, tbp_diag *diag)
{
    enum { TRIES_PER_POINT = 64 }; /* ample, unless two lines make equal values */
    uint64_t total = 1;
    for (size_t i = 0; i < sweep->options.count; i++)
        total = tbp_multiply(total, sweep->options.items[i].values.count);

    bool takes_all = !count || count >= total;
    count = takes_all ? total : count;
    if (count > TBP_SWEEP_POINTS_MAX)
        return tbp_fail(diag, "that is more than %d configurations; take fewer with --draw",
                        TBP_SWEEP_POINTS_MAX);

    TBP_AUTO(tbp_pool) drawn = {0};
    TBP_AUTOPTR(gsl_rng) random = tbp_random_new(seed, diag);
    bool ok = random != NULL;
    for (uint64_t i = 0; ok && sweep->points.count < count && i < count * TRIES_PER_POINT; i++)
        ok = add_point(sweep, takes_all ? point_at(sweep, i) : draw_point(sweep, random), &drawn,
                       diag);
    return ok;
}

static bool add_config(const tbp_sweep *sweep, const tbp_sweep_point *point,
                       tbp_experiment *experiment, tbp_diag *diag)
{
    if (!TBP_PUSH(&experiment->configs, (tbp_config){0}, diag))
        return false;

    tbp_config *config = TBP_END(&experiment->configs) - 1;
    bool ok = (config->name = tbp_format(diag, "%s", point->folder)) &&
              (config->folder = tbp_format(diag, "%s", point->folder));
    for (size_t i = 0; ok && i < sweep->options.count; i++)
        ok = tbp_strings_add(&config->options, diag, "-%s", sweep->options.items[i].option) &&
             tbp_strings_add(&config->options, diag, "%s", tbp_swept_value(sweep, point, i));
    return ok;
}

bool tbp_sweep_as_experiment(const tbp_sweep *sweep, const char *plan_path, char *const *command,
                             tbp_experiment *experiment, tbp_diag *diag)
{
    *experiment = (tbp_experiment){0};
    if (!TBP_PUSH(&experiment->benchmarks, (tbp_benchmark){0}, diag))
        return false;

    tbp_benchmark *only = experiment->benchmarks.items;
    bool ok = (only->name = tbp_alloc(1, 1, diag)) && (only->folder = tbp_alloc(1, 1, diag)) &&
              (only->source = tbp_format(diag, "%s", plan_path)) &&
              tbp_strings_add_all(&experiment->command, command, diag);
    for (const tbp_sweep_point *point = sweep->points.items; ok && point < TBP_END(&sweep->points);
         point++)
        ok = add_config(sweep, point, experiment, diag);
    return ok;
}
