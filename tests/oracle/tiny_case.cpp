#include "tests/oracle/tiny_case.h"

#include <algorithm>
#include <utility>

namespace rayfuzz::test {
namespace {

float draw_distance(Random& random) {
    return random.draw_from({1.0F, 2.0F, 3.0F});
}

AnyHit draw_verdict(Random& random) {
    using enum AnyHit;
    return random.draw_chance(24) ? none : random.draw_from({accept, accept, accept, ignore, ignore, end_search});
}

Triangle draw_triangle(Random& random) {
    const float z = draw_distance(random);
    Triangle triangle{{{{-1, -1, z}, {-1, 3, z}, {3, -1, z}}}, draw_verdict(random)};
    if (random.draw_chance(4)) std::swap(triangle.vertices[1], triangle.vertices[2]);
    return triangle;
}

/// A report along its AABB is rounded, so its t ties with no other. `has_along_report` limits a case to one of them.
Box draw_box(Random& random, bool& has_along_report) {
    const float x = random.draw_chance(8) ? 4 : -1;
    Box box{{x, -1, random.draw_from({0.5F, 0.5F, 1.0F, 2.0F, 3.0F})}, {x + 2, 1, 4}};
    for (int count = random.draw_from({0, 1, 1, 1, 2, 2, 2, 3}); count > 0; --count) {
        Report report{Report::Placement::fixed, draw_distance(random), random.draw_from<std::uint16_t>({1, 2}),
                      draw_verdict(random)};
        if (random.draw_chance(8) && !std::exchange(has_along_report, true))
            report.placement = Report::Placement::along, report.value = 0.125F;
        box.reports.push_back(report);
    }
    return box;
}

/// Moves the triangles so that the ray is inside a micro-triangle of each level, and gives them micromaps.
void draw_micromaps(Random& random, Geometry& geometry) {
    const auto draw_state = [&] { return static_cast<OpacityState>(random.draw_index(4)); };
    MicromapLinkage& linkage = geometry.linkage.emplace();
    for (Triangle& triangle : geometry.triangles) {
        const Vec3 offset = random.draw_from<Vec3>({{0.625F, -1.25F, 0}, {-0.375F, -0.25F, 0}, {-1.75F, 0.375F, 0}});
        for (Vec3& vertex : triangle.vertices) vertex = vertex + offset;
        Micromap micromap{.level = random.draw_index(3)};
        std::generate_n(std::back_inserter(micromap.states), micromap.get_micro_triangle_count(), draw_state);
        triangle.micromap =
            random.draw_chance(4) ? MicromapIndex::make_special(draw_state()) : linkage.add_micromap(micromap);
    }
}

Ray draw_ray(Random& random, Api api) {
    using enum RayFlag;
    Ray ray{.direction = {0, 0, 1},
            .tmin = random.draw_from({0.0F, 0.0F, 0.0F, 0.0F, 1.0F, 2.0F}),
            .tmax = random.draw_from({infinity, infinity, infinity, 3.0F, 3.0F, 2.0F})};
    ray.flags.set(accept_first_hit_and_end_search, random.draw_chance(5));
    if (random.draw_chance(5))
        ray.flags |= random.draw_from({force_opaque, force_non_opaque, cull_opaque, cull_non_opaque});
    if (random.draw_chance(10))
        ray.flags |= random.draw_from({cull_back_facing_triangles, skip_triangles, skip_procedural_primitives});
    if (api == Api::query) {
        if (random.draw_chance(3)) ray.query_steps = static_cast<std::uint8_t>(random.draw_index(4));
    } else {
        ray.flags.set(skip_closest_hit_shader, random.draw_chance(12));
        ray.miss_shader = !random.draw_chance(12);
    }
    return ray;
}

}  // namespace

Case make_tiny_case(Random& random, Api api) {
    Case scene{.rays = {draw_ray(random, api)}};
    bool has_along_report = false;
    for (int count = random.draw_from({1, 2, 2, 2, 3, 3}); count > 0; --count) {
        if (scene.blas.empty() || !random.draw_chance(4)) {
            Geometry geometry{.kind = random.draw_chance(2) ? PrimitiveKind::box : PrimitiveKind::triangle,
                              .closest_hit = !random.draw_chance(12),
                              .null_hit_group = random.draw_chance(24)};
            geometry.flags.set(GeometryFlag::opaque, random.draw_chance(3));
            geometry.flags.set(GeometryFlag::no_duplicate_anyhit_invocation, random.draw_chance(3));
            scene.instances.push_back({.blas = scene.blas.size(), .mask = random.draw_chance(16) ? 0U : 1U});
            scene.blas.push_back({{geometry}});
        }
        Geometry& geometry = scene.blas.back().geometries[0];
        if (geometry.kind == PrimitiveKind::box)
            geometry.boxes.push_back(draw_box(random, has_along_report));
        else
            geometry.triangles.push_back(draw_triangle(random));
    }
    for (Instance& instance : scene.instances) {
        Geometry& geometry = scene.blas[instance.blas.value_or(0)].geometries[0];
        if (geometry.kind == PrimitiveKind::box || random.draw_chance(2)) continue;
        draw_micromaps(random, geometry);
        instance.flags.set(InstanceFlag::force_omm_2_state, random.draw_chance(5));
        instance.flags.set(InstanceFlag::disable_omms, random.draw_chance(8));
        scene.rays[0].flags.set(RayFlag::force_omm_2_state, random.draw_chance(5));
    }
    return scene;
}

}  // namespace rayfuzz::test
