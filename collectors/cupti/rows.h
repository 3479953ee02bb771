/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Rows of block counts as compact text. A run of equal rows is a digit, whose bits say which counts
 * differ from the run before and whether there are several rows; then those differences; then that
 * number. A digit is one of the 64 characters from '0'. A number has five bits a digit, the lowest
 * first, and 32 is added to all digits but the last. A difference d is written as 2d, or -2d - 1;
 * that of thread instructions is less 32 times that of warp instructions.
 */
#ifndef TBP_CUPTI_ROWS_H
#define TBP_CUPTI_ROWS_H

#include "collectors/cupti/counters.h"

#include <stdbool.h>
#include <stddef.h>

enum { TBP_ROWS_TEXT_MAX = 4096 };

/* Writes as many as fit, starting from a row of zeroes, and gives their number. */
size_t tbp_encode_rows(const tbp_counter_row *rows, size_t count, char text[TBP_ROWS_TEXT_MAX]);

/* Moves past one run, and changes the row into its own. */
bool tbp_decode_run(const char **text, tbp_counter_row *row, uint64_t *repeats);

#endif
