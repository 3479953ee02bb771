/* Stargazer (Jia, Shaw and Martonosi, ISPASS 2012): stepwise regression on splines. */
#ifndef TBP_SPACE_STARGAZER_H
#define TBP_SPACE_STARGAZER_H

#include "core/space/spline.h"

#define TBP_NO_PARAMETER SIZE_MAX

typedef struct {
    size_t parameter, partner; /* the partner is TBP_NO_PARAMETER unless this is a pair */
    double r_squared;          /* of the model up to and with it */
} tbp_term;

/* One column of a term. */
typedef struct {
    size_t term, function;
    double coefficient;
} tbp_regressor;

/* What tbp_stargazer_learner fits. */
typedef struct {
    tbp_basis_functions bases[TBP_PARAMETERS_MAX];
    TBP_VECTOR(tbp_term) terms;           /* in the order in which they joined */
    TBP_VECTOR(tbp_regressor) regressors; /* but for those that earlier ones make up */
    double intercept;
} tbp_stargazer;

#endif
