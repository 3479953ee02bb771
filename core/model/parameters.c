#include "core/model/parameters.h"

#include "core/base/text.h"
#include "core/io/ini.h"
#include "core/io/number.h"

#include <stdio.h>
#include <string.h>

enum {
    MODERN = TBP_FOR_COUNTS | TBP_FOR_TRACES,
    MODELS = MODERN | TBP_FOR_FAITHFUL,
    REPLAYED = TBP_FOR_TRACES | TBP_FOR_REPLAY,
    L1_SIZE = REPLAYED | TBP_FOR_LOADS | TBP_FOR_MRPB,
    RESIDENCY = MODELS | L1_SIZE | TBP_FOR_MARKOV,
    CHAIN = REPLAYED | TBP_FOR_MRPB,
    WAITS = MODELS | TBP_FOR_MARKOV | TBP_FOR_MRPB,
};

#define AUTO NAN
#define MANY 1e9
#define REAL(fallback, least, most) fallback, least, most, NULL, false
#define WHOLE(fallback, least, most) fallback, least, most, NULL, true
#define WORDS(fallback, ...) fallback, 0, 0, (const char *const[]){__VA_ARGS__, NULL}, true
#define SWITCH(fallback) fallback, 0, 0, switch_words, true
#define PIPE(pipe, key, name, uses, interval, latency)                                            \
    [TBP_PIPE_UNITS + (pipe)] = {key "_units", WHOLE(4, 0, 1024), uses,                           \
                                 name " pipes of an SM; with 0, FP32's do the work"},             \
                      [TBP_PIPE_INTERVAL + (pipe)] = {key "_interval", REAL(interval, 0.01, 1e4), \
                                                      (uses) | CHAIN,                             \
                                                      "cycles between warps entering one"},       \
                      [TBP_PIPE_LATENCY + (pipe)] = {key "_latency", REAL(latency, 0, 1e4),       \
                                                     (uses) | CHAIN, "cycles to pass through one"}

static const char *const switch_words[] = {"no", "yes", NULL};

