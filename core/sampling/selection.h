/* Which launches are looked at. The others keep their numbers, and are left out. */
#ifndef TBP_SAMPLING_SELECTION_H
#define TBP_SAMPLING_SELECTION_H

#include "core/profile/profile.h"

typedef enum {
    TBP_BY_DEVICE,
    TBP_BY_RANK,
    TBP_BY_STREAM,
    TBP_BY_RANGE,
    TBP_BY_CONTEXT,
    TBP_BY_CALL,
    TBP_CRITERION_COUNT
} tbp_criterion;

enum { TBP_CRITERION_MAX = 128 };

typedef struct {
    tbp_range launches; /* may reach past the last launch */
    /*
     * Empty for any. Numbers and ranges of them with commas between; for TBP_BY_RANGE, the name of
     * an NVTX range, its whole path, or a shell pattern for its name.
     */
    char wanted[TBP_CRITERION_COUNT][TBP_CRITERION_MAX];
} tbp_selection;

tbp_column tbp_criterion_column(tbp_criterion criterion);
bool tbp_select(tbp_selection *selection, tbp_criterion criterion, const char *wanted,
                tbp_diag *diag);
bool tbp_selection_equal(const tbp_selection *a, const tbp_selection *b);
bool tbp_is_selected(const tbp_selection *selection, const tbp_profile *profile, size_t launch);

/* Every value that the profile has for a criterion, as tbp_select takes it. */
bool tbp_list_choices(const tbp_profile *profile, tbp_criterion criterion, tbp_pool *choices,
                      tbp_diag *diag);

#endif
