#include "scene/cross_part_features.h"

#include <bit>

#include "base/hash.h"
#include "scene/identical_rays.h"
#include "scene/shader_table.h"

namespace rayfuzz {
namespace {

/// A case has `mixed_scales` if the ratio of its largest and smallest primitive exceeds this.
constexpr double max_uniform_size_ratio = 1024;

/// Erases each primitive for which `should_erase(geometry_index, primitive_index)` holds, and each geometry that loses
/// its last primitive.
template <class Predicate>
void erase_primitives(Blas& blas, const Predicate& should_erase) {
    std::vector<Geometry> remaining;
    for (std::size_t g = 0; g < blas.geometries.size(); ++g) {
        const Geometry& original = blas.geometries[g];
        Geometry geometry = original;
        geometry.triangles.clear();
        geometry.boxes.clear();
        for (std::size_t p = 0; p < original.size(); ++p) {
            if (should_erase(g, p)) continue;
            original.kind == PrimitiveKind::box ? geometry.boxes.push_back(original.boxes[p])
                                                : geometry.triangles.push_back(original.triangles[p]);
        }
        if (geometry.size() > 0 || original.size() == 0) remaining.push_back(std::move(geometry));
    }
    blas.geometries = std::move(remaining);
}

std::uint64_t hash_position(std::uint64_t seed, Vec3 position) {
    // Adding zero turns -0 into +0.
    const auto [x, y, z] = std::bit_cast<std::array<std::uint32_t, 3>>(position + Vec3{});
    return mix_hash(mix_hash(seed, std::uint64_t{x} << 32 | y), z);
}

/// One of the three edges of a triangle.
struct EdgeUse {
    std::uint64_t hash;  ///< Of the two vertices, in either order, and of the geometry transform.
    std::uint32_t geometry, triangle;

    friend auto operator<=>(const EdgeUse&, const EdgeUse&) = default;
};

/// Calls `visit(feature, use)` for each triangle that adds `feature` to an edge of an earlier triangle of `blas`.
template <class Visit>
void visit_edge_features(const Blas& blas, const Visit& visit) {
    std::vector<EdgeUse> uses;
    for (std::uint32_t g = 0; g < blas.geometries.size(); ++g) {
        const Geometry& geometry = blas.geometries[g];
        std::uint64_t seed = 0;
        for (std::size_t c = 0; c < 4; ++c)
            seed = hash_position(seed, geometry.transform.value_or(Transform{}).column(c));
        for (std::uint32_t t = 0; t < geometry.triangles.size(); ++t) {
            const auto& vertices = geometry.triangles[t].vertices;
            const std::array hashes{hash_position(seed, vertices[0]), hash_position(seed, vertices[1]),
                                    hash_position(seed, vertices[2])};
            const auto [a, b, c] = hashes;
            if (geometry.triangles[t].is_inactive() || a == b || b == c || c == a) continue;
            uses.insert(uses.end(), {{a + b, g, t}, {b + c, g, t}, {c + a, g, t}});
        }
    }
    std::ranges::sort(uses);
    const auto get_format = [&](const EdgeUse& use) { return blas.geometries[use.geometry].layout.vertex_format; };
    for (std::size_t first = 0, i = 1; i < uses.size(); ++i) {
        if (uses[i].hash != uses[first].hash) first = i;
        if (i - first >= 2) visit(Feature::non_manifold_edges, uses[i]);
        if (uses[i].geometry == uses[first].geometry) continue;
        visit(get_format(uses[i]) == get_format(uses[first]) ? Feature::cross_geometry_edges
                                                             : Feature::mixed_format_edges,
              uses[i]);
    }
}

void remove_edge_feature(Blas& blas, Feature feature) {
    std::vector<std::pair<std::size_t, std::size_t>> erased;
    visit_edge_features(blas, [&](Feature found, const EdgeUse& use) {
        if (found == feature) erased.emplace_back(use.geometry, use.triangle);
    });
    std::ranges::sort(erased);
    erase_primitives(blas,
                     [&](std::size_t g, std::size_t p) { return std::ranges::binary_search(erased, std::pair(g, p)); });
}

/// Returns the longest side of the object-space bounding box of a primitive. It is 0 for a point, and for an inactive
/// or infinite primitive.
double get_primitive_size(const Geometry& geometry, std::size_t index) {
    DVec3 extent;
    if (geometry.kind == PrimitiveKind::box) {
        extent = abs_components((geometry.boxes[index].max - geometry.boxes[index].min).as<double>());
    } else if (!geometry.triangles[index].is_inactive()) {
        const DTransform transform = geometry.transform.value_or(Transform{}).as<double>();
        const auto& [a, b, c] = geometry.triangles[index].vertices;
        const DVec3 ab = transform.direction((b - a).as<double>());
        const DVec3 ac = transform.direction((c - a).as<double>());
        extent = max(max(ab, ac), {}) - min(min(ab, ac), {});
    }
    return is_finite(extent) ? get_max_norm(extent) : 0;
}

struct SizeRange {
    double smallest = std::numeric_limits<double>::infinity(), largest = 0;

