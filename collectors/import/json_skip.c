#include "collectors/import/json_skip.h"

#include <ctype.h>

enum { DEPTH_MAX = 32 };

static const char *skip_escape(const char *at)
{
    if (at[1] != 'u')
        return at[1] && strchr("\"\\/bfnrt", at[1]) ? at + 2 : NULL;
    for (int digit = 2; digit < 6; digit++)
        if (!isxdigit((unsigned char)at[digit]))
            return NULL;
    return at + 6;
}

/* From its opening quote. */
static inline const char *skip_string(const char *at)
{
    for (at++; at && *(at = tbp_json_string_stop(at)) != '"';)
        at = *at == '\\' ? skip_escape(at) : NULL;
    return at ? at + 1 : NULL;
}

static inline const char *skip_scalar(const char *at)
{
    if (*at == '"')
        return skip_string(at);
    if (*at <= '9')
        return tbp_json_skip_number(at);
    if (memcmp(at, "true", 4) == 0 || memcmp(at, "null", 4) == 0)
        return at + 4;
    return memcmp(at, "false", 5) == 0 ? at + 5 : NULL;
}

static const char *skip_container(const char *at, int depth)
{
    char closer = *at == '{' ? '}' : ']';
    if (depth > DEPTH_MAX)
        return NULL;
    if (*(at = tbp_json_skip_spaces(at + 1)) == closer)
        return at + 1;
    for (;; at = tbp_json_skip_spaces(at + 1)) {
        if (closer == '}' &&
            (*at != '"' || !(at = skip_string(at)) || !(at = tbp_json_skip_colon(at))))
            return NULL;
        at = *at == '{' || *at == '[' ? skip_container(at, depth + 1) : skip_scalar(at);
        if (!at || *(at = tbp_json_skip_spaces(at)) != ',')
            return at && *at == closer ? at + 1 : NULL;
    }
}

const char *tbp_json_skip_value(const char *at)
{
    return *at == '{' || *at == '[' ? skip_container(at, 1) : skip_scalar(at);
}
