#include "oracle/explanation/near_misses.h"

#include "oracle/explanation/phrases.h"

namespace rayfuzz {
namespace {

constexpr std::size_t max_near_miss_count = 3;  ///< Of each kind.

/// Keeps the sentences about the nearest few misses of one kind, and counts the others.
class NearestMisses {
public:
    /// Calls `format()` only if the miss is among the nearest so far.
    void add(double distance, const auto& format) {
        if (misses_.size() < max_near_miss_count || distance < misses_.back().first)
            misses_.emplace_back(distance, format());
        else
            ++omitted_count_;
        omitted_count_ += keep_smallest(misses_, max_near_miss_count, std::identity{});
    }

    /// `noun` and `description` complete the sentence about the omitted misses.
    void append_to(std::vector<std::string>& sentences, std::string_view noun, std::string_view description) const {
        for (const auto& miss : misses_) sentences.push_back(miss.second);
        if (omitted_count_ > 0)
            sentences.push_back(
                fmt::format("Not explained: {} {}.", format_counted(omitted_count_, noun), description));
    }

private:
    std::vector<std::pair<double, std::string>> misses_;
    std::size_t omitted_count_ = 0;
};

void append_extent_misses(const Candidates& candidates, std::vector<std::string>& sentences) {
    const Ray& ray = candidates.ray();
    NearestMisses misses;
    for (const Candidate& hit : candidates) {
        // An AABB is explained instead of the reports that its shader places along the ray.
        const bool is_in_missed_box =
            hit.kind == Candidate::Kind::report && (&hit - 1 - hit.report)->in_range == Tristate::no;
        if (hit.intersects == Tristate::no || hit.in_range != Tristate::no || is_in_missed_box) continue;
        const bool is_box = hit.kind == Candidate::Kind::box;
        const bool is_before = (is_box ? hit.leave : hit.t).hi <= ray.tmin;
        const auto t = static_cast<float>(is_box && is_before ? (hit.leave.lo + hit.leave.hi) / 2 : hit.nominal_t);
        const float extent = is_before ? ray.tmin : ray.tmax;
        misses.add(std::abs(t - extent), [&] {
            const std::string_view relation = t == extent ? "equal to" : is_before ? "behind" : "past";
            return fmt::format(
                "The ray does not hit {}, because {} t = {}, which is {} {} = {}.{}", format_candidate_phrase(hit),
                !is_box     ? "it is at"
                : is_before ? "it ends at"
                            : "it begins at",
                t, relation, is_before ? "TMin" : "TMax", extent,
                t == extent && hit.kind == Candidate::Kind::triangle ? " The interval is open for triangles." : "");
        });
    }
    misses.append_to(sentences, "hit", "outside the ray interval");
}

void add_triangle_miss(const ObjectRay& ray, Interval range, PrimitiveId id, const PreparedPrimitive& triangle,
                       NearestMisses& misses) {
    if (triangle.shape != Shape::regular) {
        misses.add(NearMissFinder::bounds_margin, [&] {
            return fmt::format("The ray passes near {}, which cannot be hit because it has no area.",
                               format_primitive_phrase(id, false));
        });
        return;
    }
    const TriangleHit hit = intersect_triangle(ray, triangle);
    const std::array<double, 3> weights{1 - hit.barycentrics[0] - hit.barycentrics[1], hit.barycentrics[0],
                                        hit.barycentrics[1]};
    const auto opposite_vertex = static_cast<std::size_t>(std::ranges::min_element(weights) - weights.begin());
    const double distance = -weights[opposite_vertex];
    if (hit.intersects != Tristate::no || hit.clockwise == Tristate::maybe ||
        distance > NearMissFinder::bounds_margin || !range.overlaps(hit.t))
        return;
    misses.add(distance, [&] {
        return fmt::format(
            "At t = {:.6} the ray passes just outside {}, beyond the edge from vertex {} to vertex {}, by {:.2}% of "
            "the triangle's height.",
            hit.nominal_t, format_primitive_phrase(id, false), (opposite_vertex + 1) % 3, (opposite_vertex + 2) % 3,
            100 * distance);
    });
}

void add_box_miss(const ObjectRay& ray, PrimitiveId id, const PreparedPrimitive& box, NearestMisses& misses) {
    if (intersect_box(ray, box).intersects != Tristate::no) return;
    misses.add(NearMissFinder::bounds_margin, [&] {
        return fmt::format(
            fmt::runtime(box.box->is_inverted()
                             ? "The ray passes near {}, which is empty because a minimum exceeds its maximum."
                             : "The ray passes just outside {}."),
            format_primitive_phrase(id, true));
    });
}

/// Calls `visit(index)` for each item of `bvh` whose bounds the ray intersects within `range`.
void search_along_ray(const Bvh& bvh, DVec3 origin, DVec3 direction, Interval range, const auto& visit) {
    Bvh::Rays rays;
    rays.store(0, Bvh::Ray(origin, direction, range, Bvh::relative_padding * get_max_norm(origin)));
    bvh.search(rays, 1, [&](std::uint32_t index, RayMask /*hits*/) { visit(index); });
}

void append_edge_misses(const Candidates& candidates, Interval range, std::vector<std::string>& sentences) {
    const PreparedScene& scene = candidates.scene();
    const Ray& ray = candidates.ray();
    NearestMisses misses;
    const auto visit_instance = [&](std::uint32_t instance) {
        const PreparedBlas* blas = scene.instance(instance).blas;
        if (blas == nullptr) return;
        const ObjectRay object_ray(ray, scene.instance(instance));
        search_along_ray(blas->bvh, object_ray.origin, object_ray.direction, range, [&](std::uint32_t index) {
            const PreparedPrimitive& primitive = blas->primitives[index];
            const PrimitiveId id{instance, primitive.geometry, primitive.index};
            primitive.box != nullptr ? add_box_miss(object_ray, id, primitive, misses)
                                     : add_triangle_miss(object_ray, range, id, primitive, misses);
        });
    };
    if (const std::optional<Bvh>& bvh = scene.get_top_level_bvh()) {
        search_along_ray(*bvh, ray.origin.as<double>(), ray.direction.as<double>(), range, visit_instance);
    } else {
        for (std::uint32_t instance = 0; instance < scene.source().instances.size(); ++instance)
            visit_instance(instance);
    }
    misses.append_to(sentences, "primitive", "near the ray");
}

}  // namespace

NearMissFinder::NearMissFinder(const PreparedScene& scene) {
    const Case& source = scene.source();
    if (source.instances.empty())
        scene_sentences_.emplace_back("No ray hits anything, because the TLAS has no instances.");
    NearestMisses null_instances;
    NearestMisses inactive_primitives;
    std::vector<bool> is_blas_visited(source.blas.size());
    for (std::uint32_t i = 0; i < source.instances.size(); ++i) {
        const std::optional<std::uint32_t> blas = source.instances[i].blas;
        if (!blas)
            null_instances.add(i, [&] {
                return fmt::format("No ray hits instance {}, which is inactive because its BLAS is null.", i);
            });
        if (!blas || is_blas_visited[*blas]) continue;
        is_blas_visited[*blas] = true;
        for (const PreparedPrimitive& primitive : scene.instance(i).blas->primitives) {
            if (primitive.shape < Shape::inactive) continue;
            inactive_primitives.add(i, [&] {
                return fmt::format(
                    "No ray hits {}, which is inactive because an x coordinate is NaN.",
                    format_primitive_phrase({i, primitive.geometry, primitive.index}, primitive.box != nullptr));
            });
        }
    }
    null_instances.append_to(scene_sentences_, "instance", "with a null BLAS");
    inactive_primitives.append_to(scene_sentences_, "inactive primitive", "in the scene");
}

void NearMissFinder::append_sentences(const Candidates& candidates, double final_t,
                                      std::vector<std::string>& sentences) const {
    if (candidates.ray().null_tlas) {
        sentences.emplace_back("The ray hits nothing, because it is traced against a null TLAS.");
        return;
    }
    append_extent_misses(candidates, sentences);
    append_edge_misses(candidates, {candidates.ray().tmin, std::min<double>(candidates.ray().tmax, final_t)},
                       sentences);
    sentences.insert(sentences.end(), scene_sentences_.begin(), scene_sentences_.end());
}

}  // namespace rayfuzz
