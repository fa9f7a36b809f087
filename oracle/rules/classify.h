// Applies the flags, masks and shader table to an intersected primitive. Both `predict` and `check` use this.
#pragma once

#include "base/name_table.h"
#include "oracle/geometry/micromap_lookup.h"
#include "oracle/geometry/prepared_scene.h"
#include "oracle/rules/surface_properties.h"

namespace rayfuzz {

enum class Disposition : std::uint8_t { culled, accepted, any_hit };
NameTable<Disposition> get_name_table(Disposition);

struct Classification {
    Disposition disposition = Disposition::culled;
    Rule rule = Rule::mask_and;
    bool opaque = false;
    bool no_duplicate = false;
    bool closest_hit = false;  ///< Whether the closest hit shader runs if this is the final hit.
    bool null_group = false;
    std::uint16_t hit_kind = 0;  ///< For a triangle only. It is 0 if the facing is uncertain.
    std::uint32_t record = 0;

    // A triangle with a micromap can have several legal dispositions. `disposition` is the last in enumeration order.
    bool may_be_culled = false;
    bool may_skip_any_hit = false;
    bool has_uncertain_state = false;  ///< Rounding decides between micro-triangles that have different states.
    OpacityState state = OpacityState::transparent;  ///< The state that gives `disposition`.

    /// Returns whether rounding decides the disposition.
    bool is_uncertain() const { return has_uncertain_state && (may_be_culled || may_skip_any_hit); }
};

/// Returns the union of the ray flags, the constant flags and, for TraceRay, the pipeline flags.
RayFlags get_effective_flags(const Case& scene, const Ray& ray, Api api);

inline bool is_visible(const Instance& instance, const Ray& ray) {
    return (instance.mask & ray.mask & 0xFF) != 0;
}

class Classifier {
public:
    Classifier() = default;
    Classifier(const PreparedScene& scene, const Ray& ray, Api api, InterpretationTracker& interpretations);

    /// `clockwise` is the winding of a triangle as seen from the ray origin. It is empty for an AABB. `states` are the
    /// possible results of the micromap lookup, and empty if the primitive has no micromap.
    Classification classify(PrimitiveId id, std::optional<Tristate> clockwise, OpacityStates states = {}) const;

    /// Classifies a primitive without a micromap, given the result of `get_surface`.
    RAYFUZZ_INLINE Classification classify(PrimitiveId id, const SurfaceProperties& surface) const {
        return apply_ray_flags(id, surface, get_culling_flags(id, surface));
    }

    /// The result is the same for all rays with the same interpretations, and for all primitives of a geometry.
    SurfaceProperties get_surface(PrimitiveId id, std::optional<Tristate> clockwise) const;

    /// Returns the flags of the ray that cull a surface whose `culling_flags` has them, whatever its hit group is.
    RayFlags get_unconditional_culling_flags() const {
        return flags_.without(interpretations_->requires_other(Ambiguity::missing_any_hit) ? opacity_cull_flags
                                                                                           : RayFlags{});
    }

    /// Returns the result of the any-hit shader whose script is `scripted`, or `none` if that shader does not run.
    AnyHit get_any_hit_verdict(PrimitiveId id, const Classification& classification, AnyHit scripted) const;

private:
    /// Returns the flags of the ray that cull `surface`.
    RayFlags get_culling_flags(PrimitiveId id, const SurfaceProperties& surface) const {
        return flags_ & (interpretations_->requires_other(Ambiguity::missing_any_hit)
                             ? get_culling_flags_by_hit_group(id, surface)
                             : surface.culling_flags);
    }

    Classification apply_ray_flags(PrimitiveId id, const SurfaceProperties& surface, RayFlags culling_flags) const;
    Classification classify_state(PrimitiveId id, std::optional<Tristate> clockwise, OpacityState state) const;
    RayFlags get_culling_flags_by_hit_group(PrimitiveId id, const SurfaceProperties& surface) const;
    Rule get_cull_rule(RayFlags culling_flags) const;
    std::uint32_t get_record(PrimitiveId id) const;
    Tristate resolve_ambiguity(Ambiguity ambiguity, bool usual_result, bool other_result) const;

    const PreparedScene* scene_ = nullptr;
    const Ray* ray_ = nullptr;
    InterpretationTracker* interpretations_ = nullptr;
    RayFlags flags_;
    Api api_ = Api::pipeline;
};

inline std::uint32_t Classifier::get_record(PrimitiveId id) const {
    return scene_->table().get_first_record(id.instance) +
           (api_ == Api::query ? 0 : (ray_->contribution & 15) + (ray_->multiplier & 15) * id.geometry);
}

RAYFUZZ_INLINE Classification Classifier::apply_ray_flags(PrimitiveId id, const SurfaceProperties& surface,
                                                          RayFlags culling_flags) const {
    // A query has no hit groups, so every non-opaque candidate is returned to the shader.
    static constexpr HitGroup query_group{.null = false, .any_hit = true, .closest_hit = true};
    const std::uint32_t record = get_record(id);
    const HitGroup group = api_ == Api::query ? query_group : scene_->table().get_record_group(id.instance, record);
    const bool is_forced = flags_.has(surface.force_flags);
    const bool opaque = is_forced ? flags_.has(RayFlag::force_opaque) : surface.opacity.opaque;
    Classification classification{
        .disposition = opaque || !group.any_hit ? Disposition::accepted : Disposition::any_hit,
        .rule = is_forced ? Rule::opacity_ray_overrides_instance : surface.opacity.rule,
        .opaque = opaque,
        .no_duplicate = scene_->geometry(id).flags.has(GeometryFlag::no_duplicate_anyhit_invocation),
        .closest_hit = group.closest_hit && !flags_.has(RayFlag::skip_closest_hit_shader),
        .null_group = group.null,
        .hit_kind = surface.hit_kind,
        .record = record};
    if (!group.any_hit && !opaque) classification.rule = group.null ? Rule::shader_null : Rule::opacity_commit;
    if (const bool is_masked = !is_visible(*scene_->instance(id.instance).source, *ray_);
        is_masked || !culling_flags.empty()) {
        classification.disposition = Disposition::culled;
        classification.rule = is_masked ? Rule::mask_and : get_cull_rule(culling_flags);
    }
    return classification;
}

RAYFUZZ_INLINE AnyHit Classifier::get_any_hit_verdict(PrimitiveId id, const Classification& classification,
                                                      AnyHit scripted) const {
    if (classification.disposition != Disposition::any_hit) return AnyHit::none;
    if (scripted != AnyHit::none) return scripted;
    return api_ == Api::query
               ? AnyHit::accept
               : scene_->table().resolve_any_hit(id.instance, id.geometry, classification.record, scripted);
}

}  // namespace rayfuzz
