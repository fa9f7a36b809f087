// Only values that differ from their defaults are written, so that a minimized case shows only its trigger.
#include <fmt/format.h>

#include "base/json.h"
#include "scene/io/case_io.h"
#include "scene/io/micromap_io.h"

namespace rayfuzz {
namespace {

template <class T>
Json value_to_json(const T& value) {
    if constexpr (std::is_enum_v<T>)
        return get_name(value);
    else
        return value;
}

Json value_to_json(float value) {
    return float_to_json(value);
}

template <class T>
Json value_to_json(const std::optional<T>& value) {
    return value ? value_to_json(*value) : Json();
}

template <Flag Enum>
Json value_to_json(FlagSet<Enum> flags) {
    constexpr bool is_lower_case = std::is_same_v<Enum, Read> || std::is_same_v<Enum, Action>;
    return to_json_array(get_flag_names(flags), is_lower_case ? to_lower : to_upper);
}

template <class Part, class T>
void write_non_default(Json& object, const char* key, const Part& part, T Part::* member) {
    if (part.*member != Part{}.*member) object[key] = value_to_json(part.*member);
}

void write_non_empty(Json& object, const char* key, Json value) {
    if (!value.empty()) object[key] = std::move(value);
}

Json transform_to_json(const Transform& transform) {
    return to_json_array(transform.row_major(), [](const auto& row) { return to_json_array(row, float_to_json); });
}

Json report_to_json(const Report& report) {
    Json object{{report.placement == Report::Placement::along ? "along" : "t", float_to_json(report.value)}};
    write_non_default(object, "hit_kind", report, &Report::hit_kind);
    write_non_default(object, "any_hit", report, &Report::any_hit);
    return object;
}

Json box_to_json(const Box& box) {
    Json object{{"min", vector_to_json(box.min)}, {"max", vector_to_json(box.max)}};
    write_non_empty(object, "reports", to_json_array(box.reports, report_to_json));
    return object;
}

template <class Primitive>
void write_any_hit(Json& object, const std::vector<Primitive>& primitives) {
    const auto differs = [&](const Primitive& primitive) { return primitive.any_hit != primitives[0].any_hit; };
    if (std::ranges::any_of(primitives, differs)) {
        object["any_hit"] =
            to_json_array(primitives, [](const Primitive& primitive) { return get_name(primitive.any_hit); });
    } else if (!primitives.empty()) {
        write_non_default(object, "any_hit", primitives[0], &Primitive::any_hit);
    }
}

Json layout_to_json(const Layout& layout) {
    Json object;
    write_non_default(object, "vertex_format", layout, &Layout::vertex_format);
    write_non_default(object, "index_format", layout, &Layout::index_format);
    write_non_default(object, "padding", layout, &Layout::padding);
    write_non_default(object, "offset", layout, &Layout::offset);
    write_non_default(object, "junk", layout, &Layout::junk);
    return object;
}

Json geometry_to_json(const Geometry& geometry) {
    Json object;
    write_non_default(object, "flags", geometry, &Geometry::flags);
    write_non_default(object, "closest_hit", geometry, &Geometry::closest_hit);
    write_non_default(object, "null_hit_group", geometry, &Geometry::null_hit_group);
    write_non_empty(object, "layout", layout_to_json(geometry.layout));
    if (geometry.transform) object["transform"] = transform_to_json(*geometry.transform);
    write_any_hit(object, geometry.triangles);
    write_any_hit(object, geometry.boxes);
    if (geometry.kind == PrimitiveKind::box) {
        object["aabbs"] = to_json_array(geometry.boxes, box_to_json);
    } else {
        object["triangles"] = to_json_array(
            geometry.triangles, [](const Triangle& t) { return to_json_array(t.vertices, vector_to_json); });
    }
    write_micromaps(object, geometry);
    return object;
}

Json build_to_json(const Build& build) {
    Json object;
    write_non_default(object, "flags", build, &Build::flags);
    write_non_empty(object, "steps", names_to_json(build.steps));
    write_non_default(object, "initial_scale", build, &Build::initial_scale);
    write_non_default(object, "dirty_memory", build, &Build::dirty_memory);
    return object;
}

Json blas_to_json(const Blas& blas) {
    Json object;
    write_non_empty(object, "build", build_to_json(blas.build));
    object["geometries"] = to_json_array(blas.geometries, geometry_to_json);
    return object;
}

Json instance_to_json(const Instance& instance) {
    Json object{{"blas", value_to_json(instance.blas)}};
    write_non_default(object, "flags", instance, &Instance::flags);
    write_non_default(object, "mask", instance, &Instance::mask);
    write_non_default(object, "id", instance, &Instance::id);
    write_non_default(object, "record_gap", instance, &Instance::record_gap);
    if (instance.transform != Transform{}) object["transform"] = transform_to_json(instance.transform);
    return object;
}

Json ray_to_json(const Ray& ray) {
    Json object{{"origin", vector_to_json(ray.origin)}, {"direction", vector_to_json(ray.direction)}};
    if (ray.tmin != 0 || std::signbit(ray.tmin)) object["tmin"] = float_to_json(ray.tmin);
    write_non_default(object, "tmax", ray, &Ray::tmax);
    write_non_default(object, "flags", ray, &Ray::flags);
    write_non_default(object, "mask", ray, &Ray::mask);
    write_non_default(object, "contribution", ray, &Ray::contribution);
    write_non_default(object, "multiplier", ray, &Ray::multiplier);
    write_non_default(object, "miss_index", ray, &Ray::miss_index);
    write_non_default(object, "miss_shader", ray, &Ray::miss_shader);
    write_non_default(object, "null_tlas", ray, &Ray::null_tlas);
    write_non_default(object, "reads", ray, &Ray::reads);
    write_non_default(object, "builtin", ray, &Ray::builtin);
    write_non_default(object, "actions", ray, &Ray::actions);
    write_non_default(object, "query_steps", ray, &Ray::query_steps);
    return object;
}

Json dispatch_to_json(const Dispatch& dispatch) {
    Json object;
    write_non_default(object, "dimensions", dispatch, &Dispatch::dimensions);
    write_non_default(object, "record_padding", dispatch, &Dispatch::record_padding);
    write_non_default(object, "indirect", dispatch, &Dispatch::indirect);
    return object;
}

Json transformation_to_json(const Transformation& transformation) {
    Json object{{"type", get_name(transformation.type)}};
    write_non_default(object, "stage", transformation, &Transformation::stage);
    write_non_default(object, "site", transformation, &Transformation::site);
    write_non_default(object, "size", transformation, &Transformation::size);
    write_non_default(object, "seed", transformation, &Transformation::seed);
    return object;
}

}  // namespace

Json case_to_json(const Case& scene) {
    Json object{{"format", format_version}};
    write_non_default(object, "probe", scene, &Case::probe);
    write_non_default(object, "pipeline_flags", scene.program, &Program::pipeline_flags);
    write_non_default(object, "constant_flags", scene.program, &Program::constant_flags);
    write_non_default(object, "deep", scene.program, &Program::deep);
    write_non_default(object, "library", scene.program, &Program::library);
    write_non_default(object, "shared_intersection", scene.program, &Program::shared_intersection);
    write_non_empty(object, "program", to_json_array(scene.program.transformations, transformation_to_json));
    write_non_empty(object, "dispatch", dispatch_to_json(scene.dispatch));
    write_non_empty(object, "tlas_build", build_to_json(scene.tlas_build));
    write_non_empty(object, "micromap_build", build_to_json(scene.micromap_build));
    object["blas"] = to_json_array(scene.blas, blas_to_json);
    object["instances"] = to_json_array(scene.instances, instance_to_json);
    object["rays"] = to_json_array(scene.rays, ray_to_json);
    return object;
}

Json batch_to_json(std::span<const Case> batch) {
    Json object = case_to_json(batch.back());
    write_non_empty(object, "preceded_by", to_json_array(batch.first(batch.size() - 1), case_to_json));
    return object;
}

}  // namespace rayfuzz
