/* Finds NVIDIA's `ncu` and `nsys`, which their installers seldom put on PATH. */
#ifndef TBP_IMPORT_VENDOR_TOOLS_H
#define TBP_IMPORT_VENDOR_TOOLS_H

#include "core/base/diag.h"

#define TBP_HOW_TO_INSTALL_TOOLS                                                                \
    "get it from developer.nvidia.com, or with `conda install -c conda-forge nsight-compute`, " \
    "which needs no GPU"

/* The one on PATH, or else the newest in the usual places. For the caller to free; NULL if there is
 * none. */
char *tbp_find_vendor_tool(const char *name);

#endif
