// glTF's front faces are counterclockwise in a right-handed system, and DXR's are clockwise in a left-handed one. For
// the same coordinates these are the same faces. Both also keep the facing under a mirroring node or instance
// transform. So neither the vertex order nor TRIANGLE_FRONT_COUNTERCLOCKWISE is involved.
#include "importers/assimp_scene.h"

#include <assimp/GltfMaterial.h>
#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include "base/input_error.h"
#include "base/text.h"

namespace rayfuzz::importers {
namespace {

/// Gives assimp access to `files` and to nothing else.
class InMemoryFileSystem final : public Assimp::IOSystem {
public:
    explicit InMemoryFileSystem(const Files& files) : files_(files) {}

    bool Exists(const char* name) const override { return files_.contains(name); }
    char getOsSeparator() const override { return '/'; }
    void Close(Assimp::IOStream* stream) override { delete stream; }

    Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
        if (!Exists(name)) return nullptr;
        const std::string& contents = files_.at(name);
        return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(contents.data()), contents.size());
    }

private:
    const Files& files_;
};

template <class T>
T get_material_value(const aiMaterial& material, const char* key, unsigned type, unsigned index, T value) {
    material.Get(key, type, index, value);
    return value;
}

/// A case may not contain denormals, because implementations differ in whether they flush them.
Vec3 convert_position(const aiVector3D& position) {
    Vec3 result{position.x, position.y, position.z};
    if (!is_finite(result))
        throw InputError(fmt::format("the vertex [{}, {}, {}] is not finite", result.x, result.y, result.z));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (std::fpclassify(result[axis]) == FP_SUBNORMAL) result[axis] = 0;
    }
    return result;
}

Geometry convert_mesh(const aiMesh& mesh, const aiMaterial& material) {
    const float alpha = get_material_value(material, AI_MATKEY_OPACITY, 1.0F);
    const bool is_translucent = alpha < 1 || material.GetTextureCount(aiTextureType_OPACITY) > 0;
    // Only glTF has an alpha mode.
    const aiString mode =
        get_material_value(material, AI_MATKEY_GLTF_ALPHAMODE, aiString(is_translucent ? "BLEND" : "OPAQUE"));
    // A texture can only lower the alpha value, so a factor below the cutoff discards every hit.
    const bool is_discarded =
        mode == aiString("MASK") && alpha < get_material_value(material, AI_MATKEY_GLTF_ALPHACUTOFF, 0.5F);

    Geometry geometry;
    geometry.flags.set(GeometryFlag::opaque, mode != aiString("MASK") && mode != aiString("BLEND"));
    geometry.triangles.reserve(mesh.mNumFaces);
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        const auto get_vertex = [&](std::size_t corner) {
            return convert_position(mesh.mVertices[face.mIndices[corner]]);
        };
        geometry.triangles.push_back(
            {{get_vertex(0), get_vertex(1), get_vertex(2)}, is_discarded ? AnyHit::ignore : AnyHit::accept});
    }
    return geometry;
}

class SceneConverter {
public:
    SceneConverter(const aiScene& source, ImportedMesh& result) : source_(source), result_(result) {}

    void add_node(const aiNode& node, const aiMatrix4x4t<double>& parent_to_world) {
        const aiMatrix4x4t<double> m = parent_to_world * aiMatrix4x4t<double>(node.mTransformation);
        const DTransform to_world{{{{m.a1, m.a2, m.a3}, {m.b1, m.b2, m.b3}, {m.c1, m.c2, m.c3}}}, {m.a4, m.b4, m.c4}};
        if (node.mNumMeshes > 0) add_instances(node, to_world.as<float>());
        for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) add_node(*child, m);
    }

private:
    // Culling is disabled for a whole instance, so a node with both kinds of material becomes two instances.
    void add_instances(const aiNode& node, const Transform& to_world) {
        const auto node_index = static_cast<std::uint32_t>(parse_unsigned(node.mName.C_Str()).value_or(0));
        if (is_singular(to_world)) {
            result_.warnings.push_back(
                fmt::format("node {} is left out, because its transform is singular", node_index));
            return;
        }
        for (const bool is_double_sided : {false, true}) {
            const auto [entry, is_new] = blas_indices_.try_emplace({node.mMeshes[0], is_double_sided});
            if (is_new) entry->second = add_blas(node, is_double_sided);
            Instance instance{.blas = entry->second, .id = node_index, .transform = to_world};
            instance.flags.set(InstanceFlag::triangle_cull_disable, is_double_sided);
            if (instance.blas) result_.scene.instances.push_back(instance);
        }
    }

    std::optional<std::uint32_t> add_blas(const aiNode& node, bool is_double_sided) {
        Blas blas;
        for (const unsigned mesh_index : std::span(node.mMeshes, node.mNumMeshes)) {
            const aiMesh& mesh = *source_.mMeshes[mesh_index];
            const aiMaterial& material = *source_.mMaterials[mesh.mMaterialIndex];
            if (get_material_value(material, AI_MATKEY_TWOSIDED, false) == is_double_sided)
                blas.geometries.push_back(convert_mesh(mesh, material));
        }
        if (blas.geometries.empty()) return std::nullopt;
        result_.scene.blas.push_back(std::move(blas));
        return static_cast<std::uint32_t>(result_.scene.blas.size() - 1);
    }

    const aiScene& source_;
    ImportedMesh& result_;
    /// The key is the first assimp mesh of a node, which identifies its glTF mesh, and the sidedness.
    std::map<std::pair<unsigned, bool>, std::optional<std::uint32_t>> blas_indices_;
};

}  // namespace

ImportedMesh convert_with_assimp(const MeshSource& source) {
    Assimp::Importer importer;
    importer.SetIOHandler(new InMemoryFileSystem(source.files));
    const aiScene* scene = importer.ReadFile(source.root_name, 0);
    if (scene == nullptr) throw InputError(importer.GetErrorString());

    // assimp drops a face with an invalid index, and reports no error.
    std::size_t triangle_count = 0;
    for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
        for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) triangle_count += face.mNumIndices - 2;
    }
    if (triangle_count != source.triangle_count) {
        throw InputError(fmt::format("only {} of its {} triangles are valid; an index is out of range", triangle_count,
                                     source.triangle_count));
    }
    scene = importer.ApplyPostProcessing(aiProcess_Triangulate);
    if (scene == nullptr) throw InputError(importer.GetErrorString());
    ImportedMesh result{.warnings = source.warnings};
    SceneConverter(*scene, result).add_node(*scene->mRootNode, {});
    return result;
}

}  // namespace rayfuzz::importers
