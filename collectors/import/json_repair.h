/*
 * PyTorch writes names into its JSON unescaped. This mends a bare backslash or control character in
 * any string, and a bare quote in the value of a "name". It also makes null of inf and nan, and a
 * point of a decimal comma. Sound JSON passes unchanged.
 */
#ifndef TBP_IMPORT_JSON_REPAIR_H
#define TBP_IMPORT_JSON_REPAIR_H

#include "core/io/stream.h"

/* Zeroed, it is at the start of a document. */
typedef struct {
    bool in_string, in_name, name_follows, had_bare_quote, in_member;
} tbp_json_repair;

enum { TBP_REPAIR_LOOK_AHEAD = 256 };

/*
 * Replaces `mended` with the text from *used up to `size`. It looks beyond that, and may take a few
 * bytes more, so *used tells where it has stopped.
 */
bool tbp_json_repair_more(tbp_json_repair *state, tbp_span text, size_t size, size_t *used,
                          tbp_bytes *mended, tbp_diag *diag);

#endif
