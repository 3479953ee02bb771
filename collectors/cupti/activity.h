/* SPDX-License-Identifier: BSD-2-Clause */
/* What CUPTI and the driver report: kernels that ran, and the GPUs' limits. */
#ifndef TBP_CUPTI_ACTIVITY_H
#define TBP_CUPTI_ACTIVITY_H

#include "collectors/cupti/api.h"
#include "collectors/cupti/spool.h"

/* Spools the kernel records of a buffer. */
void tbp_activity_read(const tbp_api *api, tbp_spool *spool, uint8_t *buffer, size_t size);
/* Spools how many records CUPTI has dropped since it was last asked. */
void tbp_activity_count_dropped(const tbp_api *api, tbp_spool *spool, CUcontext context,
                                uint32_t stream);

/* Not before the driver has finished starting. */
void tbp_describe_devices(const tbp_api *api, tbp_spool *spool);

/* Names the loaded profilers that could have taken CUPTI's records. */
void tbp_describe_clients(tbp_spool *spool);

#endif
