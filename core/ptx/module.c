/* SPDX-License-Identifier: BSD-2-Clause */
#include "core/ptx/ptx.h"

#include <string.h>

enum { SHOWN_MAX = 40 };

void tbp_ptx_error(const tbp_ptx_module *module, tbp_ptx_text place, const char *cause,
                   tbp_diag *diag)
{
    tbp_ptx_text token = tbp_ptx_peek(place);
    size_t line = 1;
    for (const char *at = module->source; at < token.start; at++)
        line += *at == '\n';
    token.size = TBP_MIN(token.size, (size_t)SHOWN_MAX);
    if (token.size)
        tbp_set_error(diag, "PTX line %zu: %s at '%.*s'", line, cause, TBP_PTX_SHOW(token));
    else
        tbp_set_error(diag, "PTX line %zu: %s at the end", line, cause);
}

static bool read_header(tbp_ptx_module *module, tbp_ptx_text *rest, tbp_diag *diag)
{
    if (!tbp_ptx_accept(rest, ".version"))
        return tbp_ptx_fail(module, *rest, "expected .version", diag);
    module->version = tbp_ptx_next(rest);
    if (!tbp_ptx_accept(rest, ".target") || !tbp_ptx_starts(tbp_ptx_peek(*rest), "sm_"))
        return tbp_ptx_fail(module, *rest, "expected .target sm_NN", diag);
    module->target = tbp_ptx_next(rest);
    module->arch = (unsigned)strtoul(module->target.start + strlen("sm_"), NULL, 10);
    while (tbp_ptx_accept(rest, ","))
        tbp_ptx_next(rest);
    module->address_bits = 32;
    if (tbp_ptx_accept(rest, ".address_size") && tbp_ptx_is(tbp_ptx_next(rest), "64"))
        module->address_bits = 64;
    return true;
}

/* An absent pair of brackets holds nothing; an unclosed one is an error. */
static bool read_brackets(tbp_ptx_text *rest, const char *open, const char *close,
                          tbp_ptx_text *inside)
{
    *inside = (tbp_ptx_text){rest->start, 0};
    if (!tbp_ptx_accept(rest, open))
        return true;
    *inside = tbp_ptx_until(rest, "");
    return tbp_ptx_accept(rest, close);
}

static tbp_ptx_text taken_since(tbp_ptx_text before, tbp_ptx_text now)
{
    return (tbp_ptx_text){before.start, (size_t)(now.start - before.start)};
}

static tbp_ptx_text read_tuning(tbp_ptx_text *rest)
{
    tbp_ptx_text before = *rest;
    while (!tbp_ptx_is_one_of(tbp_ptx_peek(*rest), "{ ;") && rest->size) {
        if (tbp_ptx_is(tbp_ptx_next(rest), ".pragma")) {
            tbp_ptx_until(rest, ";");
            tbp_ptx_next(rest);
        }
    }
    return taken_since(before, *rest);
}

/* `rest` is at the ".entry" or ".func", and `start` at any linkage before it. */
static bool read_function(tbp_ptx_module *module, tbp_ptx_text start, tbp_ptx_text *rest,
                          tbp_diag *diag)
{
    tbp_ptx_function function = {.is_kernel = tbp_ptx_is(tbp_ptx_next(rest), ".entry")};
    tbp_ptx_text attributes;
    bool whole = !tbp_ptx_accept(rest, ".attribute") || read_brackets(rest, "(", ")", &attributes);
    whole = whole && read_brackets(rest, "(", ")", &function.results);
    function.name = tbp_ptx_next(rest);
    whole = whole && tbp_ptx_is_name(function.name) &&
            read_brackets(rest, "(", ")", &function.parameters);
    function.signature = taken_since(start, *rest);
    function.tuning = read_tuning(rest);
    function.is_defined = !tbp_ptx_accept(rest, ";");
    if (function.is_defined)
        whole = whole && rest->size && read_brackets(rest, "{", "}", &function.body);
    if (!whole)
        return tbp_ptx_fail(module, function.name, "a function is cut short or malformed", diag);
    return TBP_PUSH(&module->functions, function, diag);
}

static bool read_item(tbp_ptx_module *module, tbp_ptx_text *rest, tbp_diag *diag)
{
    tbp_ptx_text start = {tbp_ptx_peek(*rest).start, 0}, ignored;
    if (tbp_ptx_accept(rest, ".file")) {
        size_t size = strcspn(rest->start, "\n");
        *rest = (tbp_ptx_text){rest->start + size, rest->size - size};
        return true;
    }
    if (tbp_ptx_accept(rest, ".section")) {
        tbp_ptx_next(rest);
        return read_brackets(rest, "{", "}", &ignored) ||
               tbp_ptx_fail(module, *rest, "a section is cut short", diag);
    }
    while (tbp_ptx_is_one_of(tbp_ptx_peek(*rest), ".visible .extern .weak .common"))
        tbp_ptx_next(rest);
    tbp_ptx_text first = tbp_ptx_peek(*rest);
    if (tbp_ptx_is_one_of(first, ".entry .func"))
        return read_function(module, start, rest, diag);
    bool is_variable = tbp_ptx_starts(first, ".") && tbp_ptx_space_of(first);
    if (!is_variable && !tbp_ptx_is_one_of(first, ".pragma .alias"))
        return tbp_ptx_fail(module, first, "unknown syntax", diag);
    tbp_ptx_until(rest, ";");
    if (!tbp_ptx_accept(rest, ";"))
        return tbp_ptx_fail(module, *rest, "expected a semicolon", diag);
    return !is_variable ||
           tbp_ptx_declare(module, taken_since(start, *rest), &module->variables, diag);
}

static int by_name(const void *a, const void *b)
{
    const tbp_ptx_function *x = a, *y = b;
    return tbp_ptx_compare(x->name, y->name);
}

/* Sorts for look-up, and lets each definition replace its prototypes. */
static void index_functions(tbp_ptx_module *module)
{
    tbp_ptx_function *functions = module->functions.items;
    size_t kept = 0;
    tbp_sort(functions, module->functions.count, sizeof *functions, by_name);
    for (size_t i = 0; i < module->functions.count; i++) {
        if (!kept || by_name(&functions[kept - 1], &functions[i]) != 0)
            functions[kept++] = functions[i];
        else if (functions[i].is_defined)
            functions[kept - 1] = functions[i];
    }
    module->functions.count = kept;
}

bool tbp_ptx_parse(const char *source, size_t size, tbp_ptx_module *module, tbp_diag *diag)
{
    *module = (tbp_ptx_module){.source = tbp_alloc(size + 1, 1, diag)};
    if (!module->source)
        return false;
    memcpy(module->source, source, size);
    tbp_ptx_blank_comments(module->source);
    tbp_ptx_text rest = tbp_ptx_text_of(module->source);
    bool ok = read_header(module, &rest, diag);
    while (ok && tbp_ptx_peek(rest).size)
        ok = read_item(module, &rest, diag);
    if (ok)
        index_functions(module);
    else
        tbp_ptx_free(module);
    return ok;
}

void tbp_ptx_free(tbp_ptx_module *module)
{
    free(module->source);
    free(module->variables.items);
    free(module->functions.items);
    *module = (tbp_ptx_module){0};
}

const tbp_ptx_function *tbp_ptx_find_function(const tbp_ptx_module *module, tbp_ptx_text name)
{
    tbp_ptx_function key = {.name = name};
    if (!module->functions.count)
        return NULL;
    return bsearch(&key, module->functions.items, module->functions.count, sizeof key, by_name);
}
