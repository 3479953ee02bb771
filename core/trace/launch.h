/* A counted trace as a launch of a profile. */
#ifndef TBP_TRACE_LAUNCH_H
#define TBP_TRACE_LAUNCH_H

#include "core/profile/builder.h"
#include "core/trace/tally.h"

/* What the header alone says. The launch borrows its texts. */
tbp_launch tbp_launch_of_header(const tbp_trace_header *header, const char *file);

/* Adds what only the whole trace shows, but for the block counts. It borrows the texts. */
void tbp_add_tally(tbp_launch *launch, const tbp_tally *tally);

/* The CUDA context in a name such as kernel-1-ctx_0x1868c30.trace; unknown if there is none. */
uint64_t tbp_context_in_name(const char *file);

#endif
