// Triangle meshes, for testing watertightness.
#include <bit>
#include <utility>

#include "generators/generator_context.h"

namespace rayfuzz {
namespace {

std::vector<Triangle> generate_height_field(GeneratorContext& context, std::uint32_t count) {
    const auto side =
        static_cast<std::uint32_t>(std::max(1.0F, std::floor(std::sqrt(static_cast<float>(count) / 2 + 2))));
    const float height_range = context.choose_from({0.0F, 1.0F, 2.0F});
    const float base = context.choose_lattice_value(2, 1);
    std::vector<Vec3> grid;
    for (std::uint32_t y = 0; y <= side; ++y) {
        for (std::uint32_t x = 0; x <= side; ++x) {
            const auto offset = static_cast<float>(side);
            grid.push_back({2 * static_cast<float>(x) - offset, 2 * static_cast<float>(y) - offset,
                            base + context.choose_lattice_value(height_range, 0.25F)});
        }
    }
    std::vector<Triangle> mesh;
    for (std::size_t cell = 0; cell < std::size_t{side} * side; ++cell) {
        const std::size_t at = cell + cell / side;
        mesh.push_back({{grid[at], grid[at + 1], grid[at + side + 2]}});
        mesh.push_back({{grid[at], grid[at + side + 2], grid[at + side + 1]}});
    }
    return mesh;
}

std::vector<Triangle> generate_octahedron(GeneratorContext& context) {
    const Vec3 center = context.choose_lattice_point(1, 0.25F);
    const Vec3 radius = Vec3{3, 3, 3} + context.choose_lattice_point(1, 0.25F);
    std::vector<Triangle> mesh;
    for (int octant = 0; octant < 8; ++octant) {
        Triangle& face = mesh.emplace_back(Triangle{{center, center, center}});
        for (std::size_t axis = 0; axis < 3; ++axis)
            face.vertices[axis][axis] += (octant >> axis & 1) != 0 ? -radius[axis] : radius[axis];
        if (std::popcount(static_cast<unsigned>(octant)) % 2 != 0) std::swap(face.vertices[1], face.vertices[2]);
    }
    return mesh;
}

/// Attaches one to three triangles of either winding to an edge of `mesh`.
void add_fins(GeneratorContext& context, std::vector<Triangle>& mesh) {
    const Triangle base = context.choose_from(mesh);
    const std::uint32_t corner = context.choose_below(3);
    const Vec3 a = base.vertices[corner];
    const Vec3 b = base.vertices[(corner + 1) % 3];
    for (int remaining = context.choose_between(1, 3); remaining > 0; --remaining) {
        const Vec3 apex = a + context.choose_lattice_point(3, 0.25F);
        // The z component of the normal is tested, so that the triangle keeps an area in a two-component format.
        if (std::abs(cross(b - a, apex - a).z) < 1) continue;
        mesh.push_back(context.choose_one_in(2) ? Triangle{{a, b, apex}} : Triangle{{b, a, apex}});
    }
}

bool can_represent(VertexFormat format, const std::vector<Triangle>& triangles) {
    return std::ranges::all_of(triangles, [&](const Triangle& triangle) {
        if (triangle.is_inactive() && get_vertex_encoding(format).is_normalized()) return false;
        return std::ranges::all_of(triangle.vertices,
                                   [&](Vec3 vertex) { return has_nan(vertex) || quantize(format, vertex) == vertex; });
    });
}

}  // namespace

std::vector<Triangle> generate_mesh(GeneratorContext& context, std::uint32_t count, bool is_planar) {
    std::vector<Triangle> mesh = count <= 8 && !is_planar && context.choose_one_in(3)
                                     ? generate_octahedron(context)
                                     : generate_height_field(context, count);
    for (int attempt = 0; attempt < 3; ++attempt) {
        if (context.choose_feature(Feature::non_manifold_edges, 2)) add_fins(context, mesh);
    }
    return mesh;
}

void split_mesh(GeneratorContext& context, Blas& blas) {
    const bool mixes_formats = context.choose_feature(Feature::mixed_format_edges, 2);
    if (!mixes_formats && !context.choose_feature(Feature::cross_geometry_edges, 2)) return;
    Geometry& original = blas.geometries[context.choose_below(static_cast<std::uint32_t>(blas.geometries.size()))];
    if (original.triangles.size() < 2) return;

    Geometry part = original;
    const std::vector<Triangle> triangles = std::exchange(original.triangles, {});
    part.triangles.clear();
    for (std::size_t i = 0; i < triangles.size(); ++i)
        (i == 1 || (i > 1 && context.choose_one_in(2)) ? part : original).triangles.push_back(triangles[i]);
    part.flags.set(GeometryFlag::opaque, context.choose_feature(Feature::opaque_geometry, 3));
    if (mixes_formats) {
        std::vector<VertexFormat> formats;
        for (const VertexFormat format : context.config.vertex_formats) {
            if (format != part.layout.vertex_format && can_represent(format, part.triangles)) formats.push_back(format);
        }
        if (!formats.empty()) part.layout.vertex_format = context.choose_from(formats);
        if (part.layout.vertex_format == VertexFormat::r10g10b10a2_unorm) part.layout.padding = 0;
    }
    blas.geometries.push_back(std::move(part));
}

}  // namespace rayfuzz
