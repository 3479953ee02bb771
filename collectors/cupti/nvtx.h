/* SPDX-License-Identifier: BSD-2-Clause */
/* The collector is the program's NVTX library too, by NVTX_INJECTION64_PATH. That needs no CUPTI.
 */
#ifndef TBP_CUPTI_NVTX_H
#define TBP_CUPTI_NVTX_H

#include "collectors/cupti/texts.h"

#define TBP_NVTX_SEPARATOR " / "

/* The ranges that hold what this thread launches now, as in "outer / inner"; NULL if none does. */
tbp_kept_text *tbp_current_range(void);

#endif
