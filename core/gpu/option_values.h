/* What the text of a gpgpusim.config sets each option to. As in the simulator, the last holds. */
#ifndef TBP_GPU_OPTION_VALUES_H
#define TBP_GPU_OPTION_VALUES_H

#include "core/base/pool.h"
#include "core/base/strings.h"

/* Zeroed, it sets none. */
typedef struct {
    tbp_pool names;     /* with their dash */
    tbp_strings values; /* by name, without blanks */
} tbp_option_values;

/* Free them even after a failure. */
bool tbp_option_values_read(tbp_option_values *options, const tbp_bytes *text, tbp_diag *diag);
void tbp_option_values_free(tbp_option_values *options);

/* NULL if it is not set. */
const char *tbp_option_value(const tbp_option_values *options, const char *name);

#endif
