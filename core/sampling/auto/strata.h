/* Sorts the things that a survey may draw, launches or windows, into a few strata of like ones. */
#ifndef TBP_SAMPLING_AUTO_STRATA_H
#define TBP_SAMPLING_AUTO_STRATA_H

#include "core/cluster/linkage.h"

enum { TBP_TRAIT_COUNT = 7 };

/* Scaled so that a distance of 0.1 suggests rates that differ by about 10%. */
typedef struct {
    float at[TBP_TRAIT_COUNT];
} tbp_traits;

/* A unit's time is its size times a rate, which is unknown until it is simulated. */
typedef struct {
    uint32_t id;
    uint32_t label; /* from 0; units with different labels stay apart, unless labels are many */
    double size;    /* above 0 */
    tbp_traits traits;
    float noise;    /* how much its rate may differ from that of a unit with the same traits */
    float reserve;  /* more noise, which no profile shows a cause for but a target may have */
    float tiebreak; /* orders units with equal traits, whose middle ones are drawn first */
    bool is_barred; /* it cannot be drawn, or has been */
} tbp_unit;

typedef struct {
    size_t first, count;  /* its units, in order of the trait that varies most */
    double size, squares; /* the sums of its units' sizes, and of their squares */
    double scatter;       /* its units' mean squared distance from the centre */
    int widest;           /* the trait that varies most */
    tbp_traits centre;

} tbp_stratum;

double tbp_squared_gap(const tbp_traits *a, const tbp_traits *b);

/* Reorders the units, fills in at most `most` strata, and gives their number. */
size_t tbp_stratify(tbp_unit *units, size_t count, tbp_stratum *strata, size_t most);

#endif
