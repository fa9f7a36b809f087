#include "triage/diagnosis.h"

#include "execution/driver_output.h"
#include "oracle/predict.h"

namespace rayfuzz {
namespace {

using IndexField = std::uint32_t PrimitiveId::*;

/// Returns whether the events become legal when `field` of the first primitive that they name is changed, to a value
/// below `limit`.
bool is_repaired_by_renaming(const Case& single_ray_case, const Failure& failure, IndexField field, std::uint32_t limit,
                             const Recording& recording, const Pins& pins) {
    const auto named = std::ranges::find_if(failure.seen, &Event::has_primitive_id);
    for (std::uint32_t value = 0; value < limit && named != failure.seen.end(); ++value) {
        Trace trace{.recording = recording};
        trace.add_ray(failure.seen);
        for (Event& event : trace.events) {
            if (event.has_primitive_id() && event.id == named->id) event.id.*field = value;
        }
        if (check(single_ray_case, trace, pins).empty()) return true;
    }
    return false;
}

/// An event with a wrong index describes another primitive, so it can violate almost any rule.
std::optional<Symptom> find_wrong_index(const Failure& failure, const Case& scene, const Recording& recording,
                                        const Pins& pins) {
    constexpr std::size_t max_part_count = 6;
    const std::size_t part_count = std::max(scene.instances.size(), scene.get_primitive_count());
    if (failure.is_fatal() || scene.rays.size() > 1 || part_count > max_part_count) return std::nullopt;
    // If the ray intersects two primitives, another index can make a trace legal by coincidence.
    const std::vector<PredictedHit> hits = predict(scene, recording, pins)[0].hits;
    if (std::ranges::any_of(hits, [&](const PredictedHit& hit) { return hit.id != hits[0].id; })) return std::nullopt;
    // An empty geometry has an index too.
    const auto limit = static_cast<std::uint32_t>(part_count + 1);
    for (const auto& [field, symptom] : {std::pair{&PrimitiveId::instance, Symptom::wrong_instance_index},
                                         {&PrimitiveId::geometry, Symptom::wrong_geometry_index},
                                         {&PrimitiveId::primitive, Symptom::wrong_primitive_index}}) {
        if (is_repaired_by_renaming(scene, failure, field, limit, recording, pins)) return symptom;
    }
    return std::nullopt;
}

Signature make_signature(const Failure& failure, Symptom symptom, Features features, const Recording& recording) {
    Signature signature{.kind = failure.kind,
                        .rule = failure.rule,
                        .symptom = symptom,
                        .trigger = features - ordinary_features(),
                        .api = recording.api,
                        .api_call = failure.api_call};
    if (features.has(Feature::triangles) != features.has(Feature::boxes))
        signature.primitive_type = features.has(Feature::boxes) ? PrimitiveKind::box : PrimitiveKind::triangle;
    if (symptom <= Symptom::wrong_value && failure.event < failure.seen.size())
        signature.stage = failure.seen[failure.event].stage;

    if (failure.kind == FailureKind::crash) signature.assertion = find_assertion(failure.message);
    for (const std::string& frame : failure.stack) {
        // Whether a wild pointer leads to mapped memory varies from run to run.
        if (frame == "<invalid address>") continue;
        std::string normalized = normalize_frame(frame);
        if (signature.top_frames.empty() || signature.top_frames.back() != normalized)
            signature.top_frames.push_back(std::move(normalized));
        if (signature.top_frames.size() == Signature::top_frame_count) break;
    }
    return signature;
}

}  // namespace

Signature diagnose_failure(const Failure& failure, std::span<const Case> batch, const Recording& recording,
                           const Pins& pins) {
    const Symptom symptom =
        find_wrong_index(failure, batch[failure.scene], recording, pins).value_or(get_symptom(failure.rule));
    Signature signature = make_signature(failure, symptom, get_features(batch), recording);
    // Dirty memory makes a bug visible, or turns it into a crash, but it is seldom the bug itself.
    if (signature.trigger.size() > 1) signature.trigger.remove(Feature::dirty_memory);
    return signature;
}

Signature get_suspected_signature(const Failure& failure, const Case& scene, const Recording& recording) {
    std::span rays = scene.rays;
    if (!failure.is_fatal()) {
        // A ray that is nested in the failing one, or in which it is nested, runs in the same shaders.
        const auto is_nested = [&](std::size_t i) { return i < rays.size() && rays[i].actions.has(Action::nested); };
        const std::size_t first = is_nested(failure.ray) ? failure.ray - 1 : failure.ray;
        rays = rays.subspan(first, is_nested(first + 1) ? 2 : 1);
    }
    return make_signature(failure, get_symptom(failure.rule), get_features(scene, rays), recording);
}

std::string normalize_frame(std::string_view frame) {
    const std::size_t offset = frame.rfind("+0x");
    if (offset == std::string_view::npos) return std::string(frame);
    const std::string_view library = frame.substr(0, offset);
    const std::size_t extension = library.find(".so.");
    return std::string(extension == std::string_view::npos ? library : library.substr(0, extension + 3));
}

}  // namespace rayfuzz
