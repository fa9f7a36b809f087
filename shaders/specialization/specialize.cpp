#include "shaders/specialization/specialize.h"

#include <utility>

#include "base/names.h"
#include "scene/shader_table.h"
#include "shaders/compile.h"
#include "shaders/ir/checker.h"
#include "shaders/ir/parser.h"
#include "shaders/ir/visit.h"
#include "shaders/specialization/accessors.h"
#include "shaders/specialization/reproducer_log.h"
#include "shaders/specialization/simplify.h"

namespace rayfuzz::shaders {
namespace {

/// A function that a transformation added is part of the code shape under test, and so is never inlined.
NameSet get_base_function_names(const ShaderProgram& program) {
    NameSet names;
    for (const Function& function : make_base_program(program.request, program.target).module.functions)
        names.insert(function.name);
    return names;
}

class Specializer {
public:
    Specializer(ShaderProgram& program, const Case& scene, const SpecializationOptions& options)
        : program_(program),
          module_(program.module),
          scene_(scene),
          ray_count_(static_cast<std::uint32_t>(scene.rays.size())),
          launch_size_(options.launch_size.value_or(std::array{ray_count_, 1U, 1U})),
          is_transformed_(!scene.program.transformations.empty()) {}

    /// With `is_opaque`, a compiler cannot derive the index of the ray or the flags of a nested one.
    void replace_host_inputs(bool is_opaque) {
        const std::string zero = is_opaque ? "get_runtime_zero()" : "0u";
        replace_body("get_runtime_zero", "return state[${ray_count}u + 1u];");
        replace_body("get_ray_tlas", "return uint2(0u);");
        const std::map<std::string, Expression> values{
            {"first_ray", parse_expression(zero)},
            {"ray_count", make_uint(ray_count_)},
            {"log_capacity", make_uint(reproducer_log_capacity)},
            {"constant_flags",
             parse_expression("$zero | ${flags}u", {{"zero", zero}, {"flags", scene_.program.constant_flags.bits()}})},
            {"width", make_uint(launch_size_[0])},
            {"height", make_uint(launch_size_[1])}};
        for (Function& function : module_.functions) {
            for_each_expression(function.body, [&](Expression& member) {
                if (member.kind == ExpressionKind::member && member.operands[0].is_variable("launch"))
                    member = values.at(member.name);
            });
        }
        program_.has_specialization_defaults = true;
        program_.shape.tlas_binding =
            program_.target.profile == Profile::vulkan ? TlasBinding::descriptor : TlasBinding::root_descriptor;
    }

    /// Removes the code that serves any launch grid, and any number of query steps.
    void simplify_launch() {
        module_.get_global("CONSTANT_FLAGS").storage = Storage::constant;
        if (!is_transformed_ &&
            std::ranges::none_of(scene_.rays, [](const Ray& ray) { return ray.query_steps.has_value(); })) {
            for (const Site& site : find_labeled_sites(module_, "traversal")) site.get_statement().blocks[2].clear();
        }
        if (launch_size_ != std::array{ray_count_, 1U, 1U}) return;
        replace_body("get_invocation_number", "return get_invocation_index().x;");
        // A deep program indexes arrays by the ray, which must remain a run-time value.
        replace_body("get_outer_ray",
                     ray_count_ == 1 && !scene_.program.deep ? "return 0u;" : "return get_invocation_number();");
        replace_body("get_launched_ray",
                     "return ($has_spare_invocations && get_invocation_number() >= ${ray_count}u) ||"
                     "has_option(get_ray_options(get_outer_ray()), IS_NESTED) ? NO_RAY : get_outer_ray();");
    }

    /// The count in the payload feeds only itself unless a ray logs it or a deep program indexes by it.
    void remove_unread_payload(Fields logged_fields) {
        if (logged_fields.has(Field::payload) || scene_.program.deep || is_transformed_) return;
        for (Function& function : module_.functions) {
            rewrite_statements(function.body, [](const Statement& statement) {
                const bool writes_payload =
                    statement.kind == StatementKind::assign && uses_variable(statement.expressions[0], "incoming");
                const bool resets_payload =
                    statement.kind == StatementKind::call && statement.expressions[0].name == "reset_payload";
                return writes_payload || resets_payload ? std::optional(Block()) : std::nullopt;
            });
        }
    }

