/* What commands and views say in words about an analysis, a plan or a model. */
#ifndef TUI_TABLES_SENTENCES_H
#define TUI_TABLES_SENTENCES_H

#include "core/phase/phases.h"
#include "core/profile/times.h"
#include "core/session/explanation.h"
#include "tui/base/format.h"

enum { SENTENCE_MAX = 160, ADVICE_MAX = 256 };

/* The method, and its thresholds or aim. */
short_text describe_method(const tbp_settings *settings);
/* "simulate 2.4% (42x less)" */
void describe_saving(const tbp_analysis *state, char text[SENTENCE_MAX]);
/* The best that is known of the error, labelled as what it is. */
void describe_error(const tbp_analysis *state, char text[SENTENCE_MAX]);
/* What else is known of it, beside that; may be empty. */
short_text describe_check(const tbp_analysis *state);
/* The first two, of a plan that has not been made. */
void describe_prospect(const tbp_prospect *all, char saving[SENTENCE_MAX],
                       char error[SENTENCE_MAX]);
/* "3 of 12 launches are cut; simulate 2.4%; error within 1.9% (predicted)" */
void describe_trimming(const tbp_plan *plan, char text[SENTENCE_MAX]);

void describe_repetition(const tbp_phases *phases, char text[ADVICE_MAX]);
/* Busy and idle time, overlap and communication. False if the profile has no timeline. */
bool describe_times(const tbp_times *times, char text[ADVICE_MAX]);

void describe_threads(const tbp_explanation *about, char text[ADVICE_MAX]);
/* Empty for the paper's model. */
void describe_cache_gain(const tbp_explanation *about, char text[ADVICE_MAX]);
/* What the prediction rests on, and what would make it better. */
const char *describe_evidence(const tbp_prediction *prediction, tbp_model_mode mode);
/* What they mean, or why there are none. */
const char *describe_spreads(const tbp_analysis *state, size_t launch,
                             const tbp_region_spreads *spreads);

#endif
