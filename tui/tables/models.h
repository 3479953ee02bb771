/* The tables of the models, shared by their commands and the Explain view. */
#ifndef TUI_TABLES_MODELS_H
#define TUI_TABLES_MODELS_H

#include "core/model/caches.h"
#include "tui/tables/sentences.h"
#include "tui/tables/table.h"

typedef struct {
    const tbp_document *doc;
    const tbp_modelled_launch *items;
    size_t count;
} forecasts;

table forecasts_table(const forecasts *source);

/* Sums are NaN unless every launch has the figure. */
typedef struct {
    size_t kernel, launches;
    double cycles, low, high, measured;
    const tbp_modelled_launch *longest;
} forecast_sum;

typedef struct {
    const tbp_document *doc;
    forecast_sum program;
    TBP_VECTOR(forecast_sum) kernels; /* costliest first */
} forecast_sums;

bool sum_forecasts(const forecasts *source, forecast_sums *sums, tbp_diag *diag);
table kernel_forecasts_table(const forecast_sums *source);
/* One row. */
table program_forecast_table(const forecast_sums *source);

/* One row. */
table saturation_table(const tbp_explanation *source);
table block_sizes_table(const tbp_thread_advice *source);
table warp_curve_table(const tbp_thread_advice *source);
table spreads_table(const tbp_region_spreads *source);

typedef struct {
    size_t kernel;
    tbp_cache_study study;
} kernel_caches;

typedef struct {
    const tbp_document *doc;
    TBP_VECTOR(kernel_caches) kernels;
} cache_studies;

#define LOADS_LEGEND                                                                            \
    "Bytes that a block fetches each time, with L1 off, or on with 128-byte or 32-byte fills; " \
    "and the conservative and aggressive advice."
#define MRPB_LEGEND                                                                                \
    "A model of L1 alone: its cycles compare designs, and predict no run time. Contention counts " \
    "evicting misses, by who used the victim last."

void cache_studies_free(cache_studies *studies);
table loads_table(const cache_studies *source);
/* Two rows a kernel: without the buffer, and with it. */
table mrpb_table(const cache_studies *source);

typedef struct {
    const tbp_document *doc; /* NULL for host functions */
    tbp_hotspots ranked;
    const tbp_parameters *parameters;
} hotspots;

table hotspots_table(const hotspots *source);
/* One row. */
table gain_table(const tbp_gain *source);

/* A row is a tbp_parameter. */
typedef struct {
    const tbp_parameters *parameters;
    size_t rows[TBP_PARAMETER_COUNT], count;
} assumptions;

/* Those with one of the uses, or that were set; what is assumed comes before the GPU. */
assumptions assumptions_behind(const tbp_parameters *parameters, unsigned uses);
table assumptions_table(const assumptions *source);
/* "key=value". */
short_text assumption_text(const tbp_parameters *parameters, size_t parameter);
/* "assumed", "measured", "set", "like rtx2060" or the GPU's name. */
short_text origin_text(const tbp_parameters *parameters, tbp_origin origin);

#endif