    void add(double size) {
        if (size > 0 && std::isfinite(size)) smallest = std::min(smallest, size), largest = std::max(largest, size);
    }
};

std::vector<SizeRange> get_blas_size_ranges(const Case& scene) {
    std::vector<SizeRange> ranges(scene.blas.size());
    for (std::size_t b = 0; b < scene.blas.size(); ++b) {
        for (const Geometry& geometry : scene.blas[b].geometries) {
            for (std::size_t p = 0; p < geometry.size(); ++p) ranges[b].add(get_primitive_size(geometry, p));
        }
    }
    return ranges;
}

double get_instance_scale(const Instance& instance) {
    return get_max_row_sum(instance.transform.as<double>());
}

SizeRange get_world_size_range(const Case& scene, const std::vector<SizeRange>& blas_ranges) {
    SizeRange range;
    for (const Instance& instance : scene.instances) {
        if (!instance.blas) continue;
        range.add(get_instance_scale(instance) * blas_ranges[*instance.blas].smallest);
        range.add(get_instance_scale(instance) * blas_ranges[*instance.blas].largest);
    }
    return range;
}

/// Erases the instances and primitives that are more than `max_uniform_size_ratio` times the smallest primitive.
void remove_large_primitives(Case& scene) {
    const std::vector<SizeRange> blas_ranges = get_blas_size_ranges(scene);
    const double max_size = max_uniform_size_ratio * get_world_size_range(scene, blas_ranges).smallest;
    std::erase_if(scene.instances, [&](const Instance& instance) {
        return instance.blas && blas_ranges[*instance.blas].largest > 0 &&
               get_instance_scale(instance) * blas_ranges[*instance.blas].smallest > max_size;
    });
    std::vector<double> max_scales(scene.blas.size());
    for (const Instance& instance : scene.instances) {
        if (instance.blas)
            max_scales[*instance.blas] = std::max(max_scales[*instance.blas], get_instance_scale(instance));
    }
    for (std::size_t b = 0; b < scene.blas.size(); ++b) {
        Blas& blas = scene.blas[b];
        erase_primitives(blas, [&](std::size_t g, std::size_t p) {
            return max_scales[b] * get_primitive_size(blas.geometries[g], p) > max_size;
        });
    }
}

void remove_identical_rays(Case& scene) {
    const std::vector<std::optional<std::uint32_t>> previous = find_identical_rays(scene.rays);
    std::vector<Ray> unique_rays;
    bool is_previous_erased = false;
    for (std::size_t i = 0; i < scene.rays.size(); ++i) {
        // A nested ray cannot stay without the ray that traces it.
        is_previous_erased = previous[i] || (is_previous_erased && scene.rays[i].actions.has(Action::nested));
        if (!is_previous_erased) unique_rays.push_back(scene.rays[i]);
    }
    scene.rays = std::move(unique_rays);
}

}  // namespace

Features get_cross_part_features(const Case& scene, std::span<const Ray> rays) {
    Features features;
    for (const Blas& blas : scene.blas)
        visit_edge_features(blas, [&](Feature feature, const EdgeUse& /*use*/) { features.add(feature); });
    if (ShaderTable(scene).size() > limits::hit_records) features.add(Feature::large_contribution);
    const SizeRange sizes = get_world_size_range(scene, get_blas_size_ranges(scene));
    if (sizes.largest > max_uniform_size_ratio * sizes.smallest) features.add(Feature::mixed_scales);
    if (std::ranges::any_of(find_identical_rays(rays), [](const auto& previous) { return previous.has_value(); }))
        features.add(Feature::identical_rays);
    return features;
}

void remove_cross_part_feature(Case& scene, Feature feature) {
    switch (feature) {
        case Feature::large_contribution:
            if (ShaderTable(scene).size() <= limits::hit_records) break;
            for (Instance& instance : scene.instances) instance.record_gap = std::min(instance.record_gap, 1U);
            break;
        case Feature::non_manifold_edges:
        case Feature::cross_geometry_edges:
        case Feature::mixed_format_edges:
            for (Blas& blas : scene.blas) remove_edge_feature(blas, feature);
            break;
        case Feature::identical_rays: remove_identical_rays(scene); break;
        case Feature::mixed_scales: remove_large_primitives(scene); break;
        default: break;
    }
}

}  // namespace rayfuzz
