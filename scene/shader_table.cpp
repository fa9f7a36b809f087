#include "scene/shader_table.h"

namespace rayfuzz {

HitGroup get_hit_group(const Geometry& geometry) {
    if (geometry.null_hit_group) return {.kind = geometry.kind};
    bool has_any_shader = false;
    bool has_all_shaders = true;
    const auto add_verdict = [&](AnyHit any_hit) {
        has_any_shader |= any_hit != AnyHit::none;
        has_all_shaders &= any_hit != AnyHit::none;
    };
    for (const Triangle& triangle : geometry.triangles) add_verdict(triangle.any_hit);
    for (const Box& box : geometry.boxes) {
        if (box.reports.empty()) add_verdict(box.any_hit);
        for (const Report& report : box.reports) add_verdict(box.any_hit_of(report));
    }
    return {.kind = geometry.kind,
            .null = false,
            .any_hit = has_any_shader || has_all_shaders,
            .closest_hit = geometry.closest_hit,
            .partial_any_hit = has_any_shader && !has_all_shaders};
}

ShaderTable::ShaderTable(const Case& scene) {
    std::vector<std::uint32_t> first_group;
    for (const Blas& blas : scene.blas) {
        first_group.push_back(static_cast<std::uint32_t>(groups_.size()));
        for (const Geometry& geometry : blas.geometries) groups_.push_back(get_hit_group(geometry));
    }

    std::size_t contribution = 0;
    std::size_t multiplier = 1;
    for (const Ray& ray : scene.rays) {
        contribution = std::max<std::size_t>(contribution, ray.contribution & 15);
        multiplier = std::max<std::size_t>(multiplier, ray.multiplier & 15);
    }

    blocks_.reserve(scene.instances.size());
    for (const Instance& instance : scene.instances) {
        size_ += instance.record_gap;
        Block& block = blocks_.emplace_back(Block{.first = static_cast<std::uint32_t>(size_)});
        const std::size_t geometries = instance.blas ? scene.blas[*instance.blas].geometries.size() : 0;
        if (!instance.blas || geometries == 0) continue;
        block.count = static_cast<std::uint32_t>(contribution + multiplier * (geometries - 1) + 1);
        block.first_group = first_group[*instance.blas];
        block.group_count = static_cast<std::uint32_t>(geometries);
        size_ += block.count;
    }
}

}  // namespace rayfuzz
