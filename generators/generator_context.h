// The state and the component generators that `generate_case` uses.
//
// Coordinates are small multiples of a power of two, and most transforms only permute axes and scale by powers of two,
// so that ties and hits at the ray extents are exact in single precision.
#pragma once

#include "generators/generator_config.h"

namespace rayfuzz {

inline constexpr float quiet_nan = std::numeric_limits<float>::quiet_NaN();

/// A source of choices, together with the configuration that restricts them.
class GeneratorContext : public Choices {
public:
    GeneratorContext(const Choices& choices, const GeneratorConfig& generator_config)
        : Choices(choices), config(generator_config), boosted(generator_config.required) {}

    /// Returns true with probability 1 / `count` if `feature` is enabled, and false otherwise. For a boosted feature,
    /// the probability is at least 1/3.
    bool choose_feature(Feature feature, std::uint32_t count) {
        return config.has(feature) && choose_one_in(boosted.has(feature) ? std::min(count, 3U) : count);
    }

    /// Like `choose_feature`, for a choice that is made once per case. Always returns true for a required feature.
    bool choose_case_feature(Feature feature, std::uint32_t count) {
        return config.required.has(feature) || choose_feature(feature, count);
    }

    /// Returns one of `counts` if `feature`, which allows more than one part, is enabled, and 1 otherwise.
    std::uint32_t choose_count(Feature feature, std::initializer_list<std::uint32_t> counts) {
        return config.has(feature) ? choose_from(counts) : 1;
    }

    /// Returns a multiple of `step` between -`radius` and `radius`.
    float choose_lattice_value(float radius, float step) {
        const int steps = static_cast<int>(radius / step);
        return static_cast<float>(choose_between(-steps, steps)) * step;
    }

    Vec3 choose_lattice_point(float radius, float step) {
        return {choose_lattice_value(radius, step), choose_lattice_value(radius, step),
                choose_lattice_value(radius, step)};
    }

    /// Each doubling of the size is half as likely, so that every order of magnitude takes a similar share of the run
    /// time.
    std::uint32_t choose_size(std::uint32_t smallest, std::uint32_t largest) {
        while (2 * smallest < largest && choose_one_in(2)) smallest *= 2;
        return std::min(smallest + choose_below(smallest), largest);
    }

    const GeneratorConfig& config;
    Features boosted;  ///< The required features that the parts being generated should supply.
};

enum class SceneStyle : std::uint8_t {
    soup,
    layers,  ///< Primitives are perpendicular to the z axis at integer distances, so that hits tie.
    mesh,
};

// transforms.cpp
Transform generate_transform(GeneratorContext& context, SceneStyle style, bool mirrored);
/// Reduces the rank of `transform` to 2, 1 or 0.
void make_singular(GeneratorContext& context, Transform& transform);
/// Writes NaN to the first row of `transform`, so that it deactivates every triangle.
void inject_nan(GeneratorContext& context, Transform& transform);

// meshes.cpp
/// Returns a mesh of roughly `count` triangles. With `is_planar`, it stays valid if z is dropped.
std::vector<Triangle> generate_mesh(GeneratorContext& context, std::uint32_t count, bool is_planar);
/// May move part of a mesh of `blas` to a new geometry, with the same or another vertex format.
void split_mesh(GeneratorContext& context, Blas& blas);

// mixed_scales.cpp
/// Enlarges some primitives, one geometry or one instance by a factor of up to 2^20.
void enlarge_parts(GeneratorContext& context, Case& scene);

// geometry.cpp
Geometry generate_geometry(GeneratorContext& context, SceneStyle style, PrimitiveKind kind, std::uint32_t primitives);

// micromaps.cpp
/// May link the triangle geometries of `blas` to micromaps, and add the update that a linkage needs.
void add_micromaps(GeneratorContext& context, Blas& blas);
Build generate_micromap_build(GeneratorContext& context);

// structures.cpp
Build generate_build(GeneratorContext& context);
/// Sets the BLASes and instances of `scene`. They have every required feature that depends only on them.
void generate_structures(GeneratorContext& context, SceneStyle style, Case& scene);

// rays.cpp
void generate_rays(GeneratorContext& context, SceneStyle style, bool has_mixed_scales, Case& scene);

}  // namespace rayfuzz
