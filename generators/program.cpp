#include "generators/program.h"

#include <algorithm>
#include <utility>

#include "base/names.h"

namespace rayfuzz {
namespace {

/// Returns the types that one program draws from. Omitting whole groups makes the types of the others meet more often.
std::vector<TransformationType> choose_type_subset(Choices& choices, TransformationTypes enabled) {
    std::vector<TransformationType> subset;
    for (const TransformationGroup group : get_all_values<TransformationGroup>()) {
        if (choices.choose_one_in(3)) continue;
        for (const TransformationType type : enabled.values()) {
            // A specialized program serves only one case, so it is by far the most expensive.
            const std::uint32_t rarity = type == TransformationType::specialize ? 16 : 2;
            if (get_group(type) == group && choices.choose_one_in(rarity)) subset.push_back(type);
        }
    }
    return subset.empty() ? enabled.values() : subset;
}

Transformation choose_parameters(Choices& choices, TransformationType type) {
    Transformation transformation{.type = type};
    // Without a stage, the stages that have many sites would get most transformations.
    if (!choices.choose_one_in(4)) {
        using enum ShaderStage;
        transformation.stage =
            choices.choose_from({ray_generation, intersection, any_hit, closest_hit, miss, callable});
    }
    transformation.site = choices.choose_below(64);
    transformation.size = choices.choose_below(choices.choose_one_in(3) ? max_transformation_size + 1 : 4);
    transformation.seed = choices.choose_below(1 << 16);
    return transformation;
}

std::vector<Transformation> get_simpler_parameters(const Transformation& original) {
    std::vector<Transformation> simpler;
    const auto add = [&](const Transformation& candidate) {
        if (candidate != original && std::ranges::find(simpler, candidate) == simpler.end()) {
            simpler.push_back(candidate);
        }
    };
    const auto add_with = [&](auto Transformation::* parameter, auto value) {
        Transformation candidate = original;
        candidate.*parameter = value;
        add(candidate);
    };
    add({.type = original.type});
    add_with(&Transformation::size, 0u);
    add_with(&Transformation::size, original.size / 2);
    if (original.size > 0) add_with(&Transformation::size, original.size - 1);
    add_with(&Transformation::seed, 0u);
    add_with(&Transformation::site, 0u);
    add_with(&Transformation::stage, std::nullopt);
    return simpler;
}

}  // namespace

std::vector<Transformation> choose_transformations(Choices& choices, TransformationTypes enabled,
                                                   TransformationTypes required) {
    std::vector<Transformation> transformations;
    for (const TransformationType type : required.values()) transformations.push_back(choose_parameters(choices, type));

    const std::vector<TransformationType> subset = choose_type_subset(choices, enabled);
    const std::size_t added_count = subset.empty() ? 0 : 1 + choices.choose_below(choices.choose_one_in(4) ? 16 : 6);
    const std::size_t count = std::min(transformations.size() + added_count, max_transformation_count);
    while (transformations.size() < count) {
        const TransformationType type = choices.choose_from(subset);
        transformations.push_back(choose_parameters(choices, type));
        const std::uint32_t index = choices.choose_below(static_cast<std::uint32_t>(transformations.size()));
        std::swap(transformations[index], transformations.back());
    }
    return transformations;
}

std::vector<std::vector<Transformation>> get_simpler_programs(std::span<const Transformation> transformations) {
    const std::vector<Transformation> original(transformations.begin(), transformations.end());
    const std::ptrdiff_t count = std::ssize(original);
    std::vector<std::vector<Transformation>> programs;
    for (std::ptrdiff_t length = count; length > 0; length /= 2) {
        for (std::ptrdiff_t first = 0; first < count; first += length) {
            std::vector<Transformation>& program = programs.emplace_back(original);
            program.erase(program.begin() + first, program.begin() + std::min(first + length, count));
        }
    }
    for (std::size_t index = 0; index < original.size(); ++index) {
        for (const Transformation& simpler : get_simpler_parameters(original[index])) {
            programs.emplace_back(original)[index] = simpler;
        }
    }
    return programs;
}

}  // namespace rayfuzz
