#include "core/base/random.h"

gsl_rng *tbp_random_new(uint64_t seed, tbp_diag *diag)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    if (random)
        gsl_rng_set(random, (uint32_t)(seed ^ seed >> 32)); /* it takes 32 bits */
    else
        tbp_set_error(diag, "out of memory");
    return random;
}
