// Changes the groups, the libraries and the limits of a pipeline, and the binding of the TLAS.
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

constexpr std::size_t max_group_count = 40;
constexpr std::uint32_t max_recursion_depth = 4;

constexpr std::array group_shaders = {&ShaderGroup::general, &ShaderGroup::intersection, &ShaderGroup::any_hit,
                                      &ShaderGroup::closest_hit};

bool has_shader(const ShaderGroup& group) {
    return std::ranges::any_of(group_shaders, [&](const auto shader) { return !(group.*shader).empty(); });
}

/// Returns the name of a copy of `shader`. It has one more statement, so that a driver's cache cannot merge the two.
std::string copy_shader(RuleContext& context, const std::string& shader) {
    Function copy = context.module.get_function(shader);
    copy.name = context.make_name(shader + "_copy");
    prepend_statements(copy, context.parse("check_word(${id}u, 0u, $zero);"));
    context.module.functions.push_back(std::move(copy));
    return context.module.functions.back().name;
}

bool has_room_for_groups(const RuleContext& context) {
    return context.shape.groups.size() <= max_group_count / 2;
}

/// Returns the first statement of each shader that a hit group or a miss record uses.
std::vector<Site> find_duplicable_shaders(RuleContext& context) {
    std::vector<Site> sites =
        find_insertion_points(context, ShaderStages::between(ShaderStage::intersection, ShaderStage::miss));
    std::erase_if(sites, [&](const Site& site) {
        return !has_room_for_groups(context) || !site.function->stage || site.block != &site.function->body ||
               site.index > 0;
    });
    return sites;
}

/// Each group with the shader gets a twin with the copy. The records take turns between them.
void duplicate_shader(RuleContext& context, const Site& site) {
    const std::string original = site.function->name;
    const std::string copy = copy_shader(context, original);
    for (ShaderGroup group : std::vector(context.shape.groups)) {
        for (const auto shader : group_shaders) {
            if (group.*shader != original) continue;
            group.*shader = copy;
            context.shape.groups.push_back(group);
        }
    }
}

void add_unused_groups(RuleContext& context) {
    for (std::uint32_t count = 0; count <= context.parameters.size / 6; ++count) {
        ShaderGroup group = context.choose_from(context.shape.groups);
        group.role = GroupRole::unused;
        for (const auto shader : group_shaders) {
            if (!(group.*shader).empty()) group.*shader = copy_shader(context, group.*shader);
        }
        context.shape.groups.insert(context.shape.groups.begin() + context.choose_below(context.shape.groups.size()),
                                    group);
    }
}

/// Shaders refer to callable and extra miss groups by their order, which is therefore kept.
void shuffle_groups(RuleContext& context) {
    std::vector<ShaderGroup>& groups = context.shape.groups;
    const PipelineShape original = context.shape;
    for (std::size_t count = groups.size(); count > 1; --count)
        std::swap(groups[count - 1], groups[context.choose_below(count)]);
    for (const GroupRole role : {GroupRole::callable, GroupRole::extra_miss}) {
        const std::vector<std::uint32_t> from = find_groups(original, role), to = find_groups(context.shape, role);
        for (std::size_t i = 0; i < from.size(); ++i) groups[to[i]] = original.groups[from[i]];
    }
}

bool has_at_most_one_library(const RuleContext& context) {
    return context.shape.libraries.size() <= 1;
}

void split_into_libraries(RuleContext& context) {
    PipelineShape& shape = context.shape;
    const std::uint32_t library_count = 2 + context.parameters.size / 6;
    const bool is_addition = !shape.libraries.empty() && shape.libraries[0].is_addition;
    const auto first_library = static_cast<std::uint32_t>(is_addition);
    shape.libraries.resize(first_library + library_count);
    std::uint32_t assigned_count = 0;
    for (ShaderGroup& group : shape.groups) {
        if (is_addition && group.library) continue;
        // Vulkan requires a shader in each library. The last option is the pipeline itself.
        const bool is_first_member = assigned_count < library_count && has_shader(group);
        const std::uint32_t option = is_first_member ? assigned_count++ : context.choose_below(library_count + 1);
        group.library = option < library_count ? std::optional(first_library + option) : std::nullopt;
    }
}

