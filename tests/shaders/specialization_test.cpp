#include <sstream>

#include "base/names.h"
#include "generators/generate.h"
#include "shaders/compile.h"
#include "shaders/ir/parser.h"
#include "shaders/ir/printer.h"
#include "shaders/specialization/simplify.h"
#include "shaders/specialization/specialize.h"
#include "tests/support/helpers.h"

namespace rayfuzz::shaders {
namespace {

/// Simplifies `body` as an intersection shader, and returns the result on one line. The function `f` is inlined.
std::string simplify_body(std::string_view body, std::string_view declarations = "") {
    Module module;
    add_declarations(module, R"(
        struct Event { uint a, b; };
        hit_attributes Event reported;
        coherent_buffer(2) uint m[];
        $declarations
        entry(intersection) void shader() { $body })",
                     {{"declarations", declarations}, {"body", body}});
    simplify_module(module, {"f"}, true);
    std::istringstream words(Printer().format_block(module.get_function("shader").body));
    std::string text;
    for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
    return text;
}

TEST(Simplification, FoldsConstantsAndChoicesAmongThem) {
    EXPECT_EQ(simplify_body("uint x = 6u; if (x % 4u == 2u) m[0] = x << 31u | 5u; else m[1] = 1u;"), "m[0] = 5u;");
    EXPECT_EQ(
        simplify_body("uint x = get_shader_primitive() == 1u ? 5u : 7u; m[0] = x & 1u; if ((x & 2u) != 0u) m[1] = 0u;"),
        "m[0] = 1u; if (get_shader_primitive() != 1u) m[1] = 0u;");
    EXPECT_EQ(simplify_body("m[0] = 1u << 32u; m[1] = as_uint(1.0 / 3.0);"),
              "m[0] = 1u << 32u; m[1] = as_uint(1.0 / 3.0);");
    EXPECT_EQ(simplify_body("if (!(get_shader_t() < 1.0)) m[0] = 1u;"), "if (!(get_shader_t() < 1.0)) m[0] = 1u;");
}

TEST(Simplification, KeepsSideEffects) {
    EXPECT_EQ(simplify_body("uint unused = atomic_add(m[0], 1u);"), "atomic_add(m[0], 1u);");
    EXPECT_EQ(simplify_body("m[1] = atomic_add(m[0], 1u) * 0u;"), "m[1] = atomic_add(m[0], 1u) * 0u;");
    EXPECT_EQ(simplify_body("if (false && atomic_add(m[0], 1u) == 0u) m[1] = 1u;"), "");
    EXPECT_EQ(simplify_body("m[1] = f(atomic_add(m[0], 1u));", "uint f(uint x) { return x + x; }"),
              "uint x = atomic_add(m[0], 1u); m[1] = x + x;");
}

TEST(Simplification, ForgetsValuesThatChange) {
    for (const std::string_view body :
         {"uint x = 1u; while (m[0] > 0u) { m[x] = 0u; x = 2u; }", "uint x = 1u; if (m[0] > 0u) x = 2u; m[1] = x;",
          "uint x = m[0]; m[0] = 1u; m[1] = x;", "uint x = 1u; g(x); m[1] = x;",
          "float t = get_shader_t(); report_hit(1.0, 0u, reported); m[0] = as_uint(t);",
          "uint x = get_shader_instance(); report_hit(1.0, 0u, reported); m[0] = x;"})
        EXPECT_EQ(simplify_body(body, "void g(inout uint y) { ++y; }"), body);
}

TEST(Simplification, InlinesFunctionsThatReturnEarly) {
    EXPECT_EQ(simplify_body("uint x = m[0]; f(x); m[2] = x;", "void f(uint x) { if (x == 0u) return; ++x; m[1] = x; }"),
              "uint x = m[0]; uint x_2 = x; if (x != 0u) { ++x_2; m[1] = x_2; } m[2] = x;");
    EXPECT_EQ(simplify_body("f();", "void f() { while (m[0] > 0u) { if (m[1] > 0u) return; --m[0]; } }"), "f();");
}

TEST(Simplification, SplitsEventsAndUnrollsReportLoops) {
    EXPECT_EQ(simplify_body("Event e = Event(1u, 2u); e.b = m[0]; f(e);", "void f(Event e) { m[e.a] = e.b; }"),
              "m[1u] = m[0];");
    EXPECT_EQ(simplify_body("@reports for (uint r = 0u; r < 3u; ++r) { if (r == 1u) continue; m[r] = 9u; }"),
              "m[0u] = 9u; m[2u] = 9u;");
    EXPECT_EQ(simplify_body("@reports for (uint r = 0u; r < 9u; ++r) m[r] = 9u;"),
              "@reports for (uint r = 0u; r < 9u; ++r) m[r] = 9u;");
}

SpecializedProgram specialize_case(const Case& scene, Api api, SpecializationLevel level) {
    const Recording recording{.profile = Profile::vulkan, .api = api};
    const ShaderTarget target = make_shader_target(recording, Compiler::glslang, ShaderFeatures::all());
    return specialize_program(build_program(make_program_request(scene, {}, recording), target), scene, {level});
}

Case read_finding(const std::filesystem::path& name) {
    return test::parse_case(read_file(test::get_source_path("corpus/findings") / name / "case.json"));
}

TEST(Specialization, StatesTheCaseAsConstants) {
    const Case scene = read_finding("lavapipe-attributes-overwritten");
    const SpecializedProgram full = specialize_case(scene, Api::pipeline, SpecializationLevel::full);
    EXPECT_EQ(get_entry_point_names(full.program.shape),
              (std::vector<std::string>{"ray_generation", "miss", "any_hit", "closest_hit", "intersection"}));
    std::map<std::string, std::string> texts;
    for (const ShaderSource& source : emit_sources(full.program)) texts[source.file_name] = source.text;
    EXPECT_TRUE(test::contains(texts["ray_generation.rgen"],
                               "traceRayEXT(tlas, 0u, 255u, 0u, 1u, 0u, vec3(0.0, 0.0, 0.0), 0.0,"));
    EXPECT_TRUE(test::contains(texts["intersection.rint"], "reportIntersectionEXT(primitive == 1u ? 1.0 : 2.0, 0u);"));
    EXPECT_TRUE(test::contains(texts["closest_hit.rchit"], "events[slot].u = "));
    EXPECT_TRUE(full.script.empty());
    EXPECT_FALSE(full.uses_null_tlas);

    EXPECT_EQ(specialize_case(scene, Api::pipeline, SpecializationLevel::constants).program.shape.groups.size(), 11);
    EXPECT_EQ(specialize_case(scene, Api::pipeline, SpecializationLevel::script).script,
              get_case_constants(scene, {}).script);
}

TEST(Specialization, GivesAtMost100LinesForTheMedianFinding) {
    std::vector<std::ptrdiff_t> line_counts;
    for (const std::filesystem::path& directory : list_directory(test::get_source_path("corpus/findings"))) {
        if (!std::filesystem::exists(directory / "case.json")) continue;
        std::ptrdiff_t& line_count = line_counts.emplace_back();
        const SpecializedProgram specialized =
            specialize_case(read_finding(directory.filename()), Api::pipeline, SpecializationLevel::full);
        for (const ShaderSource& source : emit_sources(specialized.program))
            line_count += std::ranges::count(source.text, '\n');
    }
    std::ranges::sort(line_counts);
    EXPECT_LE(line_counts.at(line_counts.size() / 2), 100);
}

TEST(Specialization, GivesValidShadersForGeneratedCasesAtEveryLevel) {
    for (const Api api : {Api::pipeline, Api::query}) {
        Capabilities capabilities = Capabilities::of({.profile = Profile::vulkan, .api = api});
        capabilities.supported = Features::all();
        CaseStream stream(1, capabilities);
        for (std::uint64_t index = 0; index < 12; ++index) {
            Case scene = stream.at(index * CaseStream::scenes_per_config, index);
            if (index % 4 != 0) scene.rays.resize(std::min<std::size_t>(scene.rays.size(), index % 4));
            const SpecializationLevel level = get_all_values<SpecializationLevel>()[index % 3];
            EXPECT_NO_THROW(compile_program(specialize_case(scene, api, level).program, Compiler::glslang))
                << get_name(api) << " case " << index;
        }
    }
}

}  // namespace
}  // namespace rayfuzz::shaders
