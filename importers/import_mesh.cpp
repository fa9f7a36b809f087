#include "importers/import_mesh.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/json_limits.h"
#include "generators/scene_variation_rays.h"
#include "importers/assimp_scene.h"
#include "scene/io/case_io.h"
#include "scene/validate.h"

namespace rayfuzz {
namespace {

constexpr std::size_t imported_ray_count = 256;

importers::MeshSource reduce_mesh_file(const std::filesystem::path& path) {
    const std::string extension = to_lower(path.extension().string());
    if (extension != ".gltf" && extension != ".glb" && extension != ".obj")
        throw InputError("unknown mesh format; the name must end in .gltf, .glb or .obj");
    importers::MeshFileReader reader(path);
    const std::string contents = reader.read_contents(path);
    if (contents.starts_with("version https://git-lfs"))
        throw InputError("is a Git LFS pointer; `git lfs pull` downloads the mesh");
    return extension == ".obj" ? importers::reduce_obj(contents, reader) : importers::reduce_gltf(contents, reader);
}

std::size_t count_json_values(const Json& value) {
    std::size_t count = 1;
    if (value.is_structured()) {
        for (const Json& member : value) count += count_json_values(member);
    }
    return count;
}

}  // namespace

ImportedMesh import_mesh(const std::filesystem::path& path) {
    try {
        const importers::MeshSource source = reduce_mesh_file(path);
        if (source.triangle_count == 0) throw InputError("has no triangles");
        ImportedMesh mesh = importers::convert_with_assimp(source);
        if (mesh.scene.instances.empty()) throw InputError("has no triangles under an invertible transform");
        mesh.scene.rays = generate_outside_rays(mesh.scene, imported_ray_count);
        if (const std::optional<ValidationError> error = find_validation_error(mesh.scene))
            throw InputError("gives an invalid case: " + error->message());
        return mesh;
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", path.string(), error.what()));
    }
}

std::string format_imported_case(const Case& scene) {
    const Json json = case_to_json(scene);
    if (count_json_values(json) > limits::json_values)
        throw InputError(fmt::format("the case would have more than {} JSON values", limits::json_values));
    std::string text = format_json(json);
    if (text.size() > limits::file_bytes)
        throw InputError(fmt::format("the case would be larger than {} MiB", limits::file_bytes >> 20));
    return text;
}

}  // namespace rayfuzz
