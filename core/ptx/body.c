/* SPDX-License-Identifier: BSD-2-Clause */
#include "core/ptx/ptx.h"

/* ".loc 1 7 3", perhaps with ", function_name L+4, inlined_at 1 9 2". It has no semicolon. */
static void skip_location(tbp_ptx_text *rest)
{
    int64_t number;
    for (;;) {
        tbp_ptx_text next = tbp_ptx_peek(*rest);
        if (!tbp_ptx_integer(next, &number) &&
            !tbp_ptx_is_one_of(next, ", + inlined_at function_name"))
            return;
        if (tbp_ptx_is(tbp_ptx_next(rest), "function_name"))
            tbp_ptx_next(rest);
    }
}

static const char *read_to_semicolon(tbp_ptx_text *rest, tbp_ptx_text *taken)
{
    *taken = tbp_ptx_until(rest, ";");
    return tbp_ptx_accept(rest, ";") ? NULL : "a statement has no end";
}

static const char *read_instruction(tbp_ptx_text *rest, tbp_ptx_statement *statement)
{
    statement->kind = TBP_PTX_INSTRUCTION;
    if (tbp_ptx_accept(rest, "@")) {
        statement->guard_negated = tbp_ptx_accept(rest, "!");
        statement->guard = tbp_ptx_next(rest);
        if (!tbp_ptx_is_name(statement->guard))
            return "unknown form of guard";
    }
    statement->opcode = tbp_ptx_next(rest);
    statement->operation = tbp_ptx_operation_of(statement->opcode);
    if (!tbp_ptx_is_name(statement->opcode) || statement->operation == TBP_PTX_UNKNOWN)
        return "unknown instruction";
    return read_to_semicolon(rest, &statement->operands);
}

/* Returns what is wrong, or NULL. */
static const char *read_statement(tbp_ptx_text *rest, tbp_ptx_statement *statement)
{
    tbp_ptx_text after = *rest, first = tbp_ptx_next(&after), ignored;
    if (tbp_ptx_is_one_of(first, "{ }")) {
        statement->kind = *first.start == '{' ? TBP_PTX_OPEN_SCOPE : TBP_PTX_CLOSE_SCOPE;
        *rest = after;
        return NULL;
    }
    if (tbp_ptx_is_name(first) && tbp_ptx_accept(&after, ":")) {
        bool names_list =
            tbp_ptx_is_one_of(tbp_ptx_peek(after), ".callprototype .calltargets .branchtargets");
        statement->kind = names_list ? TBP_PTX_DIRECTIVE : TBP_PTX_LABEL;
        *rest = after;
        return names_list ? read_to_semicolon(rest, &ignored) : NULL;
    }
    if (!tbp_ptx_starts(first, "."))
        return read_instruction(rest, statement);
    statement->kind = tbp_ptx_space_of(first) ? TBP_PTX_DECLARATION : TBP_PTX_DIRECTIVE;
    if (statement->kind == TBP_PTX_DIRECTIVE && !tbp_ptx_is(first, ".pragma"))
        return "unknown directive";
    return read_to_semicolon(rest, &ignored);
}

bool tbp_ptx_parse_body(const tbp_ptx_module *module, const tbp_ptx_function *function,
                        tbp_ptx_body *body, tbp_diag *diag)
{
    tbp_ptx_text rest = function->body, first;
    size_t depth = 0;
    *body = (tbp_ptx_body){0};
    while ((first = tbp_ptx_peek(rest)).size) {
        if (tbp_ptx_accept(&rest, ";"))
            continue;
        if (tbp_ptx_accept(&rest, ".loc")) {
            skip_location(&rest);
            continue;
        }
        tbp_ptx_statement statement = {0};
        const char *problem = read_statement(&rest, &statement);
        depth += statement.kind == TBP_PTX_OPEN_SCOPE;
        if (statement.kind == TBP_PTX_CLOSE_SCOPE && depth-- == 0)
            problem = "a brace closes nothing";
        if (problem)
            return tbp_ptx_fail(module, statement.opcode.size ? statement.opcode : first, problem,
                                diag);
        statement.text = (tbp_ptx_text){first.start, (size_t)(rest.start - first.start)};
        if (!TBP_PUSH(body, statement, diag))
            return false;
    }
    return true;
}

bool tbp_ptx_parse_address(tbp_ptx_text operand, tbp_ptx_address *address)
{
    tbp_ptx_text rest = tbp_ptx_inside(operand);
    *address = (tbp_ptx_address){0};
    if (tbp_ptx_is_name(tbp_ptx_peek(rest)))
        address->base = tbp_ptx_next(&rest);
    return tbp_ptx_peek(rest).size ? tbp_ptx_integer(rest, &address->offset)
                                   : address->base.size > 0;
}

tbp_ptx_call tbp_ptx_parse_call(const tbp_ptx_statement *statement)
{
    tbp_ptx_text rest = statement->operands;
    tbp_ptx_call call = {0};
    if (tbp_ptx_starts(rest, "("))
        call.results = tbp_ptx_inside(tbp_ptx_next_item(&rest));
    call.callee = tbp_ptx_next_item(&rest);
    if (tbp_ptx_is(tbp_ptx_peek(rest), "("))
        call.arguments = tbp_ptx_inside(tbp_ptx_next_item(&rest));
    return call;
}
