/* SPDX-License-Identifier: BSD-2-Clause */
/* Chooses the counters that a chip gives in one pass. It needs CUPTI, but neither GPU nor driver.
 */
#ifndef TBP_CUPTI_COUNTER_SET_H
#define TBP_CUPTI_COUNTER_SET_H

#include "collectors/cupti/api.h"
#include "collectors/cupti/protocol.h"

typedef struct {
    const char *names[TBP_HARDWARE_COUNT];
    int ids[TBP_HARDWARE_COUNT];
    size_t count;
    void *host; /* CUPTI's object, which evaluates them */
    uint8_t *config;
    size_t config_size;
} tbp_counter_set;

/* `availability` may be NULL. Free the set even after a failure. */
bool tbp_choose_counters(const tbp_api *api, const char *chip, const uint8_t *availability,
                         tbp_counter_set *set, tbp_diag *diag);
void tbp_counter_set_free(const tbp_api *api, tbp_counter_set *set);

#endif
