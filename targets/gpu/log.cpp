#include "targets/gpu/log.h"

#include <bit>
#include <numeric>

#include "targets/target.h"

namespace rayfuzz::gpu {
namespace {

/// `id` comes from the driver, so it may name no primitive. The oracle reports that whatever the result is.
PrimitiveKind find_primitive_kind(const Case& scene, const PrimitiveId& id) {
    if (id.instance >= scene.instances.size() || !scene.instances[id.instance].blas) return PrimitiveKind::box;
    const std::vector<Geometry>& geometries = scene.blas[*scene.instances[id.instance].blas].geometries;
    return id.geometry < geometries.size() ? geometries[id.geometry].kind : PrimitiveKind::box;
}

Fields get_written_fields(const Case& scene, const Ray& ray, const Event& event, Api api) {
    if (event.stage == Stage::self_check) return {};
    const PrimitiveKind kind =
        is_position_fetch(ray.builtin) ? find_primitive_kind(scene, event.id) : PrimitiveKind::triangle;
    const Fields fields = get_logged_fields(ray, event.stage, api, kind);
    const bool is_procedural_query_hit = event.stage == Stage::closest_hit && event.answer != 0;
    return is_procedural_query_hit ? fields.without(Field::hit_kind | Field::attributes) : fields;
}

}  // namespace

// This is a stable counting sort by ray. One ray's shaders run sequentially, so its log slots are in execution order.
void LogReader::read(std::span<const Event> log, std::uint32_t ray_count) {
    ray_offsets_.assign(ray_count + 2, 0);
    for (const Event& event : log) {
        const auto stage = static_cast<std::uint8_t>(event.stage);
        if (event.ray - first_ray_ >= ray_count || !std::has_single_bit(stage) || event.stage > Stage::self_check) {
            throw TargetError("the shaders' log holds an entry that they never write");
        }
        ++ray_offsets_[event.ray - first_ray_ + 2];
    }
    std::partial_sum(ray_offsets_.begin(), ray_offsets_.end(), ray_offsets_.begin());
    sorted_slots_.resize(log.size());
    for (std::uint32_t slot = 0; slot < log.size(); ++slot)
        sorted_slots_[ray_offsets_[log[slot].ray - first_ray_ + 1]++] = slot;

    for (std::uint32_t i = 0; i < ray_count; ++i) {
        if (traces_[case_index_].get_ray_count() == cases_[case_index_].rays.size()) ++case_index_;
        Trace& trace = traces_[case_index_];
        const Ray& ray = cases_[case_index_].rays[trace.get_ray_count()];
        for (std::uint32_t next = ray_offsets_[i]; next < ray_offsets_[i + 1]; ++next) {
            Event& event = trace.events.emplace_back(log[sorted_slots_[next]]);
            event.ray = 0;
            event.has = get_written_fields(cases_[case_index_], ray, event, trace.recording.api)
                            .without(omitted_fields_[case_index_]);
        }
        trace.end_ray();
    }
    first_ray_ += ray_count;
}

}  // namespace rayfuzz::gpu
