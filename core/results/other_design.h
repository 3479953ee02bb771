/* Whether logs are of the design that a gpgpusim.config describes. */
#ifndef TBP_RESULTS_OTHER_DESIGN_H
#define TBP_RESULTS_OTHER_DESIGN_H

#include "core/base/pool.h"

typedef struct {
    size_t count;
    char first[160]; /* its name and both values, for a message */
} tbp_other_options;

/*
 * Finds the logged options that `description`, as --gpu takes it, sets otherwise. A preset or an
 * INI file sets none. It and `is_excused` may be NULL.
 */
bool tbp_find_other_options(const tbp_pool *logged, const char *description,
                            bool (*is_excused)(const char *name), tbp_other_options *found,
                            tbp_diag *diag);

#endif
