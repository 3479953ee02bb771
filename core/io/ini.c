#include "core/io/ini.h"

#include "core/base/text.h"

#include <ini.h>
#include <string.h>

enum { TITLE_MAX = 256 }; /* more than inih passes on */

typedef struct {
    tbp_stream *stream;
    tbp_ini_mode mode;
    tbp_ini_handler *handle;
    void *context;
    tbp_diag *diag;
    char *value;       /* of the current line; inih never sees it, as its lines are short */
    bool awaits_entry; /* inih reports only its first bad line, so we watch for them ourselves */
    bool failed;
} reader;

static void reject(reader *in, const char *cause)
{
    tbp_stream_error(in->stream, in->diag, "%s", cause);
    if (in->mode == TBP_INI_LENIENT)
        tbp_warn(in->diag, "%s", in->diag->error);
    else
        in->failed = true;
}

/* Trims each line, since inih would take an indented one for a continuation. */
static char *next_line(char *buffer, int capacity, void *context)
{
    reader *in = context;
    if (in->awaits_entry)
        reject(in, "expected `key = value` or `[section]`");
    tbp_span line;
    tbp_read read = in->failed ? TBP_READ_FAILED : tbp_stream_line(in->stream, &line, in->diag);
    in->failed = read == TBP_READ_FAILED;
    if (read != TBP_READ_OK)
        return NULL;

    char *text = tbp_trim(line.data);
    size_t size = *text == '#' || *text == ';' ? 0 : strlen(text);
    in->value = text + size;
    if (size && *text != '[' && strpbrk(text, "=:")) {
        size = strcspn(text, "=:") + 1;
        in->value = text + size;
    }
    if (size + 2 >= (size_t)capacity) {
        reject(in, "the key or title is too long; shorten it");
        size = 0;
    }
    in->awaits_entry = size && !(*text == '[' && strchr(text, ']'));
    buffer[size] = '\0';
    return memcpy(buffer, text, size);
}

/* Where the closing quote is, if the value opens with one, straight or curly; otherwise NULL. */
static char *find_closing(char *value, size_t *size)
{
    static const char *const quotes[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};
    for (size_t i = 0; i < TBP_COUNT_OF(quotes); i++) {
        *size = strlen(quotes[i][0]);
        if (tbp_starts_with(value, quotes[i][0]))
            return strstr(value + *size, quotes[i][1]);
    }
    return NULL;
}

/* Without its comment, and without quotes that hold all of it. */
static char *bare_value(char *text)
{
    size_t size;
    char *value = text;
    while (tbp_blank_size(value))
        value += tbp_blank_size(value);

    char *closing = find_closing(value, &size);
    for (char *at = closing ? closing : text; *at; at++)
        if (tbp_blank_size(at) && strspn(at + tbp_blank_size(at), "#;"))
            at[tbp_blank_size(at)] = '\0';
    value = tbp_trim(value);
    if (!closing || closing[size])
        return value;
    *closing = '\0';
    return value + size;
}

static int on_entry(void *context, const char *section, const char *key, const char *nothing)
{
    reader *in = context;
    (void)nothing;
    in->awaits_entry = false;

    char title[TITLE_MAX], name[TITLE_MAX];
    snprintf(title, sizeof title, "%s", section);
    snprintf(name, sizeof name, "%s", key);
    if (!in->handle(in->context, tbp_trim(title), tbp_trim(name), bare_value(in->value), in->diag))
        reject(in, in->diag->error);
    return true;
}

bool tbp_ini_read(tbp_stream *stream, tbp_ini_mode mode, tbp_ini_handler *handle, void *context,
                  tbp_diag *diag)
{
    reader in = {stream, mode, handle, context, diag, NULL, false, false};
    if (!tbp_stream_as_text(stream, diag))
        return false;
    ini_parse_stream(next_line, &in, on_entry, &in);
    return !in.failed;
}

bool tbp_ini_switch(const char *value, bool *on, tbp_diag *diag)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < TBP_COUNT_OF(words); i++) {
        if (tbp_same_key(value, words[i])) {
            *on = i % 2;
            return true;
        }
    }
    return tbp_fail(diag, "expected yes or no");
}
