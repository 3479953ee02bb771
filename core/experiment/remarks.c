#include "core/experiment/remarks.h"

/* A sweep's one benchmark has no name. */
static char *with_names(const tbp_remarks *remarks, const char *message)
{
    const char *benchmark = remarks->benchmark->name,
               *config = remarks->config ? remarks->config->name : "";
    return tbp_format(&(tbp_diag){0}, "%s%s%s%s%s", benchmark, *benchmark && *config ? " on " : "",
                      config, *benchmark || *config ? ": " : "", message);
}

static void warn(void *listener, const char *message)
{
    tbp_remarks *remarks = listener;
    TBP_AUTOFREE char *named = with_names(remarks, message);
    if (named && tbp_pool_find(&remarks->warnings, named, &(size_t){0}))
        return;

    tbp_warn(remarks->caller, "%s", named ? named : message);
    if (named)
        tbp_pool_add(&remarks->warnings, named, &(size_t){0}, &(tbp_diag){0});
}

static void inform(void *listener, const char *message)
{
    const tbp_remarks *remarks = listener;
    TBP_AUTOFREE char *named = with_names(remarks, message);
    tbp_inform(remarks->caller, "%s", named ? named : message);
}

tbp_diag tbp_remarks_about(tbp_remarks *remarks, const tbp_benchmark *benchmark,
                           const tbp_config *config)
{
    remarks->benchmark = benchmark;
    remarks->config = config;
    return (tbp_diag){
        .warn = warn, .inform = inform, .listener = remarks, .threads = remarks->caller->threads};
}

void tbp_remarks_free(tbp_remarks *remarks)
{
    tbp_pool_free(&remarks->warnings);
}
