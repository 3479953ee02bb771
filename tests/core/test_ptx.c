#include "core/ptx/ptx.h"
#include "tests/support/support.h"

#define HEAD ".version 8.0\n.target sm_90a, debug\n.address_size 64\n"
#define assert_text(text, expected) \
    assert_string_equal(text_of("%.*s", TBP_PTX_SHOW(text)), expected)

static bool parse(const char *source, tbp_ptx_module *module)
{
    return tbp_ptx_parse(source, strlen(source), module, &diag);
}

static const tbp_ptx_function *function_in(const tbp_ptx_module *module, const char *name)
{
    const tbp_ptx_function *function = tbp_ptx_find_function(module, tbp_ptx_text_of(name));
    require(function);
    return function;
}

TEST(a_module_gives_its_functions_and_variables)
{
    tbp_ptx_module module;
    assert_ok(parse("/* { */ " HEAD ".file 1 \"a//b;{.cu\", 1, 2\r\n"
                    ".func (.param .b32 r) f(.param .b64 p); // }\n"
                    ".global .attribute(.managed) .align 8 .v2 .u32 a[2][3] = {{1, 2}, 3}, b;\n"
                    ".extern .shared .align 16 .b8 open[];\n"
                    ".visible .entry k() .maxntid 64, 1, 1 .pragma \"x\"; { { ret; } }\n"
                    ".func (.param .b32 r) f(.param .b64 p) { exit; }\n"
                    ".section .debug_str { $L: .b8 1, 2 }",
                    &module));
    assert_int_equal(module.arch, 90);
    assert_text(module.target, "sm_90a");
    assert_int_equal(module.functions.count, 2);
    assert_text(function_in(&module, "f")->body, "exit;");
    assert_text(function_in(&module, "f")->results, ".param .b32 r");
    assert_text(function_in(&module, "k")->body, "{ ret; }");
    const tbp_ptx_variable *variables = module.variables.items;
    assert_int_equal(module.variables.count, 3);
    assert_true(variables[0].managed && variables[0].size == 48 && variables[1].size == 8);
    assert_true(variables[2].external && variables[2].is_array && variables[2].size == 0);
    tbp_ptx_free(&module);
}

TEST(a_body_gives_its_statements)
{
    tbp_ptx_module module;
    tbp_ptx_body body;
    tbp_ptx_address address;
    assert_ok(parse(HEAD ".entry k() {\n.loc 1 2 3, function_name $L+4, inlined_at 1 2 3\n"
                         "top: @!%p1 st.shared::cta.v2.u32 [%r1+-8], {%r2, 0};\n"
                         "list: .branchtargets top, top;\n"
                         "call.uni (r),\nf,\n(a,\nb);\n}",
                    &module));
    assert_ok(tbp_ptx_parse_body(&module, function_in(&module, "k"), &body, &diag));
    assert_int_equal(body.count, 4);
    assert_int_equal(body.items[0].kind, TBP_PTX_LABEL);
    assert_int_equal(body.items[2].kind, TBP_PTX_DIRECTIVE);
    tbp_ptx_statement store = body.items[1];
    assert_true(store.guard_negated);
    assert_text(store.guard, "%p1");
    assert_int_equal(tbp_ptx_space_of(store.opcode), TBP_PTX_SHARED);
    assert_int_equal(tbp_ptx_width_of(store.opcode), 8);
    assert_true(tbp_ptx_parse_address(tbp_ptx_next_item(&store.operands), &address));
    assert_true(address.offset == -8);
    tbp_ptx_text values = tbp_ptx_next_item(&store.operands);
    assert_text(values, "{%r2, 0}");
    assert_text(tbp_ptx_parse_call(&body.items[3]).callee, "f");
    assert_text(tbp_ptx_parse_call(&body.items[3]).arguments, "a,\nb");
    free(body.items);
    tbp_ptx_free(&module);
}

TEST(opcodes_are_classed_by_their_modifiers_too)
{
    static const struct {
        const char *opcode;
        tbp_ptx_operation operation;
    } cases[] = {
        {"bar.sync", TBP_PTX_BARRIER},
        {"bar.warp.sync", TBP_PTX_COMPUTE},
        {"barrier.cluster.wait", TBP_PTX_COMPUTE},
        {"cp.async.cg.shared.global", TBP_PTX_ASYNC_COPY},
        {"cp.async.wait_all", TBP_PTX_COMPUTE},
        {"cp.async.bulk.tensor.2d.shared::cluster.global", TBP_PTX_OPAQUE_ACCESS},
        {"wmma.load.a.sync.aligned.row.m16n16k16.f16", TBP_PTX_OPAQUE_ACCESS},
        {"wmma.load.a.sync.aligned.row.m16n16k16.shared.f16", TBP_PTX_COMPUTE},
        {"redux.sync.add.u32", TBP_PTX_COMPUTE},
        {"red.add.u32", TBP_PTX_ACCESS},
        {"teleport.u32", TBP_PTX_UNKNOWN},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++)
        assert_int_equal(tbp_ptx_operation_of(tbp_ptx_text_of(cases[i].opcode)),
                         cases[i].operation);
}

TEST(errors_name_the_line)
{
    static const char *const cases[][2] = {
        {"", "line 1: expected .version at the end"},
        {HEAD "\n#include <a>", "line 5: unknown syntax at '#'"},
        {HEAD ".entry k() { ret;", "line 4: a function is cut short"},
        {HEAD ".global .u32 a", "expected a semicolon"},
        {HEAD ".global .u32 a[99999999999][99999999999];", "unknown form of declaration"},
        {HEAD HEAD, "line 4: unknown syntax at '.version'"},
    };
    tbp_ptx_module module;
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++)
        assert_fails(parse(cases[i][0], &module), cases[i][1]);
}

RUN_TESTS(CASE(a_module_gives_its_functions_and_variables), CASE(a_body_gives_its_statements),
          CASE(opcodes_are_classed_by_their_modifiers_too), CASE(errors_name_the_line))