/// A D3D12 collection cannot contain another.
bool can_nest_libraries(const RuleContext& context) {
    return context.program.target.profile == Profile::vulkan && context.shape.libraries.size() < 8;
}

void nest_libraries(RuleContext& context) {
    PipelineShape& shape = context.shape;
    if (std::ranges::all_of(shape.libraries, &PipelineLibrary::is_addition)) split_into_libraries(context);
    const auto parent = static_cast<std::uint32_t>(shape.libraries.size());
    for (PipelineLibrary& library : shape.libraries) {
        if (!library.parent && !library.is_addition) library.parent = parent;
    }
    shape.libraries.emplace_back();
    for (ShaderGroup& group : shape.groups) {
        if (!group.library && context.choose_one_in(2)) group.library = parent;
    }
}

/// Returns the hit groups that can move to another library without leaving one that has no shader.
std::vector<std::uint32_t> find_movable_hit_groups(const PipelineShape& shape) {
    std::vector<std::uint32_t> indices = find_groups(shape, GroupRole::hit);
    std::erase_if(indices, [&](std::uint32_t index) {
        const ShaderGroup& group = shape.groups[index];
        const auto is_shader_of_library = [&](const ShaderGroup& other) {
            return other.library == group.library && has_shader(other);
        };
        return !has_shader(group) || std::ranges::count_if(shape.groups, is_shader_of_library) < 2;
    });
    return indices;
}

bool can_add_to_pipeline(const RuleContext& context) {
    return std::ranges::none_of(context.shape.libraries, &PipelineLibrary::is_addition) &&
           !find_movable_hit_groups(context.shape).empty();
}

void move_group_to_addition(RuleContext& context) {
    PipelineShape& shape = context.shape;
    const std::uint32_t index = context.choose_from(find_movable_hit_groups(shape));
    shape.groups[index].library = static_cast<std::uint32_t>(shape.libraries.size());
    shape.libraries.push_back({.is_addition = true});
}

void set_stack_size(RuleContext& context) {
    context.shape.stack_size = StackSize::computed;
    context.shape.extra_stack_size += 16 * context.parameters.size;
}

void raise_limits(RuleContext& context) {
    PipelineShape& shape = context.shape;
    shape.recursion_depth = std::min(shape.recursion_depth + 1 + context.parameters.size / 8, max_recursion_depth);
    shape.extra_payload_size += 4 + 12 * context.parameters.size;
}

bool has_default_tlas_binding(const RuleContext& context) {
    const TlasBinding binding = context.shape.tlas_binding;
    return binding == TlasBinding::address || binding == TlasBinding::descriptor_array;
}

template <TlasBinding Binding>
void bind_tlas(RuleContext& context) {
    context.shape.tlas_binding = Binding;
}

}  // namespace

std::vector<Rule> get_pipeline_rules() {
    using enum TransformationType;
    return {make_site_rule(duplicated_shaders, find_duplicable_shaders, duplicate_shader),
            make_program_rule(unused_shaders, has_room_for_groups, add_unused_groups),
            make_program_rule(shuffled_shaders, nullptr, shuffle_groups),
            make_program_rule(split_libraries, has_at_most_one_library, split_into_libraries),
            make_program_rule(nested_libraries, can_nest_libraries, nest_libraries),
            make_program_rule(pipeline_addition, can_add_to_pipeline, move_group_to_addition),
            make_program_rule(explicit_stack_size, nullptr, set_stack_size),
            make_program_rule(excess_limits, nullptr, raise_limits),
            make_program_rule(tlas_descriptor, has_default_tlas_binding, bind_tlas<TlasBinding::descriptor>),
            make_program_rule(tlas_root_descriptor, has_default_tlas_binding, bind_tlas<TlasBinding::root_descriptor>)};
}

}  // namespace rayfuzz::shaders
