#include "core/sampling/method.h"

#include <stdio.h>
#include <strings.h>

static const tbp_method *const methods[] = {
    &tbp_auto_method,     &tbp_tbpoint_method, &tbp_random_method, &tbp_systematic_method,
    &tbp_simpoint_method, &tbp_pks_method,     &tbp_sieve_method,  &tbp_stem_method,
};

const tbp_method *tbp_method_at(size_t index)
{
    return index < TBP_COUNT_OF(methods) ? methods[index] : NULL;
}

const tbp_method *tbp_find_method(const char *name, tbp_diag *diag)
{
    for (size_t i = 0; i < TBP_COUNT_OF(methods); i++)
        if (strcasecmp(name, methods[i]->name) == 0)
            return methods[i];
    tbp_set_error(diag, "there is no method \"%s\"; choose from:", name);
    for (size_t i = 0; i < TBP_COUNT_OF(methods); i++)
        tbp_set_error(diag, "%s %s", diag->error, methods[i]->name);
    return NULL;
}

bool tbp_is_automatic(const tbp_settings *settings)
{
    return strcasecmp(settings->method, tbp_auto_method.name) == 0;
}

bool tbp_uses_thresholds(const tbp_settings *settings)
{
    return strcasecmp(settings->method, tbp_tbpoint_method.name) == 0;
}

void tbp_use_thresholds(tbp_settings *settings)
{
    snprintf(settings->method, sizeof settings->method, "%s", tbp_tbpoint_method.name);
    settings->budget = settings->error = 0;
}

bool tbp_choose_method(tbp_settings *settings, const char *name, tbp_diag *diag)
{
    const tbp_method *method = tbp_find_method(name, diag);
    if (method)
        snprintf(settings->method, sizeof settings->method, "%s", method->name);
    return method != NULL;
}