/* The GPU's fallbacks are those of Accel-Sim's Volta. A NULL key is that of the limit. */
static const struct description {
    const char *key;
    double fallback, least, most;
    const char *const *words;
    bool is_whole;
    unsigned uses;
    const char *help;
} descriptions[TBP_PARAMETER_COUNT] = {
    [TBP_GPU_SMS] = {NULL, WHOLE(1, 1, 65536), RESIDENCY, "streaming multiprocessors"},
    [TBP_GPU_WARP_SIZE] = {NULL, WHOLE(32, 1, 1024), 0, "threads of a warp"},
    [TBP_GPU_THREADS_PER_SM] = {NULL, WHOLE(1, 1, 1 << 20), RESIDENCY, "resident threads"},
    [TBP_GPU_BLOCKS_PER_SM] = {NULL, WHOLE(1, 1, 1024), RESIDENCY, "resident blocks"},
    [TBP_GPU_REGISTERS_PER_SM] = {NULL, WHOLE(1, 1, 1 << 30), RESIDENCY, "32-bit registers"},
    [TBP_GPU_SHARED_PER_SM] = {NULL, WHOLE(0, 0, 1 << 30), RESIDENCY, "shared memory"},
    [TBP_GPU_L2_BYTES] = {NULL, WHOLE(0, 0, 0x1p36), MODERN | REPLAYED, "all slices together"},
    [TBP_GPU_ARCH] = {NULL, WHOLE(AUTO, 0, 9999), 0, "compute capability times ten"},
    [TBP_GPU_LAUNCH_LATENCY] = {NULL, WHOLE(0, 0, 1 << 30), MODERN, "idle cycles of each launch"},
    [TBP_CLOCK_MHZ] = {"clock_mhz", REAL(1132, 1, 1e6), MODELS, "the SMs' clock"},
    [TBP_DRAM_GBPS] = {"dram_gbps", REAL(870.4, 0.001, MANY), MODELS, "peak DRAM bandwidth"},
    [TBP_SCHEDULERS] = {"schedulers", WHOLE(4, 1, 1024), MODELS | TBP_FOR_MRPB | TBP_FOR_MARKOV,
                        "warp instructions that an SM issues a cycle"},
    [TBP_L1_LATENCY] = {"l1_latency", REAL(20, 0, 1e6), WAITS, "cycles of a hit in L1"},
    [TBP_L2_LATENCY] = {"l2_latency", REAL(160, 0, 1e6), WAITS, "further cycles to reach L2"},
    [TBP_DRAM_LATENCY] = {"dram_latency", REAL(100, 0, 1e6), WAITS, "further cycles to reach DRAM"},
    [TBP_SHARED_LATENCY] = {"shared_latency", REAL(20, 0, 1e6), CHAIN, "cycles of a shared load"},
    [TBP_PIPELINE_LATENCY] = {"pipeline_latency", REAL(6, 0, 1e4), MODERN | CHAIN,
                              "cycles to read operands and write back"},
    [TBP_BLOCK_LATENCY] = {"block_latency", REAL(0, 0, MANY), MODERN,
                           "idle cycles of a launch for each block"},
    PIPE(TBP_INT, "int", "integer", MODERN, 2, 4),
    PIPE(TBP_FP32, "fp32", "FP32", TBP_FOR_TRACES, 2, 4),
    PIPE(TBP_FP64, "fp64", "FP64", TBP_FOR_TRACES, 4, 8),
    PIPE(TBP_SFU, "sfu", "special-function", TBP_FOR_TRACES, 8, 20),
    PIPE(TBP_TENSOR, "tensor", "tensor", TBP_FOR_TRACES, 2, 2),
    [TBP_SMS_PER_CLUSTER] = {"sms_per_cluster", WHOLE(1, 1, 1024), 0, "scales sms"},
    [TBP_CHANNELS] = {"channels", WHOLE(32, 1, 65536), MODERN | REPLAYED,
                      "of memory; scales dram_gbps and l2_bytes"},
    [TBP_SLICES_PER_CHANNEL] = {"slices_per_channel", WHOLE(2, 1, 1024), MODERN,
                                "of L2, each a sector a cycle; scales l2_bytes"},
    [TBP_L2_MHZ] = {"l2_mhz", REAL(AUTO, 1, 1e6), MODERN, "L2's clock; auto is the SMs'"},
    [TBP_DRAM_MHZ] = {"dram_mhz", REAL(850, 1, 1e6), TBP_FOR_TRACES,
                      "DRAM's command clock; scales dram_gbps"},
    [TBP_DRAM_BUS_BYTES] = {"dram_bus_bytes", WHOLE(16, 1, 65536), 0, "scales dram_gbps"},
    [TBP_DRAM_CHIPS] = {"dram_chips", WHOLE(1, 1, 1024), 0, "a channel; scales dram_gbps"},
    [TBP_DRAM_TRANSFERS] = {"dram_transfers", WHOLE(2, 1, 1024), 0, "a clock; scales dram_gbps"},
    [TBP_DRAM_BANKS] = {"dram_banks", WHOLE(16, 1, 1024), REPLAYED, "open rows of a channel"},
    [TBP_ROW_INTERVAL] = {"row_interval", REAL(3, 0, 1e4), TBP_FOR_TRACES,
                          "DRAM clocks between opening rows (tRRD)"},

    [TBP_L1_ADAPTIVE] = {"l1_adaptive", SWITCH(true), L1_SIZE,
                         "L1 gets what shared memory leaves of unified_kib"},
    [TBP_UNIFIED_KIB] = {"unified_kib", WHOLE(128, 0, 65536), L1_SIZE, "L1 plus shared memory"},
    [TBP_LEAST_SHARED_KIB] = {"least_shared_kib", WHOLE(0, 0, 65536), L1_SIZE,
                              "the least that shared memory takes of it"},
    [TBP_L1_SETS] = {"l1_sets", WHOLE(4, 1, 4096), L1_SIZE, "sets of 128-byte lines"},
    [TBP_L1_WAYS] = {"l1_ways", WHOLE(64, 0, 4096), L1_SIZE, "setting it turns l1_adaptive off"},
    [TBP_L1_BANKS] = {"l1_banks", WHOLE(4, 1, 1024), MODERN, "fills' worth of data a cycle"},
    [TBP_L1_SKIPPED] = {"l1_skipped", SWITCH(false), MODERN | REPLAYED, "loads go straight to L2"},
    [TBP_SET_INDEX] = {"set_index", WORDS(TBP_INDEX_MODULO, "modulo", "hashed"), CHAIN,
                       "how an address picks its set of L1"},
    [TBP_FILL_BYTES] = {"fill_bytes", WORDS(TBP_FILL_SECTOR, "32", "128"), MODERN | CHAIN,
                        "what a miss in L1 fetches"},
    [TBP_MSHRS] = {"mshrs", WHOLE(512, 1, 65536), MODERN | TBP_FOR_MRPB, "fills pending in an L1"},
    [TBP_WRITE_POLICY] = {"write_policy", WORDS(TBP_WRITE_THROUGH, "through", "evict"), CHAIN,
                          "whether a store leaves its data in L1"},

    [TBP_USE_TRACES] = {"use_traces", SWITCH(true), REPLAYED,
                        "replay traces for hit rates, mix and dependences"},
    [TBP_DRAM_EFFICIENCY_PCT] = {"dram_efficiency_pct", REAL(85, 1, 100), MODERN,
                                 "the share of the peak that can be had"},
    [TBP_BARRIER_CYCLES] = {"barrier_cycles", REAL(50, 0, 1e6), MODERN, "a warp's wait at one"},
    [TBP_L1_HIT_PCT] = {"l1_hit_pct", REAL(AUTO, 0, 100), TBP_FOR_COUNTS,
                        "auto: a counter, or a guess from the counts"},
    [TBP_L2_HIT_PCT] = {"l2_hit_pct", REAL(AUTO, 0, 100), TBP_FOR_COUNTS,
                        "auto: the same, and more as the data fits"},
    [TBP_LOADS_IN_FLIGHT] = {"loads_in_flight", REAL(1.5, 1, 1024), TBP_FOR_COUNTS,
                             "that a full warp waits for together"},
    [TBP_DEPENDENT_PCT] = {"dependent_pct", REAL(75, 0, 100), TBP_FOR_COUNTS,
                           "instructions that wait for the one before"},
    [TBP_INT_PIPE_PCT] = {"int_pipe_pct", REAL(67, 0, 100), TBP_FOR_COUNTS,
                          "instructions that use the integer pipe"},

    [TBP_MEMORY_LATENCY] = {"memory_latency", REAL(AUTO, 1, 1e6), TBP_FOR_FAITHFUL,
                            "the paper's Mem_LD; auto is a trip to DRAM"},
    [TBP_ISSUE_CYCLES] = {"issue_cycles", REAL(AUTO, 0.001, 1e4), TBP_FOR_FAITHFUL,
                          "of a warp instruction; auto is 1/schedulers"},
    [TBP_DEPARTURE_UNCOALESCED] = {"departure_uncoalesced", REAL(2, 0.001, 1e4), TBP_FOR_FAITHFUL,
                                   "cycles between one request's transactions"},
    [TBP_DEPARTURE_COALESCED] = {"departure_coalesced", REAL(2, 0.001, 1e4), TBP_FOR_FAITHFUL,
                                 "cycles between coalesced requests"},

    [TBP_STALL_CYCLES] = {"stall_cycles", REAL(AUTO, 1, 1e6), TBP_FOR_MARKOV,
                          "a stall's mean length; auto is a trip to DRAM"},
    [TBP_DRAWS] = {"draws", WHOLE(10000, 100, 1e6), TBP_FOR_MARKOV, "of the Monte Carlo"},

    [TBP_MISS_CYCLES] = {"miss_cycles", WHOLE(AUTO, 1, 1e6), TBP_FOR_MRPB,
                         "from a miss to its fill; auto is a trip to DRAM"},
    [TBP_SIGNATURE] = {"signature", WORDS(TBP_BY_WARP, "warp", "block", "warp-in-block"),
                       TBP_FOR_MRPB, "what picks a request's queue"},
    [TBP_DRAIN] = {"drain", WORDS(TBP_DRAIN_FIXED, "fixed", "round-robin", "longest"), TBP_FOR_MRPB,
                   "which queue goes next"},
    [TBP_GREEDY] = {"greedy", SWITCH(false), TBP_FOR_MRPB, "empty a queue before choosing again"},
    [TBP_QUEUE_ENTRIES] = {"queue_entries", WHOLE(8, 0, 1024), TBP_FOR_MRPB,
                           "of each queue; 0 leaves only bypassing"},
    [TBP_BUFFER_LATENCY] = {"buffer_latency", WHOLE(5, 0, 1024), TBP_FOR_MRPB,
                            "the least cycles in a queue"},
    [TBP_FLUSH] = {"flush", SWITCH(true), TBP_FOR_MRPB, "a full queue, or a store's, goes first"},
    [TBP_BYPASS] = {"bypass", WORDS(TBP_BYPASS_FULL_SET, "off", "any-stall", "full-set"),
                    TBP_FOR_MRPB, "when a read goes around L1"},

    [TBP_SPEEDUP] = {"speedup", REAL(10, 0.001, MANY), TBP_FOR_HOTSPOTS, "of the selected code"},
    [TBP_TRANSFER_MB] = {"transfer_mb", REAL(0, 0, MANY), TBP_FOR_HOTSPOTS,
                         "added copies, both ways together"},
    [TBP_LINK_GBPS] = {"link_gbps", REAL(10, 0.001, MANY), TBP_FOR_HOTSPOTS, "host to GPU"},
    [TBP_LAUNCH_US] = {"launch_us", REAL(5, 0, MANY), TBP_FOR_HOTSPOTS, "the cost of a launch"},
    [TBP_NEW_LAUNCHES] = {"new_launches", WHOLE(AUTO, 0, 1e15), TBP_FOR_HOTSPOTS,
                          "auto is one for each call of a host function"},
    [TBP_TOTAL_SECONDS] = {"total_seconds", REAL(AUTO, 1e-9, MANY), TBP_FOR_HOTSPOTS,
                           "of all that is ranked; auto is the profile's"},
};

