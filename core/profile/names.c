#include "core/profile/names.h"

#include "config.h"
#include "core/base/memory.h"
#include "core/base/text.h"

#include <ctype.h>
#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* The demangler's stack grows with the name, and its own limit refuses real PyTorch names. */
enum { MANGLED_MAX = 8192, TEMPLATE_SHOWN = 60, DEMANGLED_MAX = 1 << 16, GROWTH_MAX = 100 };

static const char ANONYMOUS[] = "(anonymous namespace)::", UNNAMED[] = "<unnamed>::";

/* Substitutions let a short name stand for any amount of text. */
typedef struct {
    char *text;
    size_t size, room;
    jmp_buf too_long;
} demangling;

/* This form of the demangler takes no memory but its stack, so it may be jumped out of. */
static void take_piece(const char *piece, size_t size, void *context)
{
    demangling *out = context;
    if (size > out->room - out->size)
        longjmp(out->too_long, 1);
    memcpy(out->text + out->size, piece, size);
    out->size += size;
}

typedef enum { DEMANGLED, MALFORMED, TOO_LONG } outcome;

static outcome demangle_into(demangling *out, const char *name)
{
    out->size = 0;
    if (setjmp(out->too_long))
        return TOO_LONG;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
                                      take_piece, out)
               ? DEMANGLED
               : MALFORMED;
}

/* The demangler searches a pack expansion without printing, so each becomes something that it
 * prints. */
static bool has_vast_pack(demangling *out, const char *name)
{
    static const char *const swaps[][2] = {{"Dp", "VK"}, {"sp", "ps"}, {"sZ", "ng"}};
    char trial[MANGLED_MAX + 1];
    snprintf(trial, sizeof trial, "%s", name);
    for (size_t i = 0; i < TBP_COUNT_OF(swaps); i++)
        for (char *at = trial; (at = strstr(at, swaps[i][0]));)
            at = mempcpy(at, swaps[i][1], 2);
    return strcmp(trial, name) != 0 && demangle_into(out, trial) == TOO_LONG;
}

char *tbp_demangle(const char *name, tbp_diag *diag)
{
    if (!tbp_starts_with(name, "_Z") || strlen(name) > MANGLED_MAX)
        return tbp_format(diag, "%s", name);

    demangling out = {.room = TBP_MIN(GROWTH_MAX * strlen(name), (size_t)DEMANGLED_MAX)};
    TBP_AUTOFREE char *text = out.text = tbp_alloc(out.room + 1, 1, diag);
    if (!text)
        return NULL;
    if (has_vast_pack(&out, name) || demangle_into(&out, name) != DEMANGLED)
        return tbp_format(diag, "%s", name);
    return tbp_format(diag, "%.*s", (int)out.size, text);
}

/* In parentheses, as in enable_if<(8 > 0)>, the angle brackets are operators. */
typedef struct {
    int angles, parentheses;
} nesting;

static bool is_outermost(nesting depth)
{
    return !depth.angles && !depth.parentheses;
}

static void nest(nesting *depth, char character)
{
    depth->parentheses += (character == '(') - (character == ')' && depth->parentheses);
    if (!depth->parentheses)
        depth->angles += (character == '<') - (character == '>' && depth->angles);
}

/* A kernel returns void, but a template may spell that as a condition on its arguments. */
static const char *after_return_type(const char *name)
{
    bool is_type = tbp_starts_with(name, "void ") || tbp_starts_with(name, "decltype");
    nesting depth = {0};
    for (const char *at = name; *at; nest(&depth, *at++)) {
        if (!is_outermost(depth))
            continue;
        if (*at == '(' && !tbp_starts_with(name, "decltype"))
            break;

        is_type |= *at == '<';
        bool precedes_name = isalpha((unsigned char)at[1]) || at[1] == '_' ||
                             tbp_starts_with(at + 1, ANONYMOUS) || tbp_starts_with(at + 1, UNNAMED);
        if (*at == ' ' && is_type && precedes_name)
            return at + 1;
    }
    return name;
}

/* Drops the return type, every `namespace::` and the parameters. In place. */
static void strip(char *name)
{
    char *out = name, *word = name;
    nesting depth = {0};
    for (const char *in = after_return_type(name); *in;) {
        if (tbp_starts_with(in, ANONYMOUS)) {
            in += strlen(ANONYMOUS);
        } else if (tbp_starts_with(in, UNNAMED)) {
            in += strlen(UNNAMED);
        } else if (tbp_starts_with(in, "::")) {
            out = word;
            in += 2;
        } else if (*in == '(' && is_outermost(depth)) {
            break;
        } else {
            nest(&depth, *in);
            *out++ = *in;
            if (strchr("<>(){}, *&", *in++))
                word = out;
        }
    }
    *out = '\0';
}

/* Clang's newer manglings of template arguments defeat the demangler, but not the name before them.
 */
static char *demangle_without_arguments(const char *name, tbp_diag *diag)
{
    char *end = (char *)name + strlen("_ZN");
    while (isdigit((unsigned char)*end)) {
        size_t length = strtoul(end, &end, 10);
        end += strnlen(end, length);
    }

    TBP_AUTOFREE char *bare = tbp_format(diag, "%.*sEv", (int)(end - name), name);
    TBP_AUTOFREE char *plain = bare ? tbp_demangle(bare, diag) : NULL;
    if (!plain || *end != 'I' || strcmp(plain, bare) == 0)
        return tbp_format(diag, "%s", name);
    return tbp_format(diag, "%.*s<...>", (int)(strlen(plain) - strlen("()")), plain);
}

char *tbp_short_name(const char *name, tbp_diag *diag)
{
    TBP_AUTOFREE char *full = tbp_demangle(name, diag);
    if (full && tbp_starts_with(full, "_ZN")) {
        free(full);
        full = demangle_without_arguments(name, diag);
    }
    if (!full)
        return NULL;

    strip(full);
    const char *kept = *tbp_trim(full) ? tbp_trim(full) : name;
    const char *arguments = strchr(kept, '<');
    bool cut = arguments && strlen(arguments) > TEMPLATE_SHOWN;
    int length = (int)(cut ? (size_t)(arguments - kept) + TEMPLATE_SHOWN : strlen(kept));
    return tbp_format(diag, "%.*s%s", length, kept, cut ? "...>" : "");
}

char *tbp_base_name(const char *name, tbp_diag *diag)
{
    char *base = tbp_short_name(name, diag);
    if (base && *base != '<')
        base[strcspn(base, "<")] = '\0';
    return base;
}

bool tbp_same_kernel(const char *a, const char *b)
{
    if (strcmp(a, b) == 0)
        return true;
    if (tbp_starts_with(a, "_Z") && tbp_starts_with(b, "_Z"))
        return false;

    tbp_diag ignored = {0};
    TBP_AUTOFREE char *first = tbp_base_name(a, &ignored), *second = tbp_base_name(b, &ignored);
    return first && second && strcmp(first, second) == 0;
}
