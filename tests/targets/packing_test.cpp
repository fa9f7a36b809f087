#include "targets/gpu/packing.h"

#include <cstring>

#include <gtest/gtest.h>

namespace rayfuzz::gpu {
namespace {

template <class Value>
Value read_packed(const std::vector<std::byte>& bytes, std::size_t offset) {
    Value value{};
    EXPECT_LE(offset + sizeof value, bytes.size());
    std::memcpy(&value, &bytes.at(offset), sizeof value);
    return value;
}

/// Two triangles that share the edge from (1, 0, 0) to (0, 1, 0).
Geometry make_quad(const Layout& layout = {}) {
    return {.triangles = {{{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}}, {{{{1, 0, 0}, {1, 1, 0}, {0, 1, 0}}}}},
            .layout = layout};
}

TEST(Packing, StoresUnindexedVerticesInOrder) {
    const PackedGeometry packed = pack_geometry(make_quad(), {}, Contents::final);
    EXPECT_EQ(packed.input.primitive_count, 2);
    EXPECT_EQ(packed.input.vertex_count, 6);
    EXPECT_EQ(packed.input.stride, 12);
    EXPECT_EQ(packed.elements.size(), 72);
    EXPECT_EQ(read_packed<Vec3>(packed.elements, 48), (Vec3{1, 1, 0}));
    EXPECT_TRUE(packed.indices.empty());
    EXPECT_TRUE(packed.transform.empty());
}

TEST(Packing, IndicesResolveToTheOriginalVertices) {
    const Geometry quad = make_quad({.index_format = IndexFormat::uint16, .padding = 1, .offset = 2});
    const PackedGeometry packed = pack_geometry(quad, {}, Contents::final);
    EXPECT_EQ(packed.input.vertex_count, 4);
    EXPECT_EQ(packed.input.stride, 16);
    EXPECT_EQ(packed.input.index_offset, 4);
    EXPECT_EQ(packed.input.element_offset, 32);
    for (std::size_t corner = 0; corner < 6; ++corner) {
        const std::size_t index = read_packed<std::uint16_t>(packed.indices, 4 + 2 * corner);
        EXPECT_EQ(read_packed<Vec3>(packed.elements, 32 + 16 * index), quad.triangles[corner / 3].vertices[corner % 3]);
    }
}

TEST(Packing, FillsPaddingWithZeroOrJunk) {
    for (const bool junk : {false, true}) {
        const PackedGeometry packed =
            pack_geometry(make_quad({.padding = 1, .offset = 1, .junk = junk}), {}, Contents::final);
        const std::uint32_t expected = junk ? 0x5A5A5A5A : 0;
        EXPECT_EQ(read_packed<std::uint32_t>(packed.elements, 0), expected);
        EXPECT_EQ(read_packed<std::uint32_t>(packed.elements, 16), expected);
        EXPECT_EQ(read_packed<Vec3>(packed.elements, 20), (Vec3{1, 0, 0}));
    }
}

TEST(Packing, EncodesHalfFloatVertices) {
    const PackedGeometry packed =
        pack_geometry(make_quad({.vertex_format = VertexFormat::r16g16_float}), {}, Contents::final);
    EXPECT_EQ(packed.input.stride, 4);
    EXPECT_EQ(read_packed<std::uint32_t>(packed.elements, 4), 0x00003C00);
    EXPECT_EQ(read_packed<std::uint32_t>(packed.elements, 8), 0x3C000000);
}

TEST(Packing, StoresTheGeometryTransformInRowMajorOrder) {
    Geometry quad = make_quad({.offset = 1});
    quad.transform = Transform{.translation = {5, 6, 7}};
    const PackedGeometry packed = pack_geometry(quad, {}, Contents::final);
    using Matrix = std::array<float, 12>;
    EXPECT_EQ(packed.input.transform_offset, 16);
    EXPECT_EQ(read_packed<Matrix>(packed.transform, 16), (Matrix{1, 0, 0, 5, 0, 1, 0, 6, 0, 0, 1, 7}));
}

TEST(Packing, ScalesOnlyTheInitialBoxes) {
    const Geometry boxes{.kind = PrimitiveKind::box, .boxes = {{.min = {-2, -4, -6}, .max = {2, 4, 6}}}};
    const Build build{.steps = {BuildStep::update}, .initial_scale = 0.5F};
    EXPECT_EQ(read_packed<Vec3>(pack_geometry(boxes, build, Contents::initial).elements, 12), (Vec3{1, 2, 3}));
    EXPECT_EQ(read_packed<Vec3>(pack_geometry(boxes, build, Contents::final).elements, 12), (Vec3{2, 4, 6}));
}

TEST(Packing, AllocatesOneElementForAnEmptyGeometry) {
    const PackedGeometry packed = pack_geometry({.layout = {.index_format = IndexFormat::uint32}}, {}, Contents::final);
    EXPECT_EQ(packed.input.primitive_count, 0);
    EXPECT_EQ(packed.input.index_format, IndexFormat::none);
    EXPECT_EQ(packed.elements.size(), 12);
}

TEST(Packing, StoresInstanceBitFieldsAndAddresses) {
    const Case scene{.blas = {{{make_quad()}}},
                     .instances = {{.blas = 0, .flags = InstanceFlag::force_opaque, .mask = 0x81, .id = 0xABCDEF}, {}},
                     .rays = {{.direction = {0, 0, 1}}}};
    const std::array<Address, 1> addresses{0x1000};
    const std::vector<InstanceInput> instances =
        pack_instances(scene, ShaderTable(scene), 7, addresses, Contents::final);
    ASSERT_EQ(instances.size(), 2);
    EXPECT_EQ(instances[0].id_and_mask, 0x81ABCDEF);
    EXPECT_EQ(instances[0].contribution_and_flags, 0x04000007);
    EXPECT_EQ(instances[0].blas, 0x1000);
    EXPECT_EQ(instances[1].blas, 0);
}

}  // namespace
}  // namespace rayfuzz::gpu
