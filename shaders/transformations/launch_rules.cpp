// Changes the shader stage and the workgroups in which the query program runs.
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

/// Every Vulkan device supports this many invocations.
constexpr std::uint32_t max_workgroup_size = 128;

bool is_compute_program(const RuleContext& context) {
    return context.shape.launch_stage == ShaderStage::compute;
}

bool is_compute_program_without_shared_memory(const RuleContext& context) {
    return is_compute_program(context) &&
           std::ranges::count(context.module.globals, Storage::shared, &Global::storage) == 0;
}

/// Drivers keep traversal stacks in shared memory too. Each invocation has its own words, so no barrier is needed.
void add_shared_memory(RuleContext& context) {
    const std::uint32_t count = 1 + context.parameters.size;
    const Placeholders placeholders = {
        {"count", count}, {"stride", max_workgroup_size}, {"length", count * max_workgroup_size}};
    context.declare("shared uint shared_words_$id[$length];", placeholders);
    Function& shader = context.module.get_function(context.shape.stages.back());
    prepend_statements(shader, context.parse(R"(
        for (uint i_$id = 0u; i_$id < ${count}u; ++i_$id)
            shared_words_$id[i_$id * ${stride}u + get_local_thread_index()] = $key * 16u + i_$id;)",
                                             placeholders));
    append_statements(shader, context.parse(R"(
        for (uint i_$id = $zero; i_$id < ${count}u; ++i_$id)
            check_word(${id}u, $key * 16u + i_$id, shared_words_$id[i_$id * ${stride}u + get_local_thread_index()]);)",
                                            placeholders));
}

void change_workgroup_size(RuleContext& context) {
    context.shape.workgroup_size = context.choose_from<std::uint32_t>({64, 24, 33, 48, 96, max_workgroup_size});
}

/// Turns the compute shader into the ordinary function `$launch`, and declares `shaders`, which call it.
void change_launch_stage(RuleContext& context, ShaderStage stage, std::string_view invocation_index,
                         std::string_view shaders) {
    Function& launch = context.module.get_function(context.shape.stages.back());
    launch.stage.reset();
    // A vertex or a fragment can be shaded more than once, so the first invocation claims the ray.
    context.declare(shaders, {{"launch", launch.name}, {"claim_ray", R"(
        uint ray = get_launched_ray();
        if (ray == NO_RAY) return;
        uint was_claimed = atomic_exchange(state[1u + ray], 1u);
        if (was_claimed != 0u) return;)"}});
    context.module.get_function("get_invocation_index").body =
        context.parse("return $index;", {{"index", invocation_index}});
    context.shape.launch_stage = stage;
}

void launch_from_ray_generation(RuleContext& context) {
    change_launch_stage(context, ShaderStage::ray_generation, "get_launch_index()",
                        "entry(ray_generation) void ray_generation() { $launch(); }");
    context.shape.stages.clear();
    context.shape.groups = {{GroupRole::ray_generation, "ray_generation"}};
}

void launch_from_vertex_shader(RuleContext& context) {
    change_launch_stage(context, ShaderStage::vertex, "uint3(get_vertex_index(), 0u, 0u)", R"(
        entry(vertex) void query_vertex() {
            set_position(float4(0.0, 0.0, 0.0, 1.0));
            set_point_size(1.0);
            $claim_ray
            $launch();
        })");
    context.shape.stages = {"query_vertex"};
}

void launch_from_fragment_shader(RuleContext& context) {
    change_launch_stage(context, ShaderStage::fragment,
                        "uint3(uint(get_pixel_position().x), uint(get_pixel_position().y), 0u)", R"(
        entry(vertex) void cover_viewport() {
            uint index = get_vertex_index();
            set_position(float4(index == 1u ? 3.0 : -1.0, index == 2u ? 3.0 : -1.0, 0.0, 1.0));
        }
        entry(fragment) void query_fragment() {
            if (is_helper_invocation()) return;
            $claim_ray
            $launch();
        })");
    context.shape.stages = {"cover_viewport", "query_fragment"};
}

}  // namespace

std::vector<Rule> get_launch_rules() {
    using enum TransformationType;
    return {
        make_program_rule(shared_memory, is_compute_program_without_shared_memory, add_shared_memory),
        make_program_rule(workgroup_size, is_compute_program, change_workgroup_size),
        make_program_rule(query_in_ray_generation, is_compute_program_without_shared_memory,
                          launch_from_ray_generation),
        make_program_rule(query_in_vertex_shader, is_compute_program_without_shared_memory, launch_from_vertex_shader),
        make_program_rule(query_in_fragment_shader, is_compute_program_without_shared_memory,
                          launch_from_fragment_shader)};
}

}  // namespace rayfuzz::shaders