/* Quantities that are products, and their factors. */
static const struct {
    int factor, product;
} products[] = {
    {TBP_SMS_PER_CLUSTER, TBP_GPU_SMS},  {TBP_CHANNELS, TBP_GPU_L2_BYTES},
    {TBP_CHANNELS, TBP_DRAM_GBPS},       {TBP_SLICES_PER_CHANNEL, TBP_GPU_L2_BYTES},
    {TBP_DRAM_MHZ, TBP_DRAM_GBPS},       {TBP_DRAM_BUS_BYTES, TBP_DRAM_GBPS},
    {TBP_DRAM_TRANSFERS, TBP_DRAM_GBPS}, {TBP_DRAM_CHIPS, TBP_DRAM_GBPS},
};

const char *tbp_parameter_key(tbp_parameter parameter)
{
    const char *key = descriptions[parameter].key;
    return key ? key : tbp_gpu_limit_key((tbp_gpu_limit)parameter);
}

const char *tbp_parameter_help(tbp_parameter parameter)
{
    return descriptions[parameter].help;
}

unsigned tbp_parameter_uses(tbp_parameter parameter)
{
    return descriptions[parameter].uses;
}

bool tbp_parameter_is_word(tbp_parameter parameter)
{
    return descriptions[parameter].words != NULL;
}

