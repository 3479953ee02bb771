/* One learner, or the blend of several that cross-validation prefers, with bounded predictions. */
#ifndef TBP_SPACE_PREDICTOR_H
#define TBP_SPACE_PREDICTOR_H

#include "core/space/learner.h"

enum { TBP_LEARNERS_MAX = 4 };

typedef struct {
    const char *name, *summary;
    const tbp_learner *learners[TBP_LEARNERS_MAX];
    size_t learner_count;
} tbp_space_method;

/* The first is the default. Ends in one without a name. */
extern const tbp_space_method tbp_space_methods[];

const tbp_space_method *tbp_find_space_method(const char *name, tbp_diag *diag);

/* Relative errors. Responses of 0 have none and do not count; with no others they are NaN. */
typedef struct {
    size_t rows;
    double mean_percent, median_percent;
} tbp_accuracy;

/* Rows of a space, with one of its responses, which all of them have. */
typedef struct {
    const tbp_design_space *space;
    const double *responses; /* by the space's row */
    const size_t *rows;      /* in random order */
    size_t count;
} tbp_measurements;

typedef struct {
    const tbp_learner *learner;
    void *fitted; /* NULL when its weight is 0 */
    double weight;
    tbp_accuracy alone; /* by cross-validation */
} tbp_member;

typedef struct {
    tbp_member members[TBP_LEARNERS_MAX];
    size_t member_count;
    tbp_fit_settings settings; /* as they were applied */
    double least, most;        /* the bounds of what members predict, on their scale */
    tbp_accuracy validated;    /* by cross-validation, where that was done */
} tbp_predictor;

/* A blend is always cross-validated; one learner only with `validate`. Free it either way. */
bool tbp_predictor_fit(tbp_predictor *predictor, const tbp_space_method *method,
                       tbp_fit_settings settings, const tbp_measurements *training, bool validate,
                       tbp_diag *diag);
void tbp_predictor_free(tbp_predictor *predictor);

double tbp_predict_response(const tbp_predictor *predictor, const double *configuration);
/* Better by the members' spread, which rewards configurations that they disagree on. */
double tbp_predict_hopefully(const tbp_predictor *predictor, const double *configuration,
                             bool maximize);

bool tbp_measure_accuracy(const tbp_predictor *predictor, const tbp_measurements *unseen,
                          tbp_accuracy *accuracy, tbp_diag *diag);

#endif
