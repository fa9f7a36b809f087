#include "oracle/predict.h"
#include "tests/importers/mesh_test.h"

namespace rayfuzz::test {
namespace {

template <class T>
std::string to_bytes(std::initializer_list<T> values) {
    return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

/// A unit square that is counterclockwise as seen from +z, in strip order. The second index list is out of range.
const std::string square_buffer =
    to_bytes<float>({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}) + to_bytes<std::uint16_t>({0, 1, 2, 0, 1, 9});

/// Returns a model with one triangle, after applying the JSON merge patch `patch`.
std::string make_gltf(std::string_view patch) {
    Json model = Json::parse(R"({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                      {"bufferView": 1, "componentType": 5123, "count": 3, "type": "SCALAR"},
                      {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"},
                      {"componentType": 5126, "count": 3000003, "type": "VEC3"},
                      {"bufferView": 0, "componentType": 5122, "count": 3, "type": "VEC3"},
                      {"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 12}],
        "buffers": [{"uri": "my%20data.bin", "byteLength": 60}]})");
    model.merge_patch(Json::parse(patch));
    return model.dump();
}

std::string make_mesh_patch(const std::string& primitives) {
    return R"({"meshes": [{"primitives": [)" + primitives + "]}]}";
}

class GltfImport : public MeshTest {
protected:
    GltfImport() { write_mesh_file("my data.bin", square_buffer); }

    ImportedMesh import_patch(std::string_view patch) const { return import_text("a.gltf", make_gltf(patch)); }
};

std::vector<RayPrediction> predict_ray(Case scene, Vec3 origin, Vec3 direction) {
    scene.rays = {{origin, direction}};
    return predict(scene, {}, {});
}

TEST_F(GltfImport, SharesABlasBetweenNodesAndComposesTheirTransforms) {
    const Case scene = import_patch(R"({"nodes": [{"children": [1, 2], "translation": [10, 0, 0], "scale": [2, 2, 2]},
        {"mesh": 0, "translation": [0, 1, 0], "rotation": [0, 0, 1, 0]},
        {"mesh": 0, "matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1]}, {"mesh": 0}]})")
                           .scene;
    ASSERT_EQ(scene.blas.size(), 1U);
    ASSERT_EQ(scene.instances.size(), 2U);
    EXPECT_EQ(scene.instances[0].transform, (Transform{{{{-2, 0, 0}, {0, -2, 0}, {0, 0, 2}}}, {10, 2, 0}}));
    EXPECT_EQ(scene.instances[1].transform, (Transform{{{{0, -2, 0}, {2, 0, 0}, {0, 0, 2}}}, {12, 4, 6}}));
    EXPECT_EQ(scene.instances[1].id, 2U);
}

TEST_F(GltfImport, KeepsTheFrontFaceAlsoUnderAMirroringNode) {
    const Case scene = import_patch(R"({"scenes": [{"nodes": [0, 1]}],
                                        "nodes": [{"mesh": 0}, {"mesh": 0, "scale": [-1, 1, 1]}]})")
                           .scene;
    for (const float x : {0.25F, -0.25F}) {
        EXPECT_EQ(predict_ray(scene, {x, 0.25F, 1}, {0, 0, -1})[0].hits.at(0).hit_kind, hit_kind_front_face);
        EXPECT_EQ(predict_ray(scene, {x, 0.25F, -1}, {0, 0, 1})[0].hits.at(0).hit_kind, hit_kind_back_face);
    }
}

TEST_F(GltfImport, MapsAlphaModesAndSidedness) {
    Json patch = Json::parse(R"({"materials": [
        {"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.1], "baseColorTexture": {"index": 0}}},
        {"alphaMode": "BLEND"}, {"alphaMode": "MASK", "doubleSided": true},
        {"alphaMode": "MASK", "alphaCutoff": 0.75, "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.6]}}],
        "textures": [{"source": 0}], "images": [{"uri": "missing.png"}],
        "extensionsRequired": ["KHR_texture_basisu"]})");
    for (int material = 0; material < 4; ++material)
        patch["meshes"][0]["primitives"].push_back({{"attributes", {{"POSITION", 0}}}, {"material", material}});
    const Case scene = import_patch(patch.dump()).scene;
    ASSERT_EQ(scene.instances.size(), 2U);
    EXPECT_EQ(scene.instances[0].flags, InstanceFlags{});
    EXPECT_EQ(scene.instances[1].flags, InstanceFlags(InstanceFlag::triangle_cull_disable));
    std::vector<std::pair<bool, AnyHit>> found;
    for (const Instance& instance : scene.instances) {
        for (const Geometry& geometry : scene.blas[*instance.blas].geometries)
            found.emplace_back(geometry.flags.has(GeometryFlag::opaque), geometry.triangles.at(0).any_hit);
    }
    using enum AnyHit;
    EXPECT_EQ(found, (decltype(found){{true, accept}, {false, accept}, {false, ignore}, {false, accept}}));
}

TEST_F(GltfImport, ReadsStripsAndFansAndLeavesOutLines) {
    const ImportedMesh mesh = import_patch(make_mesh_patch(R"({"attributes": {"POSITION": 0}, "mode": 1},
        {"attributes": {"POSITION": 0}, "mode": 5}, {"attributes": {"POSITION": 0}, "mode": 6}, {"attributes": {}})"));
    EXPECT_EQ(mesh.scene.get_primitive_count(), 4U);
    const std::array<Vec3, 3> expected{{{0, 1, 0}, {1, 0, 0}, {1, 1, 0}}};
    EXPECT_EQ(mesh.scene.blas[0].geometries[0].triangles[1].vertices, expected);
    EXPECT_TRUE(contains(mesh.warnings.at(0), "points and lines"));
}

TEST_F(GltfImport, GivesTheSameCaseForEveryContainer) {
    const std::string expected = format_imported_case(import_patch("{}").scene);
    std::string json = make_gltf(R"({"buffers": [{"byteLength": 60}]})");
    json.resize((json.size() + 3) / 4 * 4, ' ');
    const auto json_size = static_cast<std::uint32_t>(json.size());
    const std::string binary = "glTF" + to_bytes<std::uint32_t>({2, json_size + 88, json_size, 0x4E4F534A}) + json +
                               to_bytes<std::uint32_t>({60, 0x004E4942}) + square_buffer;
    EXPECT_EQ(format_imported_case(import_text("a.GLB", binary).scene), expected);
    EXPECT_EQ(format_imported_case(import_text("b.gltf", "\xEF\xBB\xBF" + make_gltf("{}") + "\r\n").scene), expected);
    EXPECT_EQ(format_imported_case(import_patch(R"({"scenes": null})").scene), expected);
    EXPECT_EQ(format_imported_case(import_patch(R"({"buffers": [{"byteLength": 60, "uri":
        "data:application/octet-stream;base64,)"
                                                "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"
                                                R"(AACAPwAAgD8AAAAAAAABAAIAAAABAAkA"}]})")
                                       .scene),
              expected);
    EXPECT_TRUE(contains(get_import_error("a.glb", binary.substr(0, binary.size() - 1)), "truncated"));
}

TEST_F(GltfImport, AimsEveryRayAtTheMesh) {
    const ImportedMesh mesh = import_patch(R"({"nodes": [{"mesh": 0, "children": [1, 2], "scale": [0.01, 0.01, 0.01]},
        {"mesh": 0, "translation": [5, 0, 3]}, {"mesh": 0, "scale": [0, 0, 0]}]})");
    EXPECT_TRUE(contains(mesh.warnings.at(0), "node 2 is left out"));
    const std::vector<RayPrediction> predictions = predict(parse_case(format_imported_case(mesh.scene)), {}, {});
    ASSERT_EQ(predictions.size(), 256U);
    for (const RayPrediction& prediction : predictions) EXPECT_TRUE(prediction.outcomes.at(0).hit);
}

TEST_F(GltfImport, NamesTheCauseOfAnError) {
    for (const auto& [patch, expected] : std::initializer_list<std::pair<std::string, std::string>>{
             {R"({"asset": {"version": "1.0"}})", "asset.version: expected glTF 2"},
             {R"({"extensionsRequired": ["KHR_draco_mesh_compression"]})", "KHR_draco_mesh_compression is not"},
             {R"({"nodes": [{"mesh": 3}]})", "nodes[0].mesh: is 3, but the length of \"meshes\" is 1"},
             {R"({"nodes": [{"mesh": 0, "children": [0]}]})", "its own ancestor"},
             {R"({"nodes": [{"mesh": 0, "scale": [1, 1]}]})", "nodes[0].scale: must have 3 numbers"},
             {R"({"nodes": [{}]})", "has no triangles"},
             {R"({"buffers": [{"uri": "gone.bin", "byteLength": 60}]})", "\"gone.bin\": cannot read"},
             {R"({"buffers": [{"uri": "my data.bin", "byteLength": 61}]})", "but the data has 60 bytes"},
             {make_mesh_patch(R"({"attributes": {"POSITION": 0}, "indices": 2})"), "an index is out of range"},
             {make_mesh_patch(R"({"attributes": {"POSITION": 3}})"), "more than 1000000 triangles"},
             {make_mesh_patch(R"({"attributes": {"POSITION": 4}})"), "componentType: expected 5126, found 5122"},
             {make_mesh_patch(R"({"attributes": {"POSITION": 5}})"), "out of range"}}) {
        EXPECT_TRUE(contains(get_import_error("a.gltf", make_gltf(patch)), expected));
    }
    EXPECT_TRUE(contains(get_import_error("a.gltf", "{\"asset\""), "a.gltf: neither binary glTF nor JSON"));
}

}  // namespace
}  // namespace rayfuzz::test
