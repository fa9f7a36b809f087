// The sentences that say which shaders run.
#include "oracle/explanation/hit_sentences.h"

namespace rayfuzz {

std::string HitDescriber::describe_hit(const Candidate& hit, bool is_behind_result) const {
    std::string text = describe_intersection(hit);
    if (logical_and(hit.intersects, hit.in_range) == Tristate::maybe)
        text += " Rounding decides whether this is a hit.";
    if (hit.classification.is_uncertain())
        text += " It is on the edge of a micro-triangle, so the state of a neighbor may apply instead.";
    if (hit.is_culled()) return text + " " + describe_cull(hit);

    if (hit.hit_kind != 0 && hit.kind == Candidate::Kind::triangle &&
        get_instance(hit).flags.has(InstanceFlag::triangle_cull_disable) &&
        get_ray_flags().has(hit.hit_kind == hit_kind_front_face ? RayFlag::cull_front_facing_triangles
                                                                : RayFlag::cull_back_facing_triangles)) {
        text += fmt::format(" Although {}, it is not culled, because {}.", describe_ray_flag(face_cull_flags),
                            describe_instance_flag(hit, InstanceFlag::triangle_cull_disable));
    }
    if (is_behind_result)
        text += " It is behind the final hit, so the following applies only if traversal reaches it first.";
    return text + " " + (hit.kind == Candidate::Kind::box ? describe_box(hit) : describe_any_hit(hit));
}

std::string HitDescriber::describe_intersection(const Candidate& hit) const {
    const auto t = static_cast<float>(hit.nominal_t);
    const std::string phrase = format_candidate_phrase(hit);
    if (hit.kind == Candidate::Kind::box) return fmt::format("The ray enters {} at t = {:.6}.", phrase, t);
    if (hit.kind == Candidate::Kind::report) return fmt::format("The shader makes {} at t = {:.6}.", phrase, t);
    if (hit.hit_kind == 0) return fmt::format("The ray is in the plane of {}.", phrase);
    return fmt::format("The ray hits the {} face of {} at t = {:.6}.",
                       hit.hit_kind == hit_kind_front_face ? "front" : "back", phrase, t);
}

std::string HitDescriber::describe_box(const Candidate& box) const {
    if (box.classification.null_group)
        return fmt::format("No intersection shader runs, because hit record {} is null.", box.classification.record);
    const bool has_report = std::ranges::any_of(std::span(&box + 1, box.report_count), [](const Candidate& report) {
        return report.intersects != Tristate::no;
    });
    return fmt::format("{}{}.", is_query() ? "Proceed() returns it as a candidate" : "Its intersection shader runs",
                       has_report ? "" : ", but no hit is reported");
}

std::string HitDescriber::describe_any_hit(const Candidate& hit) const {
    const Classification& classification = hit.classification;
    const bool is_triangle = hit.kind == Candidate::Kind::triangle;
    if (hit.verdict != AnyHit::none) {
        const std::string_view effect = hit.verdict == AnyHit::ignore   ? "ignores the hit"
                                        : hit.verdict == AnyHit::accept ? "accepts the hit"
                                                                        : "accepts the hit and ends the search";
        const std::string_view subject = !is_query()   ? "Any-hit runs, and"
                                         : is_triangle ? "Proceed() returns it as a candidate, and the shader"
                                                       : "The shader";
        return fmt::format("{} {} {}.", describe_opacity(hit), subject, effect);
    }
    if (classification.opaque) {
        return fmt::format("{} So {}.", describe_opacity(hit),
                           !is_query()   ? "any-hit does not run, and the hit is accepted"
                           : is_triangle ? "it is accepted without becoming a candidate of Proceed()"
                                         : "the shader accepts it");
    }
    const std::string cause =
        classification.null_group ? fmt::format("hit record {} is null", classification.record)
        : classification.disposition == Disposition::accepted
            ? fmt::format("the hit group of record {} has no any-hit shader", classification.record)
            : "the case gives this primitive no any-hit shader";
    return fmt::format("It is non-opaque, but any-hit does not run, because {}. The hit is accepted.", cause);
}

std::string HitDescriber::describe_choice(const RayPrediction& prediction) const {
    std::string cause =
        "hits at the same distance, optional candidates or an open question of the specification leave a choice";
    if (get_ray_flags().has(RayFlag::accept_first_hit_and_end_search))
        cause =
            describe_ray_flag(RayFlag::accept_first_hit_and_end_search) + ", and the order of traversal is unspecified";
    else if (is_query() && candidates_.ray().query_steps)
        cause = "the query is abandoned early, and the order of traversal is unspecified";
    else if (std::ranges::count(candidates_, AnyHit::end_search, &Candidate::verdict) > 0)
        cause = "a shader can end the search, and the order of traversal is unspecified";
    else if (!prediction.is_decided)
        cause = "rounding decides which hits exist or which is nearest";
    return fmt::format("The ray has {} legal results, because {}.", prediction.outcomes.size(), cause);
}

std::string HitDescriber::describe_outcome(const Candidate* final_hit, bool is_only_outcome) const {
    const std::string result = final_hit == nullptr
                                   ? "a miss"
                                   : fmt::format("{} at t = {:.6}", format_candidate_phrase(*final_hit),
                                                 static_cast<float>(final_hit->nominal_t));
    return fmt::format("{} {}.{}", is_only_outcome ? "The result is" : "One legal result is", result,
                       is_query() ? "" : " " + describe_final_shader(final_hit));
}

std::string HitDescriber::describe_final_shader(const Candidate* final_hit) const {
    if (final_hit == nullptr) {
        return fmt::format(
            "Closest hit does not run, because no hit is accepted. {}",
            candidates_.ray().miss_shader
                ? fmt::format("The miss shader of record {} runs.", candidates_.ray().miss_index & 0xFFFF)
                : "No miss shader runs either, because the miss record is null.");
    }
    const Classification& classification = final_hit->classification;
    if (classification.closest_hit)
        return fmt::format("The closest hit shader of record {} runs.", classification.record);
    const std::string cause =
        get_ray_flags().has(RayFlag::skip_closest_hit_shader) ? describe_ray_flag(RayFlag::skip_closest_hit_shader)
        : classification.null_group
            ? fmt::format("hit record {} is null", classification.record)
            : fmt::format("the hit group of record {} has no closest hit shader", classification.record);
    return fmt::format("Closest hit does not run, because {}. The miss shader does not run either.", cause);
}

}  // namespace rayfuzz
