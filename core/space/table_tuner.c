/* Kernel Tuner's cache file, as the columns: parameters, status, objective, other measurements. */
#include "core/base/text.h"
#include "core/io/json.h"
#include "core/space/table.h"

#include <string.h>

enum { FILE_MAX = 1 << 30, TEXT_MAX = 256 };

/* What older versions stored as the time of a configuration that failed. */
static const double failed_time = 1e20;

static const char parameters_key[] = "tune_params_keys";

bool tbp_is_tuner_cache(tbp_span head)
{
    size_t start = 0;
    while (start < head.size && strchr(" \t\r\n", head.data[start]))
        start++;
    return start < head.size && head.data[start] == '{' &&
           memmem(head.data, head.size, parameters_key, strlen(parameters_key));
}

/* Python writes these where JSON has no number. Each becomes an empty string. */
static void blank_non_numbers(char *text)
{
    static const char *const words[] = {"NaN", "-Infinity", "Infinity"};
    for (bool quoted = false; *text; text++) {
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;

        for (size_t i = 0; !quoted && i < TBP_COUNT_OF(words); i++) {
            if (*text != *words[i] || !tbp_starts_with(text, words[i]))
                continue;
            size_t length = strlen(words[i]);
            memset(text, ' ', length);
            text[0] = text[1] = '"';
            text += length - 1;
        }
    }
}

/* How many objects are open at the end of the text, and where the last whole entry of the cache
 * ends. */
static int find_last_entry(char *text, char **end)
{
    enum { IN_CACHE = 2 };
    int depth = 0;
    for (bool quoted = false; *text; text++) {
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted && (*text == '{' || *text == '}') &&
                 (depth += *text == '{' ? 1 : -1) == IN_CACHE)
            *end = text + 1;
    }
    return depth;
}

/* While tuning goes on, or after it was stopped, two braces are due. */
static void close_cache(char *text, const char *name, tbp_diag *diag)
{
    char *end = NULL;
    int depth = find_last_entry(text, &end);
    if (depth < 1 || !end || !strstr(text, "\"cache\""))
        return;

    if (end[strspn(end, ",} \t\r\n")])
        tbp_warn(diag, "%s: it ends in the middle of an entry, which is left out", name);
    memcpy(end, "}}", sizeof "}}");
}

static json_t *parse(tbp_stream *stream, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_bytes bytes = {0};
    json_t *root = NULL;
    if (tbp_stream_read_all(stream, FILE_MAX, &bytes, diag) &&
        tbp_bytes_append(&bytes, "  ", sizeof "  ", diag)) {
        char *text = tbp_trim((char *)bytes.items);
        close_cache(text, tbp_stream_name(stream), diag);
        blank_non_numbers(text);
        json_error_t error;
        root = json_loads(text, JSON_DECODE_INT_AS_REAL, &error);
        if (!root)
            tbp_set_error(diag, "%s:%d:%d: not valid JSON: %s", tbp_stream_name(stream), error.line,
                          error.column, error.text);
    }
    return root;
}

static bool add_value(tbp_space_column *column, const json_t *value, tbp_diag *diag)
{
    char text[TEXT_MAX] = "";
    if (json_is_string(value))
        return tbp_add_cell(column, json_string_value(value), diag);
    if (value && !json_is_null(value) &&
        json_dumpb(value, text, sizeof text - 1,
                   JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15)) >= sizeof text)
        return tbp_fail(diag, "a value of %s is longer than %d bytes", column->name, TEXT_MAX - 1);
    return tbp_add_cell(column, text, diag);
}

static const char *status_of(const json_t *entry, const char *objective)
{
    const json_t *error = json_object_get(entry, "__error__");
    const json_t *value = error ? error : json_object_get(entry, objective);
    if (json_is_number(value) && fabs(json_number_value(value)) < failed_time)
        return "Ok";
    return json_string_length(value) ? json_string_value(value) : "Failed";
}

static bool add_columns(tbp_space_table *table, const json_t *parameters, const char *objective,
                        json_t *cache, tbp_diag *diag)
{
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const char *name = json_string_value(json_array_get(parameters, i));
        if (!name)
            return tbp_fail(diag, "%s must list names", parameters_key);
        if (!tbp_add_column(table, name, diag))
            return false;
    }
    if (!tbp_add_column(table, TBP_STATUS_COLUMN, diag) || !tbp_add_column(table, objective, diag))
        return false;

    const char *key, *name;
    json_t *entry, *value;
    json_object_foreach(cache, key, entry)
    {
        if (strcmp(status_of(entry, objective), "Ok") != 0)
            continue;
        json_object_foreach(entry, name, value)
        {
            if (json_is_number(value) && !tbp_find_column(table, name) &&
                !tbp_add_column(table, name, diag))
                return false;
        }
        break;
    }
    return true;
}

static bool add_row(tbp_space_table *table, size_t parameter_count, const json_t *entry,
                    const char *objective, tbp_diag *diag)
{
    const char *status = status_of(entry, objective);
    for (size_t i = 0; i < table->columns.count; i++) {
        tbp_space_column *column = &table->columns.items[i];
        bool is_void = i > parameter_count && strcmp(status, "Ok") != 0;
        if (!(i == parameter_count
                  ? tbp_add_cell(column, status, diag)
                  : add_value(column, is_void ? NULL : json_object_get(entry, column->name), diag)))
            return false;
    }
    table->row_count++;
    return true;
}

static bool add_cache(tbp_space_table *table, const json_t *root, tbp_diag *diag)
{
    const json_t *parameters = json_object_get(root, parameters_key);
    const char *objective = json_string_value(json_object_get(root, "objective")), *key;
    json_t *cache = json_object_get(root, "cache"), *entry;
    if (!json_is_array(parameters) || !json_is_object(cache))
        return tbp_fail(diag, "a Kernel Tuner cache needs the list %s and the object cache",
                        parameters_key);

    objective = objective ? objective : "time";
    if (!add_columns(table, parameters, objective, cache, diag))
        return false;

    json_object_foreach(cache, key, entry)
    {
        if (!add_row(table, json_array_size(parameters), entry, objective, diag))
            return false;
    }
    return true;
}

bool tbp_read_tuner_cache(tbp_stream *stream, tbp_space_table *table, tbp_diag *diag)
{
    json_t *root = parse(stream, diag);
    bool ok = root &&
              (add_cache(table, root, diag) || tbp_fail(diag, "%s: %s", table->path, diag->error));
    json_decref(root);
    return ok;
}
