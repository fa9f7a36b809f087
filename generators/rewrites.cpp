#include "generators/rewrites.h"

#include <utility>

#include "generators/ray_geometry.h"
#include "scene/features.h"
#include "scene/shader_table.h"

namespace rayfuzz {

ReductionStep make_distance_scaling_step(float factor) {
    return [=](Case& scene) {
        for (Ray& ray : scene.rays) {
            ray.direction = ray.direction * (1 / factor);
            ray.tmin *= factor;
            ray.tmax *= factor;
        }
        visit_geometries(scene, [=](Geometry& geometry, const ObjectSpaceRay& /*ray*/) {
            for (Box& box : geometry.boxes) {
                for (Report& report : box.reports)
                    report.value *= report.placement == Report::Placement::fixed ? factor : 1;
            }
        });
    };
}

void bake_geometry_transforms(Case& scene) {
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            if (!geometry.transform) continue;
            for (Triangle& triangle : geometry.triangles) {
                for (Vec3& vertex : triangle.vertices) vertex = geometry.transform->point(vertex);
            }
            geometry.transform.reset();
            geometry.layout.vertex_format = {};
        }
    }
}

void separate_reports(Case& scene) {
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            for (const Box& box : std::exchange(geometry.boxes, {})) {
                if (box.reports.empty()) geometry.boxes.push_back(box);
                for (const Report& report : box.reports)
                    geometry.boxes.push_back({box.min, box.max, box.any_hit, {report}});
            }
        }
    }
}

bool replace_ray_flag(Case& scene, RayFlag from, RayFlag to) {
    bool was_found = false;
    const auto replace = [&](RayFlags& flags) {
        if (!flags.has(from)) return;
        flags = flags.without(from) | to;
        was_found = true;
    };
    replace(scene.program.constant_flags);
    for (Ray& ray : scene.rays) replace(ray.flags);
    return was_found;
}

void move_opacity_into_geometry(Case& scene) {
    constexpr RayFlags forces = RayFlag::force_opaque | RayFlag::force_non_opaque;
    const RayFlags by_ray = (scene.rays[0].flags | scene.program.constant_flags) & forces;
    for (Ray& ray : scene.rays) ray.flags.remove(forces);
    scene.program.constant_flags.remove(forces);
    for (Instance& instance : scene.instances) {
        const InstanceFlags by_instance =
            instance.flags & (InstanceFlag::force_opaque | InstanceFlag::force_non_opaque);
        instance.flags.remove(by_instance);
        if (!instance.blas || (by_ray.empty() && by_instance.empty())) continue;
        const bool opaque =
            by_ray.empty() ? by_instance.has(InstanceFlag::force_opaque) : by_ray.has(RayFlag::force_opaque);
        for (Geometry& geometry : scene.blas[*instance.blas].geometries)
            geometry.flags.set(GeometryFlag::opaque, opaque);
    }
}

void replace_missing_shaders_with_opacity(Case& scene) {
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            if (!get_hit_group(geometry).any_hit) geometry.flags |= GeometryFlag::opaque;
        }
    }
    remove_feature(scene, Feature::no_any_hit);
    remove_feature(scene, Feature::null_hit_group);
}

void move_winding_into_vertices(Case& scene) {
    for (Instance& instance : scene.instances) {
        if (!instance.blas || !instance.flags.has(InstanceFlag::triangle_front_counterclockwise)) continue;
        instance.flags.remove(InstanceFlag::triangle_front_counterclockwise);
        for (Geometry& geometry : scene.blas[*instance.blas].geometries) {
            for (Triangle& triangle : geometry.triangles) std::swap(triangle.vertices[1], triangle.vertices[2]);
        }
    }
}

void move_constant_flags_into_rays(Case& scene) {
    const RayFlags added =
        std::exchange(scene.program.constant_flags, {}) | as_ray_flags(std::exchange(scene.program.pipeline_flags, {}));
    for (Ray& ray : scene.rays) ray.flags |= added;
}

void move_into_object_space(Case& scene, std::size_t instance_index) {
    const Transform to_world = scene.instances[instance_index].transform;
    const DTransform to_object = to_world.as<double>().inverse();
    for (Ray& ray : scene.rays) {
        ray.origin = to_object.point(ray.origin.as<double>()).as<float>();
        ray.direction = to_object.direction(ray.direction.as<double>()).as<float>() + Vec3{};
    }
    for (Instance& instance : scene.instances) instance.transform = {};
}

void normalize_scale(Case& scene) {
    const float scale = std::ldexp(1.0F, -std::ilogb(get_max_norm(scene.rays[0].direction)));
    for (Ray& ray : scene.rays) {
        ray.origin = ray.origin * scale;
        ray.direction = ray.direction * scale;
    }
    for (Instance& instance : scene.instances) instance.transform.translation = instance.transform.translation * scale;
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            if (geometry.transform) geometry.transform->translation = geometry.transform->translation * scale;
            for (Triangle& triangle : geometry.triangles) {
                for (Vec3& vertex : triangle.vertices) vertex = vertex * scale;
            }
            for (Box& box : geometry.boxes) box = {box.min * scale, box.max * scale, box.any_hit, box.reports};
        }
    }
}

void move_reflections_into_positions(Case& scene, std::size_t axis) {
    const auto negate_column = [=](Transform& transform) {
        for (Vec3& row : transform.rows) row[axis] = 0 - row[axis];
    };
    const auto negate_positions = [=](Geometry& geometry) {
        for (Triangle& triangle : geometry.triangles) {
            for (Vec3& vertex : triangle.vertices) vertex[axis] = 0 - vertex[axis];
        }
        for (Box& box : geometry.boxes) box.min[axis] = 0 - std::exchange(box.max[axis], 0 - box.min[axis]);
    };
    for (Instance& instance : scene.instances) {
        if (!instance.blas || instance.transform.determinant() > 0) continue;
        negate_column(instance.transform);
        for (Geometry& geometry : scene.blas[*instance.blas].geometries) {
            if (geometry.transform) continue;
            negate_positions(geometry);
            for (Triangle& triangle : geometry.triangles) std::swap(triangle.vertices[1], triangle.vertices[2]);
        }
    }
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            if (!geometry.transform || !(geometry.transform->determinant() < 0)) continue;
            negate_column(*geometry.transform);
            negate_positions(geometry);
        }
    }
}

void use_half_floats(Case& scene) {
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            if (!get_vertex_encoding(geometry.layout.vertex_format).is_normalized()) continue;
            geometry.layout.vertex_format = VertexFormat::r16g16b16a16_float;
            for (Triangle& triangle : geometry.triangles) {
                for (Vec3& vertex : triangle.vertices) vertex = quantize(geometry.layout.vertex_format, vertex);
            }
        }
    }
}

void move_origin_to_tmin(Case& scene) {
    Ray& ray = scene.rays[0];
    const float tmin = std::exchange(ray.tmin, 0.0F);
    ray.origin = ray.origin + ray.direction * tmin;
    ray.tmax -= tmin;
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            for (Box& box : geometry.boxes) {
                for (Report& report : box.reports)
                    report.value -= report.placement == Report::Placement::fixed ? tmin : 0;
            }
        }
    }
}

void round_rays(Case& scene, float step) {
    const auto round_to_step = [&](Vec3 v) {
        return Vec3{std::rint(v.x / step), std::rint(v.y / step), std::rint(v.z / step)} * step + Vec3{};
    };
    for (Ray& ray : scene.rays) {
        ray.origin = round_to_step(ray.origin);
        ray.direction = round_to_step(ray.direction);
    }
}

}  // namespace rayfuzz
