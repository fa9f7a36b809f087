// An Embree reproducer does not implement the DXR flags. It gets a list of the hits that the flags accept, and checks
// Embree's intersection results against that list.
#include <fmt/format.h>

#include "reports/reproducers/literals.h"
#include "reports/reproducers/template_data.h"
#include "scene/identical_rays.h"

namespace rayfuzz::reproducers {
namespace {

/// Returns one row for each primitive, with every position multiplied by `scale`.
std::vector<std::string> format_primitive_rows(const Geometry& geometry, float scale) {
    std::vector<std::string> rows;
    rows.reserve(geometry.size());
    const auto format_point = [&](Vec3 point) {
        return format_float_literals(geometry.transform ? geometry.transform->point(point * scale) : point * scale);
    };
    for (const Triangle& triangle : geometry.triangles)
        rows.push_back(fmt::format("{},  {},  {}", format_point(triangle.vertices[0]),
                                   format_point(triangle.vertices[1]), format_point(triangle.vertices[2])));
    for (const Box& box : geometry.boxes) {
        const Vec3 center = (box.min + box.max) * 0.5F;
        rows.push_back(fmt::format("{},  {}", format_point(box.is_inverted() ? center : box.min),
                                   format_point(box.is_inverted() ? center : box.max)));
    }
    return rows;
}

Json make_scene_settings(const Build& build) {
    const bool fast_trace = build.flags.has(BuildFlag::prefer_fast_trace);
    const bool fast_build = build.flags.has(BuildFlag::prefer_fast_build);
    return {{"flags", fmt::format("RTCSceneFlags(RTC_SCENE_FLAG_{}{}{})", fast_trace || fast_build ? "NONE" : "ROBUST",
                                  build.flags.has(BuildFlag::minimize_memory) ? " | RTC_SCENE_FLAG_COMPACT" : "",
                                  build.flags.has(BuildFlag::allow_update) ? " | RTC_SCENE_FLAG_DYNAMIC" : "")},
            {"quality", fast_trace                         ? "HIGH"
                        : fast_build || build.has_update() ? "LOW"
                                                           : "MEDIUM"},
            {"has_update", build.has_update()}};
}

Json make_embree_blas_data(const Blas& blas) {
    return {{"build", make_scene_settings(blas.build)},
            {"geometries", to_json_array(blas.geometries, [&](const Geometry& geometry) {
                 return Json{{"is_aabbs", geometry.kind == PrimitiveKind::box},
                             {"rows", format_primitive_rows(geometry, 1)},
                             {"initial_rows", format_primitive_rows(geometry, blas.build.initial_scale)}};
             })}};
}

std::string format_id_literal(PrimitiveId id) {
    return fmt::format("{{{}, {}, {}}}", id.instance, id.geometry, id.primitive);
}

/// The barycentrics are known only if one of `expected_events` has them.
Json make_hit_data(const PredictedHit& hit, std::span<const Event> expected_events) {
    const auto event = std::ranges::find_if(
        expected_events, [&](const Event& other) { return other.id == hit.id && other.has.has(Field::attributes); });
    const bool has_barycentrics = !hit.report && event != expected_events.end();
    return {{"id", format_id_literal(hit.id)},
            {"t", format_float_literal(hit.t)},
            {"is_accepted", hit.in_range && hit.disposition != Disposition::culled && hit.verdict != AnyHit::ignore},
            {"barycentrics", has_barycentrics ? format_float_literals(event->attributes) : "NAN, NAN"}};
}

bool is_shadow_ray(const Case& scene, const Ray& ray) {
    const RayFlags flags = ray.flags | scene.program.constant_flags;
    return flags.has(RayFlag::accept_first_hit_and_end_search) && flags.has(RayFlag::skip_closest_hit_shader);
}

/// Returns the packet size that the Embree target uses for `scene`.
std::uint32_t get_packet_size(const Case& scene) {
    const auto is_repeat = [](const std::optional<std::uint32_t>& previous) { return previous.has_value(); };
    if (scene.dispatch.dimensions == 1 || std::ranges::any_of(find_identical_rays(scene.rays), is_repeat)) return 1;
    if (scene.dispatch.dimensions == 2) return 4;
    return scene.rays.size() % 2 == 0 ? 8 : 16;
}

}  // namespace

Json make_embree_data(const RayComparison& comparison) {
    const Case& scene = *comparison.scene;
    const std::uint32_t packet_size = get_packet_size(scene);
    const std::uint32_t first_ray = comparison.ray_index - comparison.ray_index % packet_size;
    const std::vector<RayPrediction> predictions = predict(scene, comparison.recording);
    Json rays = Json::array();
    for (std::size_t i = first_ray; i < std::min<std::size_t>(first_ray + packet_size, scene.rays.size()); ++i) {
        const Ray& ray = scene.rays[i];
        const auto events = std::span(comparison.expected_events)
                                .first(i == comparison.ray_index ? comparison.expected_events.size() : 0);
        rays.push_back({{"origin", format_float_literals(ray.origin)},
                        {"direction", format_float_literals(ray.direction)},
                        {"tmin", format_float_literal(ray.tmin)},
                        {"tmax", format_float_literal(ray.tmax)},
                        {"mask", ray.null_tlas ? 0 : ray.mask & 0xFF},
                        {"is_shadow_ray", is_shadow_ray(scene, ray)},
                        {"hits", to_json_array(predictions[i].hits,
                                               [&](const PredictedHit& hit) { return make_hit_data(hit, events); })}});
    }
    Json instances = make_instance_data(scene, Profile::dxr, false);
    for (std::size_t i = 0; const Json& initial : make_instance_data(scene, Profile::dxr, true))
        instances[i++]["initial_transform"] = initial["transform"];
    return {
        {"blases", to_json_array(scene.blas, make_embree_blas_data)},
        {"has_blas_update", std::ranges::any_of(scene.blas, [](const Blas& blas) { return blas.build.has_update(); })},
        {"has_aabbs", std::ranges::any_of(scene.blas,
                                          [](const Blas& blas) {
                                              return std::ranges::count(blas.geometries, PrimitiveKind::box,
                                                                        &Geometry::kind) > 0;
                                          })},
        {"tlas", make_scene_settings(scene.tlas_build)},
        {"instances", instances},
        {"rays", rays},
        {"packet_size", packet_size},
        {"checked_ray", comparison.ray_index - first_ray},
        {"is_shadow_ray", is_shadow_ray(scene, comparison.get_ray())},
        {"is_coherent", scene.rays[first_ray].flags.has(RayFlag::coherent_rays_hint)},
        {"is_decided", comparison.prediction.is_decided},
        {"legal_outcomes", to_json_array(comparison.prediction.outcomes, [](const Outcome& outcome) -> std::string {
             return outcome.hit ? format_id_literal(outcome.hit->id) : "NO_HIT";
         })}};
}

}  // namespace rayfuzz::reproducers
