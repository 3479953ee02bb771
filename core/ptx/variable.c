/* SPDX-License-Identifier: BSD-2-Clause */
#include "core/ptx/ptx.h"

#include <string.h>

#define VARIABLE_SIZE_MAX (INT64_C(1) << 48)

/* Reads all that stands before the name. */
static bool read_qualifiers(tbp_ptx_text *rest, tbp_ptx_variable *variable)
{
    tbp_ptx_text first = tbp_ptx_peek(*rest);
    unsigned length = 1;
    *variable = (tbp_ptx_variable){0};
    while (tbp_ptx_starts(tbp_ptx_peek(*rest), ".")) {
        tbp_ptx_text word = tbp_ptx_next(rest);
        if (tbp_ptx_has_part(word, "align"))
            tbp_ptx_next(rest);
        if (tbp_ptx_is(word, ".attribute") && tbp_ptx_accept(rest, "(")) {
            variable->managed = tbp_ptx_is(tbp_ptx_until(rest, ""), ".managed");
            tbp_ptx_accept(rest, ")");
        }
        if (tbp_ptx_is_one_of(word, ".v2 .v4 .v8"))
            length = word.start[2] - '0';
        variable->external |= tbp_ptx_is(word, ".extern");
        if (!variable->space)
            variable->space = tbp_ptx_space_of(word);
        if (!variable->element_size)
            variable->element_size = length * tbp_ptx_width_of(word);
    }
    variable->qualifiers = (tbp_ptx_text){first.start, (size_t)(rest->start - first.start)};
    return variable->space != TBP_PTX_GENERIC;
}

static bool read_count(tbp_ptx_text text, uint64_t *count)
{
    int64_t value;
    if (!tbp_ptx_integer(text, &value) || value < 0 || value > VARIABLE_SIZE_MAX)
        return false;
    *count = (uint64_t)value;
    return true;
}

static bool read_dimensions(tbp_ptx_text *rest, tbp_ptx_variable *variable)
{
    variable->size = variable->element_size;
    while (tbp_ptx_accept(rest, "[")) {
        tbp_ptx_text text = tbp_ptx_until(rest, "");
        uint64_t length = 0;
        if ((text.size && !read_count(text, &length)) || !tbp_ptx_accept(rest, "]") ||
            (length && variable->size > VARIABLE_SIZE_MAX / length))
            return false;
        variable->size *= length;
        variable->is_array = true;
    }
    return true;
}

static bool read_declarator(tbp_ptx_text *rest, tbp_ptx_variable *variable)
{
    variable->name = tbp_ptx_next(rest);
    if (!tbp_ptx_is_name(variable->name))
        return false;
    if (tbp_ptx_accept(rest, "<") &&
        !(read_count(tbp_ptx_next(rest), &variable->series) && tbp_ptx_accept(rest, ">")))
        return false;
    if (!read_dimensions(rest, variable))
        return false;
    if (tbp_ptx_accept(rest, "="))
        variable->initializer = tbp_ptx_until(rest, ",;");
    return !tbp_ptx_peek(*rest).size || tbp_ptx_accept(rest, ",") || tbp_ptx_accept(rest, ";");
}

bool tbp_ptx_declare(const tbp_ptx_module *module, tbp_ptx_text text, tbp_ptx_variables *variables,
                     tbp_diag *diag)
{
    tbp_ptx_variable kind = {0};
    while (tbp_ptx_peek(text).size) {
        tbp_ptx_text place = text;
        /* In ".reg .u32 a, b;" the second name has the qualifiers of the first. */
        bool qualified = kind.space && tbp_ptx_is_name(tbp_ptx_peek(text));
        if (!qualified && !read_qualifiers(&text, &kind))
            return tbp_ptx_fail(module, place, "unknown syntax", diag);
        tbp_ptx_variable variable = kind;
        if (!read_declarator(&text, &variable))
            return tbp_ptx_fail(module, place, "unknown form of declaration", diag);
        if (!TBP_PUSH(variables, variable, diag))
            return false;
    }
    return true;
}

static bool declares(const tbp_ptx_variable *variable, tbp_ptx_text name)
{
    size_t stem = variable->name.size;
    if (!variable->series)
        return tbp_ptx_compare(variable->name, name) == 0;
    uint64_t number;
    return name.size > stem && memcmp(name.start, variable->name.start, stem) == 0 &&
           read_count((tbp_ptx_text){name.start + stem, name.size - stem}, &number) &&
           number < variable->series;
}

const tbp_ptx_variable *tbp_ptx_find_variable(const tbp_ptx_variables *variables, tbp_ptx_text name)
{
    for (size_t i = variables->count; i--;)
        if (declares(&variables->items[i], name))
            return &variables->items[i];
    return NULL;
}
