// The sentences that name the flag which decides a cull or an opacity.
#include "oracle/explanation/hit_sentences.h"
#include "scene/flag_spelling.h"

namespace rayfuzz {

std::string HitDescriber::describe_ray_flag(RayFlags flags) const {
    const Program& program = candidates_.scene().source().program;
    if (const RayFlags set = candidates_.ray().flags & flags; !set.empty())
        return format_flags(set, recording_.profile) + " is set on the ray";
    if (const RayFlags set = program.constant_flags & flags; !set.empty())
        return format_flags(set, recording_.profile) + " is among the constant flags of the program";
    return format_flags(program.pipeline_flags & PipelineFlags::from_bits(flags.bits()), recording_.profile) +
           " is set on the pipeline";
}

std::string HitDescriber::describe_instance_flag(const Candidate& hit, InstanceFlags flags) const {
    return fmt::format("{} is set on instance {}", format_flags(get_instance(hit).flags & flags, recording_.profile),
                       hit.id.instance);
}

std::string HitDescriber::describe_cull(const Candidate& hit) const {
    const bool is_triangle = hit.kind == Candidate::Kind::triangle;
    const auto describe_ambiguity = [&](Ambiguity ambiguity) {
        return !candidates_.scene().geometry(hit.id).linkage || !open_ambiguities_.has(ambiguity)
                   ? ""
                   : fmt::format(" DXR leaves this cull open for a triangle with a micromap ({}).",
                                 get_name(ambiguity));
    };
    switch (hit.classification.rule) {
        case Rule::mask_and:
            return fmt::format(
                "It is masked out, because the mask {:#04x} of instance {} and the mask {:#04x} of the ray have no bit "
                "in common.",
                get_instance(hit).mask & 0xFF, hit.id.instance, candidates_.ray().mask & 0xFF);
        case Rule::facing_cull:
            return fmt::format("It is culled, because {}. {}{}", describe_ray_flag(face_cull_flags),
                               describe_facing(hit), describe_ambiguity(Ambiguity::omm_face_cull));
        case Rule::opacity_cull:
            return fmt::format("It is culled, because {}. {}{}", describe_ray_flag(opacity_cull_flags),
                               describe_opacity(hit),
                               hit.classification.state == OpacityState::transparent ||
                                       get_instance(hit).flags.has(InstanceFlag::disable_omms)
                                   ? ""
                                   : describe_ambiguity(Ambiguity::omm_opacity_cull));
        case Rule::omm_transparent:
        case Rule::omm_two_state:
            return fmt::format("It is dropped, because {}. No force flag restores such a hit.",
                               describe_unforced_opacity(hit));
        default:
            return fmt::format(
                "It is culled, because {}.",
                describe_ray_flag(is_triangle ? RayFlag::skip_triangles : RayFlag::skip_procedural_primitives));
    }
}

std::string HitDescriber::describe_facing(const Candidate& hit) const {
    const bool is_flipped = get_instance(hit).flags.has(InstanceFlag::triangle_front_counterclockwise);
    return fmt::format(
        "It is a {} face, because its vertices appear {} from the ray origin in object space{}.",
        hit.hit_kind == hit_kind_front_face ? "front" : "back",
        hit.clockwise == Tristate::yes ? "clockwise" : "counterclockwise",
        is_flipped ? ", and " + describe_instance_flag(hit, InstanceFlag::triangle_front_counterclockwise) : "");
}

/// Names the flag of the highest precedence, and the one that it overrides.
std::string HitDescriber::describe_opacity(const Candidate& hit) const {
    constexpr RayFlags ray_force_flags = RayFlag::force_opaque | RayFlag::force_non_opaque;
    constexpr InstanceFlags instance_force_flags = InstanceFlag::force_opaque | InstanceFlag::force_non_opaque;
    std::vector<std::string> causes;
    if (get_ray_flags().has(ray_force_flags)) causes.push_back(describe_ray_flag(ray_force_flags));
    if (get_instance(hit).flags.has(instance_force_flags))
        causes.push_back(describe_instance_flag(hit, instance_force_flags));
    causes.push_back(describe_unforced_opacity(hit));
    return fmt::format("It is {}, because {}{}.", hit.classification.opaque ? "opaque" : "non-opaque", causes[0],
                       causes.size() > 1 ? ". That takes precedence over the fact that " + causes[1] : "");
}

std::string HitDescriber::describe_unforced_opacity(const Candidate& hit) const {
    const Geometry& geometry = candidates_.scene().geometry(hit.id);
    const InstanceFlags instance_flags = get_instance(hit).flags;
    if (!geometry.linkage || instance_flags.has(InstanceFlag::disable_omms)) {
        return fmt::format("{} is {} on geometry {}{}", format_flag(GeometryFlag::opaque, recording_.profile),
                           geometry.flags.has(GeometryFlag::opaque) ? "set" : "not set", hit.id.geometry,
                           geometry.linkage ? ", whose micromap has no effect since " +
                                                  describe_instance_flag(hit, InstanceFlag::disable_omms)
                                            : "");
    }
    const OpacityState state = hit.classification.state;
    std::string clause =
        geometry.triangles[hit.id.primitive].micromap.is_special()
            ? fmt::format("its special micromap index makes it {}", replace_underscores(get_name(state)))
            : fmt::format("its micro-triangle at the barycentrics ({:.4}, {:.4}) is {}", hit.attributes[0],
                          hit.attributes[1], replace_underscores(get_name(state)));
    if (is_unknown(state) && get_ray_flags().has(RayFlag::force_omm_2_state))
        return clause + ", and " + describe_ray_flag(RayFlag::force_omm_2_state);
    if (is_unknown(state) && instance_flags.has(InstanceFlag::force_omm_2_state))
        return clause + ", and " + describe_instance_flag(hit, InstanceFlag::force_omm_2_state);
    return clause;
}

}  // namespace rayfuzz
