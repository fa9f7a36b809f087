// The parser, the printer, the checker and the visitors of the IR.
#include <gtest/gtest.h>

#include "shaders/ir/checker.h"
#include "shaders/ir/memory_layout.h"
#include "shaders/ir/parser.h"
#include "shaders/ir/printer.h"
#include "shaders/ir/visit.h"
#include "shaders/program/program.h"

namespace rayfuzz::shaders {
namespace {

Module make_checked_module(std::string_view text) {
    Module module;
    add_declarations(module, text);
    check_module(module);
    return module;
}

std::string get_ir_error(std::string_view text) {
    try {
        make_checked_module(text);
    } catch (const IrError& error) {
        return error.what();
    }
    return "no error";
}

std::string reprint_expression(std::string_view text) {
    return Printer().format_expression(parse_expression(text));
}

TEST(IrText, KeepsTheGroupingOfOperators) {
    EXPECT_EQ(reprint_expression("a - (b - c) - d"), "a - (b - c) - d");
    EXPECT_EQ(reprint_expression("((a + b)) * c + (d * e)"), "(a + b) * c + d * e");
    EXPECT_EQ(reprint_expression("a | b << 8u & c"), "a | ((b << 8u) & c)");
    EXPECT_EQ(reprint_expression("(a ? b : c) ? d : e ? f : g"), "(a ? b : c) ? d : e ? f : g");
    EXPECT_EQ(reprint_expression("- -(a + b).x[i]"), "-(-(a + b).x[i])");
}

TEST(IrText, ReadsLiteralsOfEveryType) {
    EXPECT_EQ(parse_expression("0xFFFFFFFFFFul"), make_literal(BaseType::uint64, 0xFFFFFFFFFF));
    EXPECT_EQ(parse_expression("7us"), make_literal(BaseType::uint16, 7));
    EXPECT_EQ(parse_expression("0x1e"), make_literal(BaseType::int32, 30));
    EXPECT_EQ(parse_expression("2.5e-1"), make_float(0.25F));
    EXPECT_EQ(parse_expression("1.0lf"), make_literal(BaseType::float64, 0x3FF0000000000000));
    EXPECT_EQ(Printer().format_expression(make_literal(BaseType::int16, 0xFFFF)), "-1s");
    EXPECT_THROW(parse_expression("65536us"), IrError);
    EXPECT_THROW(parse_expression("1.0u"), IrError);
}

TEST(IrText, CombinesArrayLengthsOfTheTypeAndTheName) {
    EXPECT_EQ(format_type(parse_block("float4x3[3] a[2];")[0].variable.type), "float4x3[2][3]");
    EXPECT_EQ(format_type(parse_type("RayQuery<4>[2]").get_element_type()), "RayQuery<4>");
    EXPECT_EQ(format_type(parse_type("float4x3").get_element_type()), "float3");
}

TEST(IrText, ExpandsPlaceholdersAndConditions) {
    const Block block =
        parse_block("#if !is_deep\n$name = 0u;\n#else\n${name}_2 = $sum * ${count}u;\n#endif\n",
                    {{"is_deep", true}, {"name", "x"}, {"sum", parse_expression("a + b")}, {"count", 3}});
    EXPECT_EQ(Printer().format_block(block), "x_2 = (a + b) * 3u;\n");
    EXPECT_THROW(parse_block("$unknown = 0u;"), IrError);
}

TEST(IrText, ReadsBackWhatItPrints) {
    std::vector<Module> modules{make_checked_module(R"(
        uint select_case(uint x) {
            @choice switch (x) { case 1u: case 2u: x += 2u; case 3u: break; default: { uint y = x; return y; } }
            do { if (x > 9u) continue; else if (x == 0u) break; --x; } while (x != 3u);
            while (x < 2u) { { x <<= 1u; } }
            return x;
        })")};
    for (const Api api : {Api::pipeline, Api::query}) {
        modules.push_back(
            make_base_program({{.deep = true}, true, true}, {.api = api, .features = ShaderFeatures::all()}).module);
    }
    for (const Module& module : modules) EXPECT_TRUE(make_checked_module(format_module(module)) == module);
}

TEST(IrChecker, NamesTheRuleThatAModuleBreaks) {
    const auto expect_error = [](std::string_view text, std::string_view message) {
        const std::string error = get_ir_error(text);
        EXPECT_TRUE(error.ends_with(message)) << error;
    };
    expect_error("void f() {\n  uint x = 1u\n  return;\n}", "expected `;` at `return` in: return;");
    expect_error("void f() { uint x = 1; }", "in the function `f`: `1` has the type int instead of uint");
    expect_error("void f() { { uint x; } x = 1u; }", "`x` is not declared");
    expect_error("void f() { for (uint i = 0u; i < 2u; ++i) { uint i; } }", "`i` is already declared");
    expect_error("invocation uint x; void f(uint x) {}", "`x` is already declared");
    expect_error("void f(uint x) { { uint x = x; } }", "the initializer of `x` uses `x`");
    expect_error("int f(int x) { return x % 2; }", "`x % 2` has operands of the types int and int");
    expect_error("void f(float2x2 m) { m *= m; }", "`*=` does not apply to float2x2 and float2x2");
    expect_error("float f(float2 v) { return v.z; }", "`v.z` is not a member of float2");
    expect_error("uint f(uint a[2]) { return a[2]; }", "`a[2]` is out of range");
    expect_error("constant uint N = 1u; void f() { ++N; }", "`N` is not writable");
    expect_error("struct S { uint a; }; void f(S s) { s = S(1u); }", "`S(1u)` is not an initializer");
    expect_error("void f() { RayQuery a; RayQuery b = a; }", "`a` is opaque and cannot be copied");
    expect_error("void f(uint x) { switch (x) { case 1u: continue; } }", "`continue` is outside a loop");
    expect_error("void f(uint x) { call_shader(0u, x); }", "`x` is not a valid CallableData argument of `call_shader`");
    expect_error("void f() { f(); } entry(miss) void g() { f(); }", "the function `f` is recursive");
    expect_error("void f() { ignore_hit(); } entry(miss) void g() { f(); }", "a miss shader cannot call `ignore_hit`");
    expect_error("shared uint s; entry(miss) void g() { s = 0u; }", "a miss shader cannot use `s`");
    expect_error("bool f() { end_search(); return true; } entry(any_hit) void g() { f(); }",
                 "`f` can end the invocation, so it must return void");
}

TEST(IrVisitors, FindTheVariablesInScopeAndEditSites) {
    Module module = make_checked_module(R"(
        void f(uint a) { { uint hidden; } for (uint i = 0u; i < a; ++i) { float b; memory_barrier(); uint later; } }
        entry(miss) void g() { f(1u); })");
    const std::vector<Site> sites = find_call_sites(module, "memory_barrier");
    ASSERT_EQ(sites.size(), 1);
    std::string names;
    for (const Variable& variable : sites[0].variables) names += variable.name;
    EXPECT_EQ(names, "aib");
    EXPECT_EQ(sites[0].enclosures, std::vector{StatementKind::loop});
    sites[0].insert_after(parse_block("b = 1.0;"));
    sites[0].replace(parse_block("++a; --a;"));
    EXPECT_EQ(Printer().format_block(*sites[0].block), "float b;\n++a;\n--a;\nb = 1.0;\nuint later;\n");
    EXPECT_EQ(make_unique_name(module, "later"), "later_2");
    EXPECT_EQ(get_calling_stages(module, "f"), ShaderStages{ShaderStage::miss});
}

TEST(IrVisitors, TellWhetherAJumpLeavesABlock) {
    EXPECT_FALSE(has_escaping_jump(parse_block("while (a) { if (b) break; continue; }")));
    EXPECT_FALSE(has_escaping_jump(parse_block("switch (a) { default: break; }")));
    EXPECT_TRUE(has_escaping_jump(parse_block("switch (a) { default: continue; }")));
    EXPECT_TRUE(has_escaping_jump(parse_block("while (a) return;")));
}

TEST(MemoryLayouts, FollowTheRulesOfEachApi) {
    const Module module = make_checked_module("struct S { uint16_t a; float3 b; uint2 c; uint d[2]; double e; };");
    const auto get_offsets_and_size = [&](LayoutRules rules) {
        const MemoryLayout layout = get_memory_layout(module, make_struct_type("S"), rules);
        std::vector<std::uint32_t> values;
        values.reserve(layout.scalars.size() + 1);
        for (const ScalarSlot& scalar : layout.scalars) values.push_back(scalar.offset);
        values.push_back(layout.size);
        return values;
    };
    using Values = std::vector<std::uint32_t>;
    EXPECT_EQ(get_offsets_and_size(LayoutRules::scalar), (Values{0, 4, 8, 12, 16, 20, 24, 28, 32, 40}));
    EXPECT_EQ(get_offsets_and_size(LayoutRules::std430), (Values{0, 16, 20, 24, 32, 36, 40, 44, 48, 64}));
    EXPECT_EQ(get_offsets_and_size(LayoutRules::constant_buffer), (Values{0, 4, 8, 12, 16, 20, 32, 48, 56, 64}));
}

TEST(MemoryLayouts, MatchDxcAfterAStructAndAMatrixOfHalves) {
    const Module module = make_checked_module(
        "struct A { uint a; uint16_t b; }; struct S { A inner; uint16_t c; float16_t2x2 matrix; bool d; };");
    const MemoryLayout layout = get_memory_layout(module, make_struct_type("S"), LayoutRules::constant_buffer);
    EXPECT_EQ(layout.scalars.at(2).offset, 6);
    EXPECT_EQ(layout.scalars.back().offset, 40);
}

}  // namespace
}  // namespace rayfuzz::shaders
