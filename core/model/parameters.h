/*
 * All that the models take besides a profile: the GPU's timing, and every assumption. Each value
 * has a key and remembers where it came from, so that a figure can show what is behind it.
 */
#ifndef TBP_MODEL_PARAMETERS_H
#define TBP_MODEL_PARAMETERS_H

#include "core/gpu/gpu.h"

typedef enum { TBP_INT, TBP_FP32, TBP_FP64, TBP_SFU, TBP_TENSOR, TBP_PIPE_COUNT } tbp_pipe;

typedef enum {
    /* The GPU's limits come first, under the numbers of tbp_gpu_limit. */
    TBP_CLOCK_MHZ = TBP_GPU_LIMIT_COUNT,
    TBP_DRAM_GBPS,
    TBP_SCHEDULERS,
    TBP_L1_LATENCY,
    TBP_L2_LATENCY,
    TBP_DRAM_LATENCY,
    TBP_SHARED_LATENCY,
    TBP_PIPELINE_LATENCY,
    TBP_BLOCK_LATENCY,
    /* These three have one for each tbp_pipe. */
    TBP_PIPE_UNITS,
    TBP_PIPE_INTERVAL = TBP_PIPE_UNITS + TBP_PIPE_COUNT,
    TBP_PIPE_LATENCY = TBP_PIPE_INTERVAL + TBP_PIPE_COUNT,
    TBP_SMS_PER_CLUSTER = TBP_PIPE_LATENCY + TBP_PIPE_COUNT,
    TBP_CHANNELS,
    TBP_SLICES_PER_CHANNEL,
    TBP_L2_MHZ,
    TBP_DRAM_MHZ,
    TBP_DRAM_BUS_BYTES,
    TBP_DRAM_CHIPS,
    TBP_DRAM_TRANSFERS,
    TBP_DRAM_BANKS,
    TBP_ROW_INTERVAL,

    TBP_L1_ADAPTIVE,
    TBP_UNIFIED_KIB,
    TBP_LEAST_SHARED_KIB,
    TBP_L1_SETS,
    TBP_L1_WAYS,
    TBP_L1_BANKS,
    TBP_L1_SKIPPED,
    TBP_SET_INDEX,
    TBP_FILL_BYTES,
    TBP_MSHRS,
    TBP_WRITE_POLICY,

    TBP_FIRST_ASSUMPTION, /* what follows is not about the GPU */
    TBP_USE_TRACES = TBP_FIRST_ASSUMPTION,
    TBP_DRAM_EFFICIENCY_PCT,
    TBP_BARRIER_CYCLES,
    TBP_L1_HIT_PCT,
    TBP_L2_HIT_PCT,
    TBP_LOADS_IN_FLIGHT,
    TBP_DEPENDENT_PCT,
    TBP_INT_PIPE_PCT,

    TBP_MEMORY_LATENCY,
    TBP_ISSUE_CYCLES,
    TBP_DEPARTURE_UNCOALESCED,
    TBP_DEPARTURE_COALESCED,

    TBP_STALL_CYCLES,
    TBP_DRAWS,

    TBP_MISS_CYCLES,
    TBP_SIGNATURE,
    TBP_DRAIN,
    TBP_GREEDY,
    TBP_QUEUE_ENTRIES,
    TBP_BUFFER_LATENCY,
    TBP_FLUSH,
    TBP_BYPASS,

    TBP_SPEEDUP,
    TBP_TRANSFER_MB,
    TBP_LINK_GBPS,
    TBP_LAUNCH_US,
    TBP_NEW_LAUNCHES,
    TBP_TOTAL_SECONDS,
    TBP_PARAMETER_COUNT,
} tbp_parameter;

/* The values of the parameters that are words. */
typedef enum { TBP_INDEX_MODULO, TBP_INDEX_HASHED } tbp_set_index;
typedef enum { TBP_FILL_SECTOR, TBP_FILL_LINE } tbp_fill;
typedef enum { TBP_WRITE_THROUGH, TBP_WRITE_EVICT } tbp_write_policy;
typedef enum { TBP_BY_WARP, TBP_BY_BLOCK, TBP_BY_WARP_IN_BLOCK } tbp_signature;
typedef enum { TBP_DRAIN_FIXED, TBP_DRAIN_ROUND_ROBIN, TBP_DRAIN_LONGEST } tbp_drain;
typedef enum { TBP_BYPASS_OFF, TBP_BYPASS_ANY_STALL, TBP_BYPASS_FULL_SET } tbp_bypass;

