#include "targets/gpu/packing.h"

#include <bit>
#include <cstring>
#include <map>

#include "scene/script.h"

namespace rayfuzz::gpu {
namespace {

constexpr std::uint32_t box_alignment = 8;
constexpr std::uint32_t transform_alignment = 16;

/// Repeated, 0x5A decodes to a finite, nonzero value in every vertex format.
std::byte get_padding_byte(const Layout& layout) {
    return layout.junk ? std::byte{0x5A} : std::byte{0};
}

template <class T>
void store_value(std::vector<std::byte>& bytes, std::size_t offset, const T& value) {
    std::memcpy(&bytes[offset], &value, sizeof value);
}

/// Equal vertices share an index. They are numbered from the last triangle back, so that indices are not just 0, 1, 2.
std::vector<Vec3> deduplicate_vertices(const Geometry& geometry, PackedGeometry& packed) {
    const std::uint32_t index_size = geometry.layout.index_format == IndexFormat::uint16 ? 2 : 4;
    packed.input.index_format = geometry.layout.index_format;
    packed.input.index_offset = geometry.layout.offset * index_size;
    packed.indices.assign(packed.input.index_offset + 3 * geometry.size() * index_size,
                          get_padding_byte(geometry.layout));

    std::vector<Vec3> vertices;
    std::map<std::array<std::uint32_t, 3>, std::uint32_t> vertex_indices;
    for (std::size_t corner = 3 * geometry.size(); corner-- > 0;) {
        const Vec3 vertex = geometry.triangles[corner / 3].vertices[corner % 3];
        const auto [entry, is_new] = vertex_indices.try_emplace(std::bit_cast<std::array<std::uint32_t, 3>>(vertex),
                                                                static_cast<std::uint32_t>(vertices.size()));
        if (is_new) vertices.push_back(vertex);
        std::memcpy(&packed.indices[packed.input.index_offset + corner * index_size], &entry->second, index_size);
    }
    return vertices;
}

void pack_triangles(const Geometry& geometry, const Build& build, PackedGeometry& packed) {
    const Layout& layout = geometry.layout;
    const VertexEncoding encoding = get_vertex_encoding(layout.vertex_format);
    GeometryInput& input = packed.input;
    const bool is_indexed = layout.index_format != IndexFormat::none && geometry.size() > 0;
    std::vector<Vec3> vertices;
    if (is_indexed) {
        vertices = deduplicate_vertices(geometry, packed);
    } else {
        for (const Triangle& triangle : geometry.triangles)
            vertices.insert(vertices.end(), triangle.vertices.begin(), triangle.vertices.end());
    }

    input.vertex_format = layout.vertex_format;
    input.vertex_count = static_cast<std::uint32_t>(vertices.size());
    input.stride = encoding.size() + layout.padding * encoding.alignment();
    // With indices, Vulkan can only skip whole vertices.
    input.element_offset = layout.offset * (is_indexed ? input.stride : encoding.alignment());
    packed.elements.assign(input.element_offset + std::max<std::size_t>(vertices.size(), 1) * input.stride,
                           get_padding_byte(layout));
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        encode_vertex(layout.vertex_format, get_initial_position(build, vertices[i]),
                      std::span(packed.elements).subspan(input.element_offset + i * input.stride));
    }

    if (!geometry.transform) return;
    input.transform_offset = layout.offset * transform_alignment;
    packed.transform.assign(input.transform_offset + sizeof(InstanceInput::transform), get_padding_byte(layout));
    store_value(packed.transform, input.transform_offset, geometry.transform->row_major());
}

void pack_boxes(const Geometry& geometry, const Build& build, PackedGeometry& packed) {
    GeometryInput& input = packed.input;
    input.stride = 2 * std::uint32_t{sizeof(Vec3)} + geometry.layout.padding * box_alignment;
    input.element_offset = geometry.layout.offset * box_alignment;
    packed.elements.assign(input.element_offset + std::max<std::size_t>(geometry.size(), 1) * input.stride,
                           get_padding_byte(geometry.layout));
    for (std::size_t i = 0; i < geometry.size(); ++i) {
        const Box& box = geometry.boxes[i];
        store_value(packed.elements, input.element_offset + i * input.stride,
                    std::array{get_initial_position(build, box.min), get_initial_position(build, box.max)});
    }
}

}  // namespace

PackedGeometry pack_geometry(const Geometry& geometry, const Build& build, Contents contents) {
    PackedGeometry packed{{.kind = geometry.kind,
                           .flags = geometry.flags,
                           .primitive_count = static_cast<std::uint32_t>(geometry.size())}};
    static const Build unscaled;
    const Build& scaling = contents == Contents::initial ? build : unscaled;
    geometry.kind == PrimitiveKind::box ? pack_boxes(geometry, scaling, packed)
                                        : pack_triangles(geometry, scaling, packed);
    return packed;
}

std::vector<InstanceInput> pack_instances(const Case& scene, const ShaderTable& table, std::uint32_t first_record,
                                          std::span<const Address> blas, Contents contents) {
    std::vector<InstanceInput> inputs;
    inputs.reserve(scene.instances.size());
    for (std::size_t i = 0; i < scene.instances.size(); ++i) {
        Instance instance = scene.instances[i];
        if (contents == Contents::initial) {
            // An update may change every property of an instance except whether it is active.
            instance = {.blas = instance.blas,
                        .transform = {instance.transform.rows,
                                      get_initial_position(scene.tlas_build, instance.transform.translation)}};
        }
        inputs.push_back({instance.transform.row_major(), instance.id | instance.mask << 24,
                          (first_record + table.get_first_record(i)) | instance.flags.bits() << 24,
                          instance.blas ? blas[*instance.blas] : 0});
    }
    return inputs;
}

}  // namespace rayfuzz::gpu
