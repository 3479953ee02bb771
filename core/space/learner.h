/* The ways of predicting a response from a configuration, behind one table of callbacks. */
#ifndef TBP_SPACE_LEARNER_H
#define TBP_SPACE_LEARNER_H

#include "core/base/random.h"
#include "core/space/space.h"

typedef struct {
    bool log;          /* fit the logarithm of the response */
    bool binary;       /* Stargazer admits two-valued and named parameters */
    double theta, phi; /* the relative gain in R2 that it asks of a parameter and of a pair */
    uint64_t seed;
} tbp_fit_settings;

/* One row at least. */
typedef struct {
    const tbp_design_space *space;
    const size_t *rows;
    const double *targets; /* one for each of `rows`; already logarithms, if that was asked */
    size_t count;
} tbp_examples;

static inline const double *tbp_example(const tbp_examples *examples, size_t index)
{
    return tbp_configuration_at(examples->space, examples->rows[index]);
}

typedef struct {
    const char *name;
    size_t most_rows; /* that it is given when it is one of several */
    void *(*fit)(const tbp_examples *examples, const tbp_fit_settings *settings, tbp_diag *diag);
    double (*predict)(const void *fitted, const double *configuration);
    void (*free)(void *fitted); /* accepts NULL */
} tbp_learner;

extern const tbp_learner tbp_stargazer_learner, tbp_starchart_learner, tbp_boosting_learner,
    tbp_gaussian_learner;

/* A number that a learner works out from a configuration. */
typedef struct {
    enum {
        TBP_INPUT_VALUE,
        TBP_INPUT_IS_NAME,   /* 1 where the parameter has the value `other`, else 0 */
        TBP_INPUT_ALIGNMENT, /* the largest power of two that divides it */
        TBP_INPUT_PRODUCT,   /* with the parameter `other` */
        TBP_INPUT_RATIO,
    } kind;
    uint16_t parameter, other;
} tbp_input;

typedef TBP_VECTOR(tbp_input) tbp_inputs;

double tbp_alignment_of(double value);

static inline double tbp_input_value(tbp_input input, const double *configuration)
{
    double value = configuration[input.parameter];
    switch (input.kind) {
    case TBP_INPUT_VALUE:
        return value;
    case TBP_INPUT_IS_NAME:
        return value == input.other;
    case TBP_INPUT_ALIGNMENT:
        return tbp_alignment_of(value);
    case TBP_INPUT_PRODUCT:
        return value * configuration[input.other];
    default:
        return value / configuration[input.other];
    }
}

/* Each appends. Sizes act on a GPU through their alignment, and through what two of them make. */
bool tbp_add_plain_inputs(const tbp_design_space *space, tbp_inputs *inputs, tbp_diag *diag);
bool tbp_add_alignment_inputs(const tbp_design_space *space, tbp_inputs *inputs, tbp_diag *diag);
bool tbp_add_pair_inputs(const tbp_design_space *space, tbp_inputs *inputs, tbp_diag *diag);

#endif
