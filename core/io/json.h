/* What the program needs on top of Jansson. A NULL value is out of memory, as it is there. */
#ifndef TBP_IO_JSON_H
#define TBP_IO_JSON_H

#include "core/base/count.h"
#include "core/base/pool.h"

#include <jansson.h>

TBP_DEFINE_AUTOPTR(json_t, json_decref)

/* Valid for any bytes. NULL text, an unknown count and NaN become null. */
json_t *tbp_json_text(const char *text);
json_t *tbp_json_count(uint64_t count);
json_t *tbp_json_real(double value);
json_t *tbp_json_range(tbp_range range);
json_t *tbp_json_texts(const tbp_pool *pool);

/* These add to a value, or else free both and give NULL, so that a run of them is checked once. */
json_t *tbp_json_with(json_t *object, const char *key, json_t *value);
json_t *tbp_json_append(json_t *array, json_t *item);

/* Writes and frees an object, with a line for each member and for each item of a list in one. */
bool tbp_json_write(FILE *file, json_t *object, tbp_diag *diag);

/* A list that is too long to hold, so that each item is made as it is written. */
typedef struct {
    const char *key;
    size_t count;
    json_t *(*item)(const void *context, size_t index);
    const void *context;
} tbp_json_list;

/* The same with such lists: each in place of the member of its key, or else at the end. */
bool tbp_json_write_with_lists(FILE *file, json_t *object, const tbp_json_list *lists, size_t count,
                               tbp_diag *diag);

/* Reads a file as an editor may have saved it. */
json_t *tbp_json_load(const char *path, tbp_diag *diag);

#endif