tbp_parameters tbp_default_parameters(void)
{
    tbp_parameters parameters = {0};
    for (int i = 0; i < TBP_PARAMETER_COUNT; i++)
        parameters.values[i] = descriptions[i].fallback;
    return parameters;
}

tbp_gpu tbp_parameters_gpu(const tbp_parameters *parameters)
{
    tbp_gpu gpu = tbp_gpu_named(parameters->gpu_name);
    for (int limit = 0; limit < TBP_GPU_LIMIT_COUNT; limit++)
        if (parameters->values[limit] < 0x1p63)
            gpu.limits[limit] = (uint64_t)round(parameters->values[limit]);
    return gpu;
}

bool tbp_parameters_agree(const tbp_parameters *a, const tbp_parameters *b, unsigned uses)
{
    for (int i = 0; i < TBP_PARAMETER_COUNT; i++)
        if (descriptions[i].uses & uses && a->values[i] != b->values[i] &&
            !(isnan(a->values[i]) && isnan(b->values[i])))
            return false;
    return true;
}

int tbp_find_parameter(const char *key, tbp_diag *diag)
{
    for (int i = 0; i < TBP_PARAMETER_COUNT; i++)
        if (tbp_same_key(key, tbp_parameter_key(i)))
            return i;
    tbp_set_error(diag, "\"%s\" is no parameter; `--show assumptions` lists them", key);
    return -1;
}

void tbp_parameter_text(tbp_parameter parameter, double value, char text[TBP_VALUE_TEXT_MAX])
{
    const struct description *about = &descriptions[parameter];
    if (isnan(value) || about->words)
        snprintf(text, TBP_VALUE_TEXT_MAX, "%s", isnan(value) ? "auto" : about->words[(int)value]);
    else
        snprintf(text, TBP_VALUE_TEXT_MAX, about->is_whole ? "%.0f" : "%.6g", value);
}

