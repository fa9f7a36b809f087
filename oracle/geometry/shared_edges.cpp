#include "oracle/geometry/shared_edges.h"

#include <numbers>

namespace rayfuzz {
namespace {

// Matching edges takes quadratic time, so an instance in which a ray has more uncertain edges than this is not checked
// for watertightness.
constexpr std::size_t max_uncertain_edge_count = 128;

/// An edge of one triangle that the ray may pass on either side.
struct UncertainEdge {
    CandidateIndex triangle;
    Vec3 from, to;  ///< Before the geometry transform, and clockwise as seen from the ray.
};

const std::array<Vec3, 3>& get_source_vertices(const Candidates& candidates, const Candidate& triangle) {
    return candidates.scene().geometry(triangle.id).triangles[triangle.id.primitive].vertices;
}

std::vector<UncertainEdge> collect_uncertain_edges(const Candidates& candidates,
                                                   std::span<const CandidateIndex> triangles) {
    std::vector<UncertainEdge> edges;
    for (const CandidateIndex i : triangles) {
        const Candidate& triangle = candidates[i];
        for (std::size_t corner = 0; corner < 3; ++corner) {
            if ((triangle.uncertain_edges >> corner & 1) == 0) continue;
            const Vec3 a = get_source_vertices(candidates, triangle)[(corner + 1) % 3];
            const Vec3 b = get_source_vertices(candidates, triangle)[(corner + 2) % 3];
            edges.push_back(triangle.clockwise == Tristate::yes ? UncertainEdge{i, a, b} : UncertainEdge{i, b, a});
        }
    }
    return edges;
}

/// Returns whether every implementation gets the same position for `vertex` from both formats.
bool is_decoded_identically(Vec3 vertex, VertexFormat first, VertexFormat second) {
    const VertexEncoding a = get_vertex_encoding(first);
    const VertexEncoding b = get_vertex_encoding(second);
    const auto is_exact_in_both = [&](float value) {
        return is_decoded_exactly(first, value) && is_decoded_exactly(second, value);
    };
    return (a.number == b.number && a.bits == b.bits) ||
           std::ranges::all_of(std::array{vertex.x, vertex.y, vertex.z}, is_exact_in_both);
}

/// Returns whether `edge` is also an edge of `triangle`, which must be in the same instance.
bool has_edge(const Candidates& candidates, const Candidate& triangle, const UncertainEdge& edge) {
    const PrimitiveId owner = candidates[edge.triangle].id;
    if (triangle.primitive->shape > Shape::collinear) return false;
    const Geometry& a = candidates.scene().geometry(owner);
    const Geometry& b = candidates.scene().geometry(triangle.id);
    const auto is_shared = [&](Vec3 vertex) {
        return std::ranges::count(get_source_vertices(candidates, triangle), vertex) > 0 &&
               is_decoded_identically(vertex, a.layout.vertex_format, b.layout.vertex_format);
    };
    return is_shared(edge.from) && is_shared(edge.to) &&
           a.transform.value_or(Transform{}) == b.transform.value_or(Transform{});
}

/// Triangles that are connected by uncertain edges, and the properties of those edges.
struct EdgeComponent {
    std::vector<CandidateIndex> triangles;
    bool has_boundary = false;  ///< An edge belongs to only one triangle.
    bool has_fold = false;      ///< Two triangles are on the same side of an edge.
    bool is_manifold = true;    ///< No edge belongs to more than two triangles.
    bool has_consistent_winding = true;
};

EdgeComponent find_component(const Candidates& candidates, std::span<const CandidateIndex> triangles,
                             const std::vector<UncertainEdge>& edges, CandidateIndex start) {
    EdgeComponent component{{start}};
    for (std::size_t next = 0; next < component.triangles.size(); ++next) {
        for (const UncertainEdge& edge : edges) {
            if (edge.triangle != component.triangles[next]) continue;
            // This count includes edge-on triangles, which have no uncertain edges.
            component.is_manifold &= std::ranges::count_if(triangles, [&](CandidateIndex other) {
                                         return has_edge(candidates, candidates[other], edge);
                                     }) <= 2;
            bool has_neighbor = false;
            for (const UncertainEdge& other : edges) {
                const bool is_same_side = other.from == edge.from && other.to == edge.to;
                const bool is_opposite_side = other.from == edge.to && other.to == edge.from;
                if (other.triangle == edge.triangle || !(is_same_side || is_opposite_side) ||
                    !has_edge(candidates, candidates[other.triangle], edge))
                    continue;
                has_neighbor = true;
                component.has_fold |= is_same_side;
                component.has_consistent_winding &=
                    is_opposite_side == (candidates[other.triangle].clockwise == candidates[edge.triangle].clockwise);
                if (std::ranges::count(component.triangles, other.triangle) == 0)
                    component.triangles.push_back(other.triangle);
            }
            component.has_boundary |= !has_neighbor;
        }
    }
    return component;
}

/// The ray hits all the triangles on one side of the edge, and none on the other.
SharedEdgeGroup make_edge_group(const EdgeComponent& component, const std::vector<UncertainEdge>& edges) {
    SharedEdgeGroup group{component.triangles, {{}, {}}, component.is_manifold && component.has_fold};
    const auto get_start = [&](CandidateIndex i) {
        return std::ranges::find(edges, i, &UncertainEdge::triangle)->from;
    };
    for (const CandidateIndex i : group.triangles)
        group.legal_hit_sets[get_start(i) == get_start(group.triangles[0]) ? 0 : 1].push_back(i);
    return group;
}

/// The ray hits one triangle of a fan that covers no direction around its vertex twice. It may also miss an open fan.
std::optional<SharedEdgeGroup> make_fan_group(const Candidates& candidates, const EdgeComponent& component) {
    if (component.has_fold) return std::nullopt;
    SharedEdgeGroup group{component.triangles};
    const DVec3 direction =
        ObjectRay(candidates.ray(), candidates.scene().instance(candidates[group.triangles[0]].id.instance)).direction;
    double angle = 0;
    for (const CandidateIndex i : group.triangles) {
        const Candidate& triangle = candidates[i];
        if (std::popcount(triangle.uncertain_edges) != 2) return std::nullopt;
        const auto center = static_cast<std::size_t>(std::countr_one(triangle.uncertain_edges));
        const auto& points = triangle.primitive->points;
        const DVec3 a = cross(direction, points[(center + 1) % 3] - points[center]);
        const DVec3 b = cross(direction, points[(center + 2) % 3] - points[center]);
        angle += std::atan2(std::sqrt(dot(cross(a, b), cross(a, b))), dot(a, b));
        group.legal_hit_sets.push_back({i});
    }
    if (component.has_boundary) group.legal_hit_sets.emplace_back();
    // The angle of a closed fan is a multiple of 2 pi. The ends of an open fan must be clearly apart.
    return angle < (component.has_boundary ? 1.9 : 3) * std::numbers::pi ? std::optional(std::move(group))
                                                                         : std::nullopt;
}

/// Appends the groups among `triangles`, which are the candidates of one instance.
void append_instance_groups(const Candidates& candidates, std::span<const CandidateIndex> triangles, Profile profile,
                            std::vector<SharedEdgeGroup>& groups) {
    const std::vector<UncertainEdge> edges = collect_uncertain_edges(candidates, triangles);
    if (edges.size() > max_uncertain_edge_count) return;

    std::vector<CandidateIndex> visited;
    for (const UncertainEdge& start : edges) {
        if (std::ranges::count(visited, start.triangle) > 0) continue;
        const EdgeComponent component = find_component(candidates, triangles, edges, start.triangle);
        visited.insert(visited.end(), component.triangles.begin(), component.triangles.end());
        const bool is_watertight_in_vulkan =
            component.is_manifold && component.has_consistent_winding && !component.has_boundary;
        if (component.triangles.size() < 2 || (profile == Profile::vulkan && !is_watertight_in_vulkan)) continue;
        const auto has_one_uncertain_edge = [&](CandidateIndex i) {
            return std::has_single_bit(candidates[i].uncertain_edges);
        };
        if (std::ranges::all_of(component.triangles, has_one_uncertain_edge))
            groups.push_back(make_edge_group(component, edges));
        else if (std::optional<SharedEdgeGroup> fan = make_fan_group(candidates, component))
            groups.push_back(std::move(*fan));
    }
}

}  // namespace

std::vector<SharedEdgeGroup> find_shared_edge_groups(const Candidates& candidates, Profile profile) {
    std::vector<CandidateIndex> triangles;
    for (CandidateIndex i = 0; i < candidates.size(); ++i) {
        if (candidates[i].kind == Candidate::Kind::triangle) triangles.push_back(i);
    }
    const auto get_instance = [&](CandidateIndex i) { return candidates[i].id.instance; };
    std::ranges::sort(triangles, {}, [&](CandidateIndex i) { return std::pair(get_instance(i), i); });
    std::vector<SharedEdgeGroup> groups;
    for (auto first = triangles.begin(); first != triangles.end();) {
        const auto last = std::ranges::upper_bound(first, triangles.end(), get_instance(*first), {}, get_instance);
        append_instance_groups(candidates, {first, last}, profile, groups);
        first = last;
    }
    return groups;
}

}  // namespace rayfuzz
