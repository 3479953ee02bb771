/* GSL's Mersenne Twister, which gives one seed the same numbers on every machine. */
#ifndef TBP_BASE_RANDOM_H
#define TBP_BASE_RANDOM_H

#include "core/base/hash.h"
#include "core/base/memory.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>

/* Release it with gsl_rng_free. */
gsl_rng *tbp_random_new(uint64_t seed, tbp_diag *diag);
TBP_DEFINE_AUTOPTR(gsl_rng, gsl_rng_free)

#endif