static bool parse_word(tbp_parameter parameter, const char *text, double *value, tbp_diag *diag)
{
    const char *const *words = descriptions[parameter].words;
    bool on;
    if (words == switch_words && tbp_ini_switch(text, &on, diag)) {
        *value = on;
        return true;
    }

    tbp_set_error(diag, "%s is \"%s\"; choose", tbp_parameter_key(parameter), text);
    for (int i = 0; words[i]; i++) {
        if (tbp_same_key(text, words[i])) {
            *value = i;
            *diag->error = '\0';
            return true;
        }
        tbp_set_error(diag, "%s%s %s", diag->error, !i ? "" : words[i + 1] ? "," : " or", words[i]);
    }
    return false;
}

bool tbp_parse_parameter(tbp_parameter parameter, const char *text, double *value, tbp_diag *diag)
{
    const struct description *about = &descriptions[parameter];
    if (about->words)
        return parse_word(parameter, text, value, diag);
    if (isnan(about->fallback) && tbp_same_key(text, "auto")) {
        *value = AUTO;
        return true;
    }

    /* "1,000" may be one or a thousand. */
    const char *comma = strchr(text, ',');
    if (comma && strlen(comma + 1) == 3)
        return tbp_fail(diag, "%s is \"%s\"; write it without a comma",
                        tbp_parameter_key(parameter), text);

    return (tbp_parse_real(text, value) && *value >= about->least && *value <= about->most &&
            (!about->is_whole || *value == floor(*value))) ||
           tbp_fail(diag, "%s is \"%s\", but a %snumber from %.12g to %.12g%s is needed",
                    tbp_parameter_key(parameter), text, about->is_whole ? "whole " : "",
                    about->least, about->most, isnan(about->fallback) ? ", or auto," : "");
}

double tbp_parameter_step(tbp_parameter parameter, double value, int direction)
{
    const struct description *about = &descriptions[parameter];
    if (about->words) {
        int count = 1;
        while (about->words[count])
            count++;
        return ((int)value + direction + count) % count;
    }
    if (isnan(value) || value == 0)
        return fmax(about->least, direction > 0);

    double moved = value * pow(1.25, direction), unit = pow(10, floor(log10(moved)) - 1);
    moved = round(moved / unit) * unit;
    if (about->is_whole)
        moved = direction > 0 ? fmax(round(moved), value + 1) : fmin(round(moved), value - 1);
    return fmin(fmax(moved, about->least), about->most);
}

void tbp_change_parameter(tbp_parameters *parameters, tbp_parameter parameter, double value,
                          tbp_origin origin)
{
    double *values = parameters->values;
    for (size_t i = 0; i < TBP_COUNT_OF(products); i++) {
        if (products[i].factor != (int)parameter || value == values[parameter])
            continue;
        values[products[i].product] = values[products[i].product] * value / values[parameter];
        parameters->origins[products[i].product] = origin;
    }
    values[parameter] = value;
    parameters->origins[parameter] = origin;
}

static bool set_by_key(tbp_parameters *parameters, const char *key, const char *text,
                       tbp_diag *diag)
{
    double value;
    int parameter = tbp_find_parameter(key, diag);
    if (parameter < 0 || !tbp_parse_parameter(parameter, text, &value, diag))
        return false;
    tbp_change_parameter(parameters, parameter, value, TBP_SET);
    if (parameter == TBP_L1_WAYS)
        tbp_change_parameter(parameters, TBP_L1_ADAPTIVE, false, TBP_SET);
    return true;
}

bool tbp_parameters_set(tbp_parameters *parameters, const char *name, const char *value,
                        tbp_diag *diag)
{
    tbp_parameters changed = *parameters;
    if (!(tbp_model_reads_option(name) || *name == '-' ? tbp_apply_simulator_option
                                                       : set_by_key)(&changed, name, value, diag))
        return false;

    tbp_gpu gpu = tbp_parameters_gpu(&changed);
    if (!tbp_gpu_check(&gpu, name, diag))
        return false;
    *parameters = changed;
    return true;
}

bool tbp_parameters_assign(tbp_parameters *parameters, const char *assignment, tbp_diag *diag)
{
    if (!strchr(assignment, '='))
        return tbp_fail(diag, "\"%s\" is not KEY=VALUE", assignment);

    TBP_AUTOFREE char *copy = tbp_format(diag, "%s", assignment);
    char *value = copy, *name = strsep(&value, "=");
    return copy && tbp_parameters_set(parameters, tbp_trim(name), tbp_trim(value), diag);
}
