#include "core/results/other_design.h"

#include "core/results/log.h"
#include "core/results/provenance.h"

#include <stdio.h>
#include <string.h>

enum { CONFIG_MAX = 1 << 20 };

static bool read_logged(tbp_stream *stream, tbp_option_values *options, tbp_diag *diag)
{
    TBP_AUTO(tbp_log) log = {0};
    tbp_log_read(stream, NULL, &log, &(tbp_diag){0}); /* its options come before any damage */
    for (size_t i = 0, number; i < log.options.strings.count; i++) {
        const char *option = log.options.strings.items[i];
        size_t length = strcspn(option, " ");
        TBP_AUTOFREE char *name = tbp_format(diag, "%.*s", (int)length, option);
        if (!name || !tbp_pool_add(&options->names, name, &number, diag) ||
            (number == options->values.count &&
             !tbp_strings_add(&options->values, diag, "%s",
                              option + length + (option[length] == ' '))))
            return false;
    }
    return true;
}

static bool read_options(const char *description, tbp_option_values *options, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_stream) stream = tbp_gpu_open(description, diag);
    bool is_log;
    if (!stream || !tbp_stream_as_text(stream, diag) || !tbp_log_detect(stream, &is_log, diag))
        return false;
    if (is_log)
        return read_logged(stream, options, diag);

    tbp_span text;
    return tbp_stream_peek(stream, CONFIG_MAX, &text, diag) &&
           tbp_option_values_read(
               options, &(tbp_bytes){.items = (unsigned char *)text.data, .count = text.size},
               diag);
}

bool tbp_find_other_options(const tbp_pool *logged, const char *description,
                            bool (*is_excused)(const char *name), tbp_other_options *found,
                            tbp_diag *diag)
{
    TBP_AUTO(tbp_option_values) given = {0};
    *found = (tbp_other_options){0};
    if (!description || !logged->strings.count)
        return true;
    if (!read_options(description, &given, diag))
        return false;

    for (char **option = logged->strings.items; option < TBP_END(&logged->strings); option++) {
        TBP_AUTOFREE char *name = tbp_format(diag, "%s", *option);
        char *value = name;
        if (!strsep(&value, " "))
            return false;

        const char *own = tbp_option_value(&given, name);
        if (own && value && !tbp_could_be_logged_as(own, value) &&
            !(is_excused && is_excused(name)) && !found->count++)
            snprintf(found->first, sizeof found->first, "%.48s is %.48s in the logs, not %.40s",
                     name, value, own);
    }
    return true;
}
