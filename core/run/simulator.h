/*
 * The user's simulator command, made fit to run in a job's folder. It runs there because it hands
 * each trace's path to a shell, unquoted, and because it drops files where it runs.
 *
 * The files that configure it are read once, and the command names copies of them. An edit
 * therefore cannot reach jobs that are still to start.
 */
#ifndef TBP_RUN_SIMULATOR_H
#define TBP_RUN_SIMULATOR_H

#include "core/base/strings.h"
#include "core/plan/plan.h"

typedef struct {
    char *name; /* of its copy */
    tbp_bytes text;
    bool is_companion; /* a configuration may name it without a folder, so jobs get a link */
} tbp_simulator_input;

/* Zeroed, it is empty. It may be only a part, such as the options of one design. */
typedef struct {
    tbp_strings command; /* with paths that hold in a job's folder */
    tbp_bytes options;   /* its -config files and further options, as one gpgpusim.config */
    TBP_VECTOR(tbp_simulator_input) inputs;
} tbp_simulator;

/* Which earlier copies are used though their source has changed. Any is if its source is gone. */
typedef enum { TBP_PIN_NONE, TBP_PIN_COMPANIONS, TBP_PIN_ALL } tbp_pinning;

typedef struct {
    const char *home;   /* of relative paths; NULL for the current folder */
    const char *copies; /* may be NULL */
    tbp_pinning pinning;
    const tbp_simulator *base; /* if the words are only options to add to that */
} tbp_command_context;

/* `words` ends in NULL. Free the simulator even after a failure. */
bool tbp_simulator_read(tbp_simulator *simulator, char *const *words,
                        const tbp_command_context *context, tbp_diag *diag);
bool tbp_simulator_append(tbp_simulator *simulator, const tbp_simulator *more, tbp_diag *diag);
void tbp_simulator_free(tbp_simulator *simulator);

/*
 * Fails if its options would merge the launches' statistics, or if they reveal another GPU than the
 * plan's. That may be NULL.
 */
bool tbp_simulator_check(const tbp_simulator *simulator, const tbp_plan *plan, tbp_diag *diag);

bool tbp_simulator_save_inputs(const tbp_simulator *simulator, const char *copies, tbp_diag *diag);
bool tbp_simulator_link_companions(const tbp_simulator *simulator, const char *job_folder,
                                   tbp_diag *diag);

#endif