    /// Keeps the groups that a record refers to, and those that exist for the sake of the pipeline's shape.
    void remove_unused_groups() {
        PipelineShape& shape = program_.shape;
        // Removing a group could leave a library empty.
        if (std::ranges::any_of(shape.groups,
                                [&](const ShaderGroup& group) { return group.library != shape.groups[0].library; }))
            return;
        std::vector<HitGroupKey> keys;
        for (const Blas& blas : scene_.blas) {
            for (const Geometry& geometry : blas.geometries) {
                if (const HitGroup group = get_hit_group(geometry); !group.null)
                    keys.push_back({group.kind, group.any_hit, group.closest_hit});
            }
        }
        const bool has_calls = get_usage(module_, get_entry_points(module_)).intrinsics.contains("call_shader");
        const bool has_miss = is_transformed_ || std::ranges::any_of(scene_.rays, &Ray::miss_shader);
        std::erase_if(shape.groups, [&](const ShaderGroup& group) {
            if (group.role == GroupRole::callable) return !has_calls;
            if (group.role == GroupRole::miss) return !has_miss;
            return group.role == GroupRole::hit && std::ranges::count(keys, group.key) == 0 &&
                   !(scene_.program.shared_intersection && group.key.kind == PrimitiveKind::box);
        });
        remove_unused_entry_points(program_);
    }

private:
    void replace_body(std::string_view name, std::string_view text) {
        module_.get_function(name).body =
            parse_block(text, {{"ray_count", ray_count_},
                               {"has_spare_invocations", program_.shape.launch_stage != ShaderStage::ray_generation}});
    }

    ShaderProgram& program_;
    Module& module_;
    const Case& scene_;
    std::uint32_t ray_count_;
    std::array<std::uint32_t, 3> launch_size_;
    bool is_transformed_;
};

}  // namespace

NameTable<SpecializationLevel> get_name_table(SpecializationLevel) {
    using enum SpecializationLevel;
    static constexpr NamedValue<SpecializationLevel> rows[] = {
        {full, "full"}, {constants, "constants"}, {script, "script"}};
    return rows;
}

SpecializedProgram specialize_program(ShaderProgram program, const Case& scene, const SpecializationOptions& options) {
    // Simplification has removed the functions that are replaced below.
    if (std::exchange(program.request.constants, std::nullopt))
        program = build_program(program.request, program.target);
    const bool is_full = options.level == SpecializationLevel::full;
    CaseConstants constants = get_case_constants(scene, {.profile = program.target.profile, .api = program.target.api});
    if (options.primitives) constants.primitives = *options.primitives;
    Module& module = program.module;
    if (options.level != SpecializationLevel::script) tabulate_accessors(module, constants);

    Specializer specializer(program, scene, options);
    const Fields logged_fields = is_full ? get_all_logged_fields(scene, program.target.api) : get_all_flags<Field>();
    use_reproducer_log(module, logged_fields);
    specializer.replace_host_inputs(!is_full);
    if (is_full) {
        specializer.simplify_launch();
        specializer.remove_unread_payload(logged_fields);
    }
    if (options.level != SpecializationLevel::script)
        simplify_module(module, get_base_function_names(program), is_full);
    if (is_full) {
        remove_zero_stores(module);
        specializer.remove_unused_groups();
    }
    check_module(module);

    const Usage usage = get_usage(module, get_entry_points(module));
    if (std::ranges::count(usage.globals, Storage::input_buffer, &Global::storage) == 0) constants.script.clear();
    const bool uses_null_tlas = usage.intrinsics.contains("get_null_tlas");
    return {std::move(program), std::move(constants.script), uses_null_tlas};
}

void embed_case_constants(ShaderProgram& program) {
    tabulate_accessors(program.module, program.request.constants.value());
    simplify_module(program.module, get_base_function_names(program), true);
}

}  // namespace rayfuzz::shaders
