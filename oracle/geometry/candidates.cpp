#include "oracle/geometry/candidates.h"

#include "scene/script.h"

namespace rayfuzz {

void Candidates::reset(const PreparedScene& scene, const Ray& ray, Api api,
                       const AllowedInterpretations& interpretations) {
    scene_ = &scene;
    ray_ = &ray;
    interpretations_ = InterpretationTracker(interpretations);
    classifier_ = Classifier(scene, ray, api, interpretations_);
    extents_ = {ray.tmin, ray.tmax};
    size_ = 0;
    constexpr std::size_t initial_capacity = 16;
    if (capacity_ == initial_capacity) {
        std::fill_n(index_.begin(), 2 * initial_capacity, no_candidate);
        return;
    }
    // Otherwise each list of a packet would keep the memory of the longest list that it ever had.
    constexpr std::size_t max_retained_capacity = 2048;
    if (list_.size() > max_retained_capacity) {
        list_ = std::vector<Candidate>();
        index_ = std::vector<CandidateIndex>();
    }
    grow(initial_capacity);
}

RAYFUZZ_INLINE CandidateIndex Candidates::append(PrimitiveId id, std::size_t report_count) {
    const CandidateIndex index = size_;
    const std::size_t new_size = static_cast<std::size_t>(index) + 1 + report_count;
    if (new_size > capacity_) [[unlikely]]
        grow(new_size);
    get_slot(id) = index;
    size_ = static_cast<CandidateIndex>(new_size);
    return index;
}

void Candidates::grow(std::size_t min_capacity) {
    capacity_ = std::bit_ceil(min_capacity);
    if (list_.size() < capacity_) list_.resize(capacity_);
    index_.assign(2 * capacity_, no_candidate);
    index_shift_ = 32 - std::countr_zero(index_.size());
    for (CandidateIndex i = 0; i < size(); i += 1 + (*this)[i].report_count) get_slot((*this)[i].id) = i;
}

const Candidate& Candidates::add_triangle(PrimitiveId id, const PreparedPrimitive& triangle, const TriangleHit& hit,
                                          const SurfaceProperties& surface) {
    Candidate& candidate = (*this)[append(id, 0)];
    candidate = {.id = id,
                 .intersects = hit.intersects,
                 .in_range = is_triangle_in_range(hit.t),
                 .hit_kind = surface.hit_kind,
                 .uncertain_edges = hit.uncertain_edges,
                 .clockwise = hit.clockwise,
                 .t = hit.t,
                 .nominal_t = hit.nominal_t,
                 .primitive = &triangle,
                 .attributes = hit.barycentrics,
                 .attribute_error = hit.barycentric_error,
                 .distance = hit.t};
    if (scene_->geometry(id).linkage)
        candidate.classification = classifier_.classify(id, hit.clockwise, get_opacity_states(candidate));
    else
        candidate.classification = classifier_.classify(id, surface);
    candidate.verdict = classifier_.get_any_hit_verdict(id, candidate.classification, triangle.any_hit);
    return candidate;
}

void Candidates::add_box(PrimitiveId id, const PreparedPrimitive& box, const BoxHit& hit,
                         const SurfaceProperties& surface) {
    const Classification classification = classifier_.classify(id, surface);
    const std::span<const Report> reports = classification.null_group ? std::span<const Report>() : box.box->reports;
    Candidate* candidate = &(*this)[append(id, reports.size())];
    *candidate = {.id = id,
                  .kind = Candidate::Kind::box,
                  .intersects = hit.intersects,
                  .in_range = is_box_in_range(hit.enter, hit.leave),
                  .classification = classification,
                  .report_count = static_cast<std::uint16_t>(reports.size()),
                  .t = hit.enter,
                  .leave = hit.leave,
                  .nominal_t = (hit.enter.lo + hit.enter.hi) / 2,
                  .primitive = &box,
                  .distance = hit.enter};
    if (classification.null_group) {
        candidate->is_null_group_hit = !candidate->is_culled() && hit.intersects != Tristate::no &&
                                       interpretations_.allows(Ambiguity::null_group_on_box, InterpretationKind::other);
    }
    for (std::uint16_t index = 0; const Report& report : reports) {
        const bool is_fixed = report.placement == Report::Placement::fixed;
        const auto [lo, hi] = is_fixed ? Interval::exactly(report.value) : get_report_t_interval(hit, report.value);
        *++candidate = {.id = id,
                        .kind = Candidate::Kind::report,
                        .intersects = is_fixed ? Tristate::yes : hit.intersects,
                        .in_range = is_box_in_range({lo, hi}, {lo, hi}),
                        .verdict = classifier_.get_any_hit_verdict(id, classification, box.box->any_hit_of(report)),
                        .classification = classification,
                        .report = index,
                        .hit_kind = report.hit_kind,
                        .t = {lo, hi},
                        .nominal_t = (lo + hi) / 2,
                        .primitive = &box,
                        .attributes = get_report_attributes(id.instance, id.primitive, index),
                        .distance = {lo, hi}};
        ++index;
    }
}

TriangleHit Candidates::apply_triangle_shape(const TriangleHit& hit, Shape shape) {
    if (shape == Shape::late_nan && interpretations_.allows(Ambiguity::nan_position, InterpretationKind::other))
        return {.intersects = Tristate::maybe, .t = Interval::everything(), .barycentric_error = infinity};
    return hit.intersects != Tristate::no && shape <= Shape::collinear ? hit : TriangleHit{};
}

CandidateIndex Candidates::add_primitive(PrimitiveId id) {
    const PreparedPrimitive* primitive = ray_->null_tlas ? nullptr : scene_->find(id);
    if (primitive == nullptr) return no_candidate;
    const CandidateIndex index = size();
    const ObjectRay ray(*ray_, scene_->instance(id.instance));
    if (primitive->box != nullptr) {
        add_box(id, *primitive, primitive->shape == Shape::inactive ? BoxHit{} : intersect_box(ray, *primitive),
                classifier_.get_surface(id, std::nullopt));
    } else {
        const TriangleHit hit = apply_triangle_shape(intersect_triangle(ray, *primitive), primitive->shape);
        add_triangle(id, *primitive, hit, classifier_.get_surface(id, hit.clockwise));
    }
    return index;
}

void Candidates::set_exact_t(Candidate& candidate, Interval t, Interval leave) const {
    candidate.t = t;
    candidate.leave = leave;
    candidate.in_range = candidate.kind == Candidate::Kind::box ? is_box_in_range(t, leave) : is_triangle_in_range(t);
}

OpacityStates Candidates::get_opacity_states(const Candidate& triangle) const {
    const Geometry& geometry = scene_->geometry(triangle.id);
    if (!geometry.linkage) return {};
    return find_opacity_states(
        *geometry.linkage, geometry.triangles[triangle.id.primitive].micromap, triangle.attributes,
        triangle.attribute_error,
        interpretations_.requires_other(Ambiguity::omm_bit_order) ? BitOrder::highest_first : BitOrder::lowest_first);
}

}  // namespace rayfuzz
