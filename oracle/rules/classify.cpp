#include "oracle/rules/classify.h"

namespace rayfuzz {

RayFlags get_effective_flags(const Case& scene, const Ray& ray, Api api) {
    const RayFlags readable_flags = ray.flags | scene.program.constant_flags;
    return api == Api::pipeline ? readable_flags | as_ray_flags(scene.program.pipeline_flags) : readable_flags;
}

Classifier::Classifier(const PreparedScene& scene, const Ray& ray, Api api, InterpretationTracker& interpretations)
    : scene_(&scene),
      ray_(&ray),
      interpretations_(&interpretations),
      flags_(get_effective_flags(scene.source(), ray, api)),
      api_(api) {
    if (interpretations.requires_other(Ambiguity::page_cull_front)) flags_.remove(RayFlag::cull_front_facing_triangles);
    if (interpretations.requires_other(Ambiguity::page_missing_skips)) flags_.remove(ray.flags & skip_flags);
}

SurfaceProperties Classifier::get_surface(PrimitiveId id, std::optional<Tristate> clockwise) const {
    return get_surface_properties(scene_->instance(id.instance).source->flags, clockwise,
                                  {scene_->geometry(id).flags.has(GeometryFlag::opaque)},
                                  interpretations_->get_allowed());
}

/// Returns `surface.culling_flags` if a hit group without an any-hit shader counts as opaque.
RayFlags Classifier::get_culling_flags_by_hit_group(PrimitiveId id, const SurfaceProperties& surface) const {
    const bool has_any_hit =
        api_ == Api::query || scene_->table().get_record_group(id.instance, get_record(id)).any_hit;
    return surface.culling_flags.has(RayFlag::cull_non_opaque) && !has_any_hit
               ? surface.culling_flags ^ opacity_cull_flags
               : surface.culling_flags;
}

Rule Classifier::get_cull_rule(RayFlags culling_flags) const {
    if (!culling_flags.has(skip_flags))
        return culling_flags.has(face_cull_flags) ? Rule::facing_cull : Rule::opacity_cull;
    return (ray_->flags | scene_->source().program.constant_flags).has(culling_flags & skip_flags)
               ? Rule::flags_ray
               : Rule::flags_pipeline;
}

Classification Classifier::classify(PrimitiveId id, std::optional<Tristate> clockwise, OpacityStates states) const {
    if (states.empty()) return classify(id, get_surface(id, clockwise));
    Classification merged;
    bool may_be_culled = false;
    bool may_be_accepted = false;
    using enum OpacityState;
    for (const OpacityState state : {transparent, opaque, unknown_transparent, unknown_opaque}) {
        if (!states.has(state)) continue;
        const Classification next = classify_state(id, clockwise, state);
        if (next.disposition >= merged.disposition) merged = next;
        may_be_culled |= next.may_be_culled || next.disposition == Disposition::culled;
        may_be_accepted |= next.disposition == Disposition::accepted;
    }
    merged.may_be_culled = may_be_culled && merged.disposition != Disposition::culled;
    merged.may_skip_any_hit = may_be_accepted && merged.disposition == Disposition::any_hit;
    merged.has_uncertain_state = states != OpacityStates{merged.state};
    return merged;
}

Classification Classifier::classify_state(PrimitiveId id, std::optional<Tristate> clockwise, OpacityState state) const {
    const Instance& instance = *scene_->instance(id.instance).source;
    SurfaceProperties surface = get_surface(id, clockwise);
    const RayFlags geometry_culling_flags = get_culling_flags(id, surface);
    std::optional<Rule> drop_rule;
    if (!instance.flags.has(InstanceFlag::disable_omms)) {
        const bool is_two_state = is_unknown(state) && (flags_.has(RayFlag::force_omm_2_state) ||
                                                        instance.flags.has(InstanceFlag::force_omm_2_state));
        const Opacity opacity{state == OpacityState::opaque || is_two_state,
                              is_two_state ? Rule::omm_two_state : Rule::omm_state};
        const bool ignores_force_flags =
            !opacity.opaque && api_ == Api::query && interpretations_->requires_other(Ambiguity::omm_query_force);
        surface = get_surface_properties(
            instance.flags.without(ignores_force_flags ? InstanceFlag::force_opaque : InstanceFlags{}), clockwise,
            opacity, interpretations_->get_allowed());
        if (ignores_force_flags) surface.force_flags = {};
        if (state == OpacityState::transparent) drop_rule = Rule::omm_transparent;
        if (state == OpacityState::unknown_transparent && is_two_state) drop_rule = Rule::omm_two_state;
    } else if (surface.opacity.rule == Rule::opacity_geometry) {
        surface.opacity.rule = Rule::omm_disable;
    }

    const RayFlags culling_flags = get_culling_flags(id, surface);
    Classification classification = apply_ray_flags(id, surface, culling_flags & skip_flags);
    classification.state = state;
    const auto cull = [&](Rule rule) {
        classification.disposition = Disposition::culled;
        classification.rule = rule;
        return classification;
    };
    if (classification.disposition == Disposition::culled) return classification;
    if (drop_rule) return cull(*drop_rule);
    const Tristate face_cull = resolve_ambiguity(Ambiguity::omm_face_cull, culling_flags.has(face_cull_flags), false);
    if (face_cull == Tristate::yes) return cull(Rule::facing_cull);
    const Tristate opacity_cull = resolve_ambiguity(Ambiguity::omm_opacity_cull, culling_flags.has(opacity_cull_flags),
                                                    geometry_culling_flags.has(opacity_cull_flags));
    if (opacity_cull == Tristate::yes) return cull(Rule::opacity_cull);
    classification.may_be_culled = face_cull == Tristate::maybe || opacity_cull == Tristate::maybe;
    return classification;
}

/// Returns `maybe` if the results of the two interpretations differ and both are allowed.
Tristate Classifier::resolve_ambiguity(Ambiguity ambiguity, bool usual_result, bool other_result) const {
    if (usual_result == other_result || !interpretations_->allows(ambiguity, InterpretationKind::other))
        return to_tristate(usual_result);
    return interpretations_->requires_other(ambiguity) ? to_tristate(other_result) : Tristate::maybe;
}

}  // namespace rayfuzz
