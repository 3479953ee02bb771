/* SPDX-License-Identifier: BSD-2-Clause */
/* PTX's words and punctuation, as pieces of text without comments. */
#ifndef TBP_PTX_TOKEN_H
#define TBP_PTX_TOKEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *start;
    size_t size;
} tbp_ptx_text;

/* The two arguments of "%.*s". */
#define TBP_PTX_SHOW(text) (int)(text).size, (text).start

tbp_ptx_text tbp_ptx_text_of(const char *string);
/* From the start of `first` to the end of `last`. */
tbp_ptx_text tbp_ptx_span(tbp_ptx_text first, tbp_ptx_text last);
int tbp_ptx_compare(tbp_ptx_text a, tbp_ptx_text b);
bool tbp_ptx_is(tbp_ptx_text text, const char *string);
bool tbp_ptx_starts(tbp_ptx_text text, const char *prefix);
/* `words` are separated by single spaces. */
bool tbp_ptx_is_one_of(tbp_ptx_text text, const char *words);

/*
 * Takes a word ("ld.global.u32", ".reg", "%r1", "0x10"), a quoted string or one other character
 * off `rest`. It is empty at the end.
 */
tbp_ptx_text tbp_ptx_next(tbp_ptx_text *rest);
tbp_ptx_text tbp_ptx_peek(tbp_ptx_text rest);
/* Takes the next token only if it is this one. */
bool tbp_ptx_accept(tbp_ptx_text *rest, const char *token);

/*
 * Takes everything before the first of the characters in `stops` that is outside brackets, or
 * before a bracket that closes nothing. The stop stays in `rest`.
 */
tbp_ptx_text tbp_ptx_until(tbp_ptx_text *rest, const char *stops);

/* Takes the next item off a list with commas, such as operands; empty at the end. */
tbp_ptx_text tbp_ptx_next_item(tbp_ptx_text *list);
/* What a pair of brackets holds; other text comes back as it is. */
tbp_ptx_text tbp_ptx_inside(tbp_ptx_text text);

/* Takes "ld", then "global", then "u32" off "ld.global.u32". */
tbp_ptx_text tbp_ptx_next_part(tbp_ptx_text *word);

bool tbp_ptx_is_name(tbp_ptx_text token);
/* An integer with any signs before it, such as "+-8" or "0xFFU". */
bool tbp_ptx_integer(tbp_ptx_text text, int64_t *value);

/* Overwrites comments with spaces, keeping line ends. */
void tbp_ptx_blank_comments(char *source);

#endif
