#include "core/io/json.h"

#include "core/io/encoding.h"
#include "core/io/stream.h"

#include <string.h>

enum { FILE_MAX = 1 << 30 };

json_t *tbp_json_text(const char *text)
{
    if (!text)
        return json_null();

    /* JSON cannot hold other bytes than UTF-8, as a file's name may. */
    json_t *string = json_string(text);
    if (string)
        return string;

    TBP_AUTOFREE char *valid = tbp_to_utf8(text, &(tbp_diag){0});
    string = json_string(valid);
    return string;
}

json_t *tbp_json_count(uint64_t count)
{
    return count <= TBP_COUNT_MAX ? json_integer((json_int_t)count) : json_null();
}

json_t *tbp_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *tbp_json_range(tbp_range range)
{
    return json_pack("[oo]", tbp_json_count(range.first), tbp_json_count(range.last));
}

json_t *tbp_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *tbp_json_with(json_t *object, const char *key, json_t *value)
{
    json_t *name = tbp_json_text(key);
    int status = json_object_set_new(object, json_string_value(name), value);
    json_decref(name);
    if (status == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *tbp_json_texts(const tbp_pool *pool)
{
    json_t *list = json_array();
    for (size_t i = 0; i < pool->strings.count; i++)
        list = tbp_json_append(list, tbp_json_text(pool->strings.items[i]));
    return list;
}

/* ASCII only, since JSON may be printed to a terminal, where C1 controls would act. */
static void write_inline(FILE *file, const json_t *value)
{
    json_dumpf(value, file, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
}

static bool write_list(FILE *file, tbp_json_list list)
{
    for (size_t i = 0; i < list.count; i++) {
        TBP_AUTOPTR(json_t) item = list.item(list.context, i);
        if (!item)
            return false;
        fputs(i ? ",\n    " : "[\n    ", file);
        write_inline(file, item);
    }
    fputs(list.count ? "\n  ]" : "[]", file);
    return true;
}

static json_t *array_item(const void *array, size_t index)
{
    return json_incref(json_array_get(array, index));
}

static bool write_member(FILE *file, const char *key, const json_t *value,
                         const tbp_json_list *lists, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, lists[i].key) == 0)
            return write_list(file, lists[i]);
    if (json_is_array(value))
        return write_list(file, (tbp_json_list){key, json_array_size(value), array_item, value});
    write_inline(file, value);
    return true;
}

bool tbp_json_write_with_lists(FILE *file, json_t *object, const tbp_json_list *lists, size_t count,
                               tbp_diag *diag)
{
    for (size_t i = 0; i < count; i++)
        object = tbp_json_with(object, lists[i].key, json_null());
    TBP_AUTOPTR(json_t) owned = object;
    bool ok = owned != NULL;

    const char *separator = "{";
    for (void *at = json_object_iter(owned); ok && at; at = json_object_iter_next(owned, at)) {
        fprintf(file, "%s\n  \"%s\": ", separator, json_object_iter_key(at));
        ok = write_member(file, json_object_iter_key(at), json_object_iter_value(at), lists, count);
        separator = ",";
    }
    if (ok)
        fputs(json_object_size(owned) ? "\n}\n" : "{\n}\n", file);
    return ok || tbp_fail(diag, "out of memory while writing JSON");
}

bool tbp_json_write(FILE *file, json_t *object, tbp_diag *diag)
{
    return tbp_json_write_with_lists(file, object, NULL, 0, diag);
}

static json_t *parse(const char *name, const tbp_bytes *bytes, tbp_diag *diag)
{
    TBP_AUTOFREE char *text = tbp_to_utf8((const char *)bytes->items, diag);
    if (!text)
        return NULL;

    json_error_t error;
    json_t *value = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (!value)
        tbp_set_error(diag, "%s:%d:%d: not valid JSON: %s", name, error.line, error.column,
                      error.text);
    return value;
}

json_t *tbp_json_load(const char *path, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_bytes bytes = {0};
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open_text(path, diag);
    bool ok = stream && tbp_stream_read_all(stream, FILE_MAX, &bytes, diag) &&
              tbp_bytes_append(&bytes, "", 1, diag);
    return ok ? parse(tbp_stream_name(stream), &bytes, diag) : NULL;
}
