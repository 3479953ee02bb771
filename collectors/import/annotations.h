/* NVTX and PyTorch ranges lie on the host. A kernel is in those that were open when it was called.
 */
#ifndef TBP_IMPORT_ANNOTATIONS_H
#define TBP_IMPORT_ANNOTATIONS_H

#include "core/base/keys.h"
#include "core/base/records.h"
#include "core/profile/profile.h"

typedef struct {
    uint64_t process, thread;
    uint64_t start, end;
    uint64_t name;
    uint64_t is_shared; /* it holds the calls of every thread of its process */
} tbp_host_range;

typedef struct {
    uint64_t process, thread, time, correlation;
    uint64_t duration;
    uint64_t api;   /* a tbp_api */
    uint64_t range; /* once resolved: "outer / inner" in the given pool, or unknown */
} tbp_host_call;

typedef TBP_RECORDS(tbp_host_range) tbp_host_ranges;
typedef TBP_RECORDS(tbp_host_call) tbp_host_calls;

typedef struct {
    tbp_host_ranges ranges;
    tbp_host_calls calls;
    tbp_pool names;
    tbp_keys main_threads;
} tbp_annotations;

bool tbp_annotations_add_range(tbp_annotations *all, tbp_host_range range, const char *name,
                               tbp_diag *diag);

/*
 * PyTorch's main thread waits while another runs the backward pass, so its ranges hold that one's
 * calls too. It is the thread whose ranges are open longest.
 */
bool tbp_annotations_share_main_thread(tbp_annotations *all, uint64_t process, tbp_diag *diag);

void tbp_annotations_forget_processes(tbp_annotations *all);

/* Leaves the calls by process and correlation. */
bool tbp_annotations_resolve(tbp_annotations *all, tbp_pool *paths, tbp_diag *diag);

/* After resolving. *place is a guess at first. False if the call was not recorded, as is common. */
bool tbp_annotations_find(const tbp_annotations *all, uint64_t process, uint64_t correlation,
                          size_t *place);
void tbp_annotations_free(tbp_annotations *all);

#endif
