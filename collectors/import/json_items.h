/* Reads a JSON file of any size as the objects in its lists, each flattened to names and texts. */
#ifndef TBP_IMPORT_JSON_ITEMS_H
#define TBP_IMPORT_JSON_ITEMS_H

#include "core/io/stream.h"

/* The keys that lead to a value are joined by points, as in "grid_size.x". Lists add nothing. */
typedef struct {
    const char *name, *text;
} tbp_json_member;

typedef struct {
    const tbp_json_member *members;
    size_t count;
} tbp_json_item;

/* "" if there is none. */
const char *tbp_json_item_text(tbp_json_item item, const char *name);

/* For the objects at a path, joined likewise. An error needs no place. */
typedef struct {
    const char *path;
    bool (*take)(void *context, tbp_json_item item, tbp_diag *diag);
} tbp_json_taker;

/* Stops after the first document. *is_whole is false if the file ends inside that. */
bool tbp_read_json_items(tbp_stream *stream, const tbp_json_taker *takers, size_t count,
                         void *context, bool *is_whole, tbp_diag *diag);

/* After the items: whether another document follows, with that near its start. */
bool tbp_json_goes_on_with(tbp_stream *stream, const char *key);

#endif
