#include "oracle/geometry/candidate_collector.h"

#include <fmt/format.h>

#include "base/input_error.h"

namespace rayfuzz {
namespace {

void require_within_limit(std::size_t candidate_count, const Candidates& candidates) {
    if (candidate_count <= max_candidates_per_ray) return;
    throw InputError(
        fmt::format("rays[{}]: the ray has more than {} candidates, which is the limit. Each instance of "
                    "a primitive whose bounds it intersects counts, and so does each report",
                    &candidates.ray() - candidates.scene().source().rays.data(), max_candidates_per_ray));
}

}  // namespace

std::size_t CandidateCollector::get_packet_size(const PreparedScene& scene) {
    constexpr std::uint64_t max_packet_candidate_count = 1 << 19;
    return std::clamp<std::uint64_t>(max_packet_candidate_count / (scene.get_max_candidate_count() + 1), 1,
                                     max_packet_size);
}

void CandidateCollector::collect(std::span<Candidates> packet, const CollectionOptions& options) {
    packet_ = packet;
    options_ = options;
    const CandidateScope scope = options.scope;
    pair_count_ = 0;
    const PreparedScene& scene = packet[0].scene();
    RayMask rays = 0;
    for (std::size_t i = 0; i < packet.size(); ++i) {
        const Ray& ray = packet[i].ray();
        rays |= RayMask{!ray.null_tlas} << i;
        const std::size_t offset = FlagCombinations::get_ray_offset(ray.flags | scene.source().program.constant_flags);
        ray_states_[i] = {
            &packet[i], static_cast<std::uint32_t>(offset),
            options.omits_culled_hits ? packet[i].classifier().get_unconditional_culling_flags() : RayFlags{}};
        world_rays_[i] = {ray.origin.as<double>(), ray.direction.as<double>(),
                          scope < CandidateScope::line ? Interval{ray.tmin, ray.tmax} : Interval::everything()};
    }

    // Counting is far cheaper than collecting, so a ray past the limit is refused before it takes any memory. Such a
    // scene has packets of one ray.
    if (scene.get_max_candidate_count() > max_candidates_per_ray && scope != CandidateScope::everything) {
        counted_candidates_ = 0;
        collect_instances(rays);
    }
    counted_candidates_.reset();
    collect_instances(rays);
    if (scope == CandidateScope::possible || scope == CandidateScope::line)
        for_each_bit(rays, [&](std::uint32_t i) { add_missed_boxes(packet[i]); });
}

void CandidateCollector::collect_instances(RayMask rays) {
    const PreparedScene& scene = packet_[0].scene();
    const std::optional<Bvh>& bvh = scene.get_top_level_bvh();
    if (options_.scope == CandidateScope::everything || !bvh) {
        for (std::uint32_t i = 0; i < scene.source().instances.size(); ++i) collect_instance(i, rays);
        return;
    }
    for_each_vectorized(packet_.size(), [this](std::size_t i) {
        const WorldRay& ray = world_rays_[i];
        top_level_rays_.store(
            i, Bvh::Ray(ray.origin, ray.direction, ray.range, Bvh::relative_padding * get_max_norm(ray.origin)));
    });
    bvh->search(top_level_rays_, rays, [&](std::uint32_t i, RayMask hits) { collect_instance(i, hits); });
}

void CandidateCollector::collect_instance(std::uint32_t instance, RayMask rays) {
    const PreparedInstance& prepared = packet_[0].scene().instance(instance);
    if (prepared.blas == nullptr || prepared.blas->primitives.empty()) return;
    transform_rays(prepared, rays);
    if (ray_count_ == 0) return;

    const auto add_pairs = [&](std::uint32_t primitive, RayMask hits) {
        if (pair_count_ + max_packet_size > max_pair_count) add_pending_pairs(instance);
        std::size_t count = pair_count_;
        for_each_bit(hits, [&](std::uint32_t ray) { pairs_[count++] = {ray, primitive}; });
        pair_count_ = count;
    };
    const RayMask all_rays = ~RayMask{0} >> (max_packet_size - ray_count_);
    if (options_.scope == CandidateScope::everything) {
        for (std::uint32_t i = 0; i < prepared.blas->primitives.size(); ++i) add_pairs(i, all_rays);
    } else {
        prepared.blas->bvh.search(bvh_rays_, all_rays, add_pairs);
    }
    add_pending_pairs(instance);
}

/// Selects those of `rays` for which `instance` is in scope, and transforms them to its object space.
void CandidateCollector::transform_rays(const PreparedInstance& instance, RayMask rays) {
    const Instance source_instance = *instance.source;
    const bool ignores_masks = options_.scope >= CandidateScope::line;
    std::array<std::uint32_t, max_packet_size> indices;  // NOLINT(*-member-init): written before it is read
    std::size_t count = 0;
    for_each_bit(rays, [&](std::uint32_t i) {
        instance_rays_[count] = &ray_states_[i];
        indices[count] = i;
        count += is_visible(source_instance, packet_[i].ray()) || ignores_masks ? 1 : 0;
    });
    ray_count_ = count;
    for_each_vectorized(count, [this, &indices, instance](std::size_t i) {
        const WorldRay& source = world_rays_[indices[i]];
        const ObjectRay ray(source.origin, source.direction, instance);
        object_rays_.store(i, ray);
        const double padding = Bvh::relative_padding / base_relative_error * get_max_norm(ray.origin_error);
        bvh_rays_.store(i, Bvh::Ray(ray.origin, ray.direction, source.range, padding));
    });
}

void CandidateCollector::add_pending_pairs(std::uint32_t instance) {
    const std::span pairs(pairs_.data(), std::exchange(pair_count_, 0));
    const std::vector<PreparedPrimitive>& primitives = packet_[0].scene().instance(instance).blas->primitives;
    if (counted_candidates_) {
        for (const RayPrimitivePair& pair : pairs) {
            const Box* box = primitives[pair.primitive].box;
            *counted_candidates_ += 1 + (box != nullptr ? box->reports.size() : 0);
        }
        require_within_limit(*counted_candidates_, packet_[0]);
        return;
    }
    primitives[0].box == nullptr ? add_triangles(instance, primitives, pairs) : add_boxes(instance, primitives, pairs);
    require_within_limit(static_cast<std::size_t>(packet_[0].size()), packet_[0]);
}

void CandidateCollector::add_missed_boxes(Candidates& candidates) const {
    const PreparedScene& scene = candidates.scene();
    for (const std::uint32_t i : scene.get_fixed_report_instances()) {
        const PreparedInstance& instance = scene.instance(i);
        if (options_.scope < CandidateScope::line && !is_visible(*instance.source, candidates.ray())) continue;
        for (const std::uint32_t box : instance.blas->fixed_report_boxes) {
            candidates.find({i, instance.blas->primitives[box].geometry, instance.blas->primitives[box].index});
            require_within_limit(static_cast<std::size_t>(candidates.size()), candidates);
        }
    }
}

}  // namespace rayfuzz
