// Assembles a base program from the .ir files of this directory.
#include <fmt/format.h>

#include "shaders/ir/checker.h"
#include "shaders/ir/parser.h"
#include "shaders/program/program.h"

namespace rayfuzz {
const std::map<std::string_view, std::string_view>& get_base_program_files();
}

namespace rayfuzz::shaders {
namespace {

class BaseProgramBuilder {
public:
    explicit BaseProgramBuilder(ShaderProgram& program) : program_(program), options_(program.request.program) {
        const ShaderTarget& target = program.target;
        const bool is_query = target.api == Api::query;
        placeholders_ = {{"deep", options_.deep},
                         {"constant_flags", options_.constant_flags.bits()},
                         {"is_query", is_query},
                         {"has_position_fetch", program.request.has_position_fetch},
                         {"has_geometry_index", is_query || target.features.has(ShaderFeature::geometry_index)}};
    }

    void build() {
        add_file("common.ir");
        const bool is_vulkan = program_.target.profile == Profile::vulkan;
        program_.shape.tlas_binding = is_vulkan ? TlasBinding::address : TlasBinding::descriptor_array;
        if (program_.target.api == Api::query) return add_query_shader();
        add_pipeline_shaders();
        add_groups();
    }

private:
    void set_placeholder(const std::string& name, Snippet value) {
        placeholders_.insert_or_assign(name, std::move(value));
    }

    void add_file(std::string_view name) {
        add_declarations(program_.module, get_base_program_files().at(name), placeholders_);
    }

    /// Returns the statements of `file`, which fill `event` from the intrinsics `get_{source}_...({argument})`.
    std::string expand_reads(std::string_view file, const char* event, const char* source,
                             const std::string& argument) const {
        Placeholders all = placeholders_;
        all.insert({{"e", event}, {"source", source}, {"argument", argument}});
        return expand_placeholders(get_base_program_files().at(file), all);
    }

    void add_pipeline_shaders() {
        set_placeholder("payload_words", options_.deep ? 24 : 2);
        set_placeholder("read_ray_values", expand_reads("ray_values.ir", "e", "shader", ""));
        set_placeholder("read_hit_values", expand_reads("hit_values.ir", "e", "shader", ""));
        set_placeholder(
            "trace_arguments",
            "get_ray_mask(ray), get_ray_contribution(ray), get_ray_multiplier(ray), get_ray_miss_index(ray), "
            "get_ray_origin(ray), get_ray_tmin(ray), get_ray_direction(ray), get_ray_tmax(ray)");
        add_file("pipeline.ir");
    }

    void add_groups() {
        PipelineShape& shape = program_.shape;
        shape.flags = options_.pipeline_flags;
        shape.recursion_depth = options_.deep ? 2 : 1;
        shape.groups = {{GroupRole::ray_generation, "ray_generation"},
                        {GroupRole::miss, "miss"},
                        {GroupRole::callable, "callable"}};
        for (unsigned bits = 0; bits < (program_.request.has_procedural_groups ? 8U : 4U); ++bits) {
            const HitGroupKey key{(bits & 4) != 0 ? PrimitiveKind::box : PrimitiveKind::triangle, (bits & 2) != 0,
                                  (bits & 1) != 0};
            const char* intersection =
                key.has_any_hit || options_.shared_intersection ? "intersection" : "intersection_copy";
            shape.groups.push_back({.intersection = key.kind == PrimitiveKind::box ? intersection : "",
                                    .any_hit = key.has_any_hit ? "any_hit" : "",
                                    .closest_hit = key.has_closest_hit ? "closest_hit" : "",
                                    .key = key});
        }
        remove_unused_entry_points(program_);
        if (!options_.library) return;
        shape.libraries.emplace_back();
        for (ShaderGroup& group : shape.groups) group.library = 0;
    }

    void add_query_shader() {
        const bool is_hlsl = program_.target.language == Language::hlsl;
        const bool has_query_array = options_.deep && !is_hlsl;
        const std::string query = has_query_array ? "queries[ray & 1u]" : "query";
        set_placeholder("has_query_template", is_hlsl);
        set_placeholder("has_query_array", has_query_array);
        set_placeholder("query", query);
        set_placeholder("query_type",
                        Type{.base = BaseType::ray_query, .query_flags = is_hlsl ? options_.constant_flags.bits() : 0});
        // Unlike DXR, Vulkan has no committed t until there is a hit.
        set_placeholder("t_current", program_.target.profile == Profile::vulkan
                                         ? fmt::format("(is_committed_none({0}) ? tmax : get_committed_t({0}))", query)
                                         : fmt::format("get_committed_t({})", query));
        set_placeholder("read_candidate_ray_values", expand_reads("ray_values.ir", "e", "query", query));
        set_placeholder("read_candidate_values", expand_reads("hit_values.ir", "e", "candidate", query));
        set_placeholder("read_committed_ray_values", expand_reads("ray_values.ir", "last", "query", query));
        set_placeholder("read_committed_values", expand_reads("hit_values.ir", "last", "committed", query));
        const auto add_query_function = [&](const char* name, bool has_nested_query) {
            set_placeholder("function", name);
            set_placeholder("has_nested_query", has_nested_query);
            add_file("query.ir");
        };
        add_query_function("run_query", options_.deep);
        if (options_.deep) add_query_function("run_nested_query", false);
        add_file("query_launch.ir");
        program_.shape.launch_stage = ShaderStage::compute;
        program_.shape.stages = {"query_main"};
    }

    ShaderProgram& program_;
    const Program& options_;
    Placeholders placeholders_;
};

}  // namespace

ShaderProgram make_base_program(const ProgramRequest& request, const ShaderTarget& target) {
    ShaderProgram program{.target = target, .request = request};
    BaseProgramBuilder(program).build();
    check_module(program.module);
    return program;
}

}  // namespace rayfuzz::shaders
