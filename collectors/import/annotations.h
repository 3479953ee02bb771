/* NVTX and PyTorch ranges lie on the host. A kernel is in those that were open
 * when it was called. */
#ifndef TBP_IMPORT_ANNOTATIONS_H
#define TBP_IMPORT_ANNOTATIONS_H

#include "core/profile/profile.h"

typedef struct {
    uint64_t process, thread;
    uint64_t start, end;
    size_t name;
    bool is_shared; /* it holds the calls of every thread of its process */
} tbp_host_range;

typedef struct {
    uint64_t process, thread, time, correlation;
    unsigned flags; /* the tbp_flags of what it launches */
    bool has_kernels;
    size_t range; /* once resolved: "outer / inner" in the given pool, or SIZE_MAX */
} tbp_host_call;

typedef struct {
    TBP_VECTOR(tbp_host_range) ranges;
    TBP_VECTOR(tbp_host_call) calls;
    tbp_pool names;
} tbp_annotations;

bool tbp_annotations_add_range(tbp_annotations *all, tbp_host_range range, const char *name,
                               tbp_diag *diag);

/*
 * PyTorch's main thread waits while another runs the backward pass, so its ranges hold that one's
 * calls too. It is the thread whose ranges are open longest.
 */
bool tbp_annotations_share_main_thread(tbp_annotations *all, uint64_t process, tbp_diag *diag);

bool tbp_annotations_resolve(tbp_annotations *all, tbp_pool *paths, tbp_diag *diag);
/* After resolving. NULL when the call was not recorded, which is common. */
tbp_host_call *tbp_annotations_find(const tbp_annotations *all, uint64_t process,
                                    uint64_t correlation);
void tbp_annotations_free(tbp_annotations *all);

#endif
