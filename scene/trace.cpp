#include "scene/trace.h"

namespace rayfuzz {

Fields get_logged_fields(const Ray& ray, Stage stage, Api api, PrimitiveKind kind) {
    const bool pipeline = api == Api::pipeline;
    Fields fields;
    if (stage == Stage::self_check) return fields;
    const auto log = [&](Field field, Read read, bool possible = true) {
        fields.set(field, possible && ray.reads.has(read));
    };
    if (stage == Stage::report) {
        log(Field::accepted, Read::report_result, pipeline);
        log(Field::t_current, Read::t_after_report);
        return fields.empty() ? fields : fields | Field::t;
    }
    log(Field::payload, Read::payload, pipeline && stage != Stage::intersection);
    if (stage == Stage::done) return fields;

    log(Field::ray_flags, Read::ray_flags);
    log(Field::record, Read::record, pipeline || stage != Stage::miss);
    if (stage == Stage::miss) {
        log(Field::t_current, Read::t_current);
        fields.set(Field::builtin, ray.builtin != Builtin::none && ray.builtin < Builtin::object_ray_origin);
        return fields;
    }
    log(Field::instance_id, Read::instance_id);
    const bool is_triangle = kind == PrimitiveKind::triangle && stage != Stage::intersection;
    fields.set(Field::builtin, ray.builtin != Builtin::none && (is_triangle || !is_position_fetch(ray.builtin)));
    if (stage == Stage::intersection) {
        log(Field::t_current, Read::t_current);
        fields.set(Field::opaque, !pipeline);
        return fields;
    }
    log(Field::attributes, Read::attributes);
    log(Field::t_current, Read::t_current, !pipeline && stage == Stage::any_hit);
    return fields | Field::t | Field::hit_kind;
}

}  // namespace rayfuzz