/* Bits for the figures that depend on a parameter. */
typedef enum {
    TBP_FOR_COUNTS = 1, /* the modern model, without traces */
    TBP_FOR_TRACES = 2, /* the modern model, with them */
    TBP_FOR_REPLAY = 4, /* what is read from traces for it */
    TBP_FOR_FAITHFUL = 8,
    TBP_FOR_MARKOV = 16,
    TBP_FOR_LOADS = 32,
    TBP_FOR_MRPB = 64,
    TBP_FOR_HOTSPOTS = 128,
} tbp_use;

typedef enum {
    TBP_ASSUMED,
    TBP_BORROWED, /* from the preset that is most like the GPU */
    TBP_DESCRIBED,
    TBP_MEASURED, /* by the profile's counters */
    TBP_SET,
} tbp_origin;

/* Owns no memory, so it may be copied. */
typedef struct {
    char gpu_name[TBP_GPU_NAME_MAX], borrowed_from[TBP_GPU_NAME_MAX];
    double values[TBP_PARAMETER_COUNT]; /* NaN is "auto" */
    unsigned char origins[TBP_PARAMETER_COUNT];
} tbp_parameters;

/* `description` is a preset's name, an INI file, a gpgpusim.config or a simulator log. */
bool tbp_parameters_load(const char *description, tbp_parameters *parameters, tbp_diag *diag);
bool tbp_parameters_load_resource(const tbp_resource *resource, tbp_parameters *parameters,
                                  tbp_diag *diag);

/* For a GPU of which only the limits are known, as in a plan or a profile. */
bool tbp_parameters_of_gpu(const tbp_gpu *gpu, tbp_parameters *parameters, tbp_diag *diag);

/*
 * `name` is a key, as in "dram_gbps", or a simulator's option, as in "-gpgpu_n_mem". What follows
 * from it changes too: twice the channels give twice the bandwidth and L2. Nothing changes on
 * failure.
 */
bool tbp_parameters_set(tbp_parameters *parameters, const char *name, const char *value,
                        tbp_diag *diag);
/* The same for "name=value". */
bool tbp_parameters_assign(tbp_parameters *parameters, const char *assignment, tbp_diag *diag);

/* Whether tbp_parameters_set takes this simulator option. No other one changes a prediction. */
bool tbp_model_reads_option(const char *name);

tbp_gpu tbp_parameters_gpu(const tbp_parameters *parameters);
/* Whether the two agree on all that has one of these uses. */
bool tbp_parameters_agree(const tbp_parameters *a, const tbp_parameters *b, unsigned uses);

enum { TBP_VALUE_TEXT_MAX = 32 };

const char *tbp_parameter_key(tbp_parameter parameter);
const char *tbp_parameter_help(tbp_parameter parameter);
unsigned tbp_parameter_uses(tbp_parameter parameter);
bool tbp_parameter_is_word(tbp_parameter parameter);
/* As tbp_parameters_set takes it. */
void tbp_parameter_text(tbp_parameter parameter, double value, char text[TBP_VALUE_TEXT_MAX]);
/* The next word, or a round number about a quarter further on; `direction` is 1 or -1. */
double tbp_parameter_step(tbp_parameter parameter, double value, int direction);

/* The rest is for the files that read parameters. */

tbp_parameters tbp_default_parameters(void);
/* -1, with an error, for an unknown key. */
int tbp_find_parameter(const char *key, tbp_diag *diag);
bool tbp_parse_parameter(tbp_parameter parameter, const char *text, double *value, tbp_diag *diag);
/* With what follows from it. */
void tbp_change_parameter(tbp_parameters *parameters, tbp_parameter parameter, double value,
                          tbp_origin origin);
bool tbp_apply_simulator_option(tbp_parameters *parameters, const char *name, const char *value,
                                tbp_diag *diag);
bool tbp_read_simulator_parameters(tbp_stream *stream, tbp_parameters *parameters, tbp_diag *diag);

#endif
