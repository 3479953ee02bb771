/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads PTX. A module is only skimmed; a function's body is parsed when it is asked for, so a large
 * module is cheap, and new syntax in one kernel does not cost the others. All text points into the
 * module.
 */
#ifndef TBP_PTX_PTX_H
#define TBP_PTX_PTX_H

#include "core/base/memory.h"
#include "core/ptx/opcode.h"

typedef struct {
    tbp_ptx_text name;
    tbp_ptx_text qualifiers;  /* ".global .align 4 .b8" */
    tbp_ptx_text initializer; /* after the "=" */
    tbp_ptx_space space;
    unsigned element_size; /* 0 for a predicate or a texture reference */
    uint64_t size;         /* in bytes; 0 for an array of open length */
    uint64_t series;       /* the 8 of "%r<8>"; otherwise 0 */
    bool is_array, external, managed;
} tbp_ptx_variable;

typedef TBP_VECTOR(tbp_ptx_variable) tbp_ptx_variables;

typedef struct {
    tbp_ptx_text name;
    tbp_ptx_text signature;           /* from its first word to the end of the parameters */
    tbp_ptx_text results, parameters; /* without the parentheses */
    tbp_ptx_text tuning;              /* directives before the body, such as ".maxntid 128" */
    tbp_ptx_text body;                /* without the braces */
    bool is_kernel, is_defined;
} tbp_ptx_function;

typedef struct {
    char *source;
    tbp_ptx_text version, target;           /* "9.0" and "sm_90a" */
    unsigned arch;                          /* 90 */
    unsigned address_bits;                  /* 32 or 64 */
    tbp_ptx_variables variables;            /* in their order */
    TBP_VECTOR(tbp_ptx_function) functions; /* each once, in no useful order */
} tbp_ptx_module;

/* Errors name a line; the caller adds the file. After one, there is nothing to free. */
bool tbp_ptx_parse(const char *source, size_t size, tbp_ptx_module *module, tbp_diag *diag);
void tbp_ptx_free(tbp_ptx_module *module);

const tbp_ptx_function *tbp_ptx_find_function(const tbp_ptx_module *module, tbp_ptx_text name);
/* The last that has this name, or whose series has. */
const tbp_ptx_variable *tbp_ptx_find_variable(const tbp_ptx_variables *variables,
                                              tbp_ptx_text name);

typedef enum {
    TBP_PTX_INSTRUCTION,
    TBP_PTX_LABEL,
    TBP_PTX_DECLARATION,
    TBP_PTX_DIRECTIVE, /* a pragma, a call prototype or a list of targets */
    TBP_PTX_OPEN_SCOPE,
    TBP_PTX_CLOSE_SCOPE,
} tbp_ptx_statement_kind;

typedef struct {
    tbp_ptx_statement_kind kind;
    tbp_ptx_text text; /* all of it, with its semicolon or colon */
    /* For an instruction: */
    tbp_ptx_text guard; /* the predicate's name; empty if there is none */
    bool guard_negated;
    tbp_ptx_text opcode, operands;
    tbp_ptx_operation operation;
} tbp_ptx_statement;

typedef TBP_VECTOR(tbp_ptx_statement) tbp_ptx_body;

/* Leaves out line information. An unknown instruction is an error. Free the items either way. */
bool tbp_ptx_parse_body(const tbp_ptx_module *module, const tbp_ptx_function *function,
                        tbp_ptx_body *body, tbp_diag *diag);

/* Appends what a declaration, or a list of parameters, declares. */
bool tbp_ptx_declare(const tbp_ptx_module *module, tbp_ptx_text text, tbp_ptx_variables *variables,
                     tbp_diag *diag);

typedef struct {
    tbp_ptx_text base; /* a register or a variable; empty for a plain number */
    int64_t offset;
} tbp_ptx_address;

/* Reads "[%rd1+8]", or the same without brackets. */
bool tbp_ptx_parse_address(tbp_ptx_text operand, tbp_ptx_address *address);

typedef struct {
    tbp_ptx_text results, callee, arguments; /* the lists are without their parentheses */
} tbp_ptx_call;

tbp_ptx_call tbp_ptx_parse_call(const tbp_ptx_statement *statement);

/* Sets the error "PTX line 7: CAUSE at 'TOKEN'" for the first token of `place`. */
void tbp_ptx_error(const tbp_ptx_module *module, tbp_ptx_text place, const char *cause,
                   tbp_diag *diag);
#define tbp_ptx_fail(module, place, cause, diag) (tbp_ptx_error(module, place, cause, diag), false)

#endif
