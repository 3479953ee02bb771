/* Parameters from whatever describes a GPU. What it leaves out comes from the nearest preset. */
#include "core/model/parameters.h"

#include "core/io/ini.h"

#include <stdio.h>
#include <string.h>

enum { HEAD_SIZE = 1 << 20 }; /* a log's options come well within it */

typedef struct {
    tbp_parameters *parameters;
    tbp_origin origin;
} filling;

/* A file states products and factors alike, so here nothing follows from anything. */
static bool take_entry(void *context, const char *section, const char *key, const char *value,
                       tbp_diag *diag)
{
    const filling *into = context;
    if (!tbp_is_model_entry(section, key))
        return true;

    int parameter = tbp_find_parameter(key, diag);
    if (parameter < 0)
        return false;

    into->parameters->origins[parameter] = into->origin;
    if (parameter == TBP_L1_WAYS && into->parameters->origins[TBP_L1_ADAPTIVE] != into->origin)
        tbp_change_parameter(into->parameters, TBP_L1_ADAPTIVE, false, into->origin);
    return tbp_parse_parameter(parameter, value, &into->parameters->values[parameter], diag);
}

static bool read_text(const tbp_resource *text, filling into, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open_resource(text, diag);
    tbp_span head;
    return stream && tbp_stream_peek(stream, HEAD_SIZE, &head, diag) &&
           (tbp_has_simulator_options(head)
                ? tbp_read_simulator_parameters(stream, into.parameters, diag)
                : tbp_ini_read(stream, TBP_INI_STRICT, take_entry, &into, diag));
}

static void adopt_limits(tbp_parameters *parameters, const tbp_gpu *gpu)
{
    snprintf(parameters->gpu_name, sizeof parameters->gpu_name, "%s", gpu->name);
    for (int limit = 0; limit < TBP_GPU_LIMIT_COUNT; limit++) {
        if (!tbp_known(gpu->limits[limit]))
            continue;
        parameters->values[limit] = (double)gpu->limits[limit];
        parameters->origins[limit] = TBP_DESCRIBED;
    }
}

static double distance(const tbp_gpu *gpu, const tbp_gpu *preset)
{
    enum { VOLTA = 70 };
    double arch = (double)tbp_known_or(gpu->limits[TBP_GPU_ARCH], VOLTA);
    return fabs(arch - (double)preset->limits[TBP_GPU_ARCH]);
}

static const tbp_resource *nearest_preset(const tbp_gpu *gpu, tbp_gpu *nearest, tbp_diag *diag)
{
    const tbp_resource *found = NULL;
    for (const tbp_resource *preset = tbp_gpu_presets; preset->name; preset++) {
        tbp_gpu candidate;
        if (!tbp_gpu_load_resource(preset, &candidate, diag))
            return NULL;
        if (!found || distance(gpu, &candidate) < distance(gpu, nearest)) {
            found = preset;
            *nearest = candidate;
        }
    }
    return found;
}

bool tbp_parameters_of_gpu(const tbp_gpu *gpu, tbp_parameters *parameters, tbp_diag *diag)
{
    tbp_gpu like;
    const tbp_resource *preset = nearest_preset(gpu, &like, diag);
    *parameters = tbp_default_parameters();
    bool is_same = preset && tbp_gpu_equal(gpu, &like);
    if (!preset ||
        !read_text(preset, (filling){parameters, is_same ? TBP_DESCRIBED : TBP_BORROWED}, diag))
        return false;

    adopt_limits(parameters, gpu);
    if (is_same)
        return true;

    /* Each SM keeps the preset's share of the memory system. */
    double size = (double)gpu->limits[TBP_GPU_SMS] / (double)like.limits[TBP_GPU_SMS];
    parameters->values[TBP_DRAM_GBPS] *= size;
    parameters->values[TBP_CHANNELS] = ceil(parameters->values[TBP_CHANNELS] * size);
    snprintf(parameters->borrowed_from, sizeof parameters->borrowed_from, "%s", like.name);
    return true;
}

bool tbp_parameters_load_resource(const tbp_resource *resource, tbp_parameters *parameters,
                                  tbp_diag *diag)
{
    tbp_gpu gpu;
    if (!tbp_gpu_load_resource(resource, &gpu, diag) ||
        !tbp_parameters_of_gpu(&gpu, parameters, diag) ||
        !read_text(resource, (filling){parameters, TBP_DESCRIBED}, diag))
        return false;
    adopt_limits(parameters, &gpu); /* again, since reading their factors has scaled them */
    return true;
}

bool tbp_parameters_load(const char *description, tbp_parameters *parameters, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_stream) stream = tbp_gpu_open(description, diag);
    tbp_span head;
    return stream && tbp_stream_as_text(stream, diag) &&
           tbp_stream_peek(stream, HEAD_SIZE, &head, diag) &&
           (head.size ||
            tbp_fail(diag,
                     "%s: it is empty, or a pipe that was read already; give the models a file",
                     description)) &&
           tbp_parameters_load_resource(
               &(tbp_resource){tbp_stream_name(stream), (unsigned char *)head.data, head.size},
               parameters, diag);
}
