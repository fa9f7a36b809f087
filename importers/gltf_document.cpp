#include "importers/gltf_document.h"

#include <cstring>
#include <set>

#include <fmt/format.h>

#include "base/json_limits.h"

namespace rayfuzz::importers {
namespace {

/// Removes a little-endian 32-bit word from `bytes` and returns it.
std::uint32_t take_glb_word(std::string_view& bytes) {
    std::uint32_t word = 0;
    if (bytes.size() < sizeof word) throw InputError("the file is truncated");
    std::memcpy(&word, bytes.data(), sizeof word);
    bytes.remove_prefix(sizeof word);
    return word;
}

std::string_view take_glb_chunk(std::string_view& bytes) {
    const std::uint32_t size = take_glb_word(bytes);
    take_glb_word(bytes);  // The type, which the order of the chunks implies.
    if (size > bytes.size())
        throw InputError(fmt::format("the file is truncated: a chunk of {} bytes has only {}", size, bytes.size()));
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

/// Returns `value` without names, textures, animations, extensions and the vertex attributes other than the position.
Json select_geometry_keys(const nlohmann::json& value, std::size_t depth) {
    static const std::set<std::string> keys{
        // The document and its nodes
        "asset", "version", "extensionsRequired", "extensionsUsed", "scene", "scenes", "nodes", "children", "mesh",
        "matrix", "translation", "rotation", "scale",
        // Meshes and materials
        "meshes", "primitives", "attributes", "POSITION", "indices", "mode", "material", "materials", "alphaMode",
        "alphaCutoff", "doubleSided", "pbrMetallicRoughness", "baseColorFactor",
        // Data
        "accessors", "bufferView", "byteOffset", "componentType", "count", "type", "sparse", "values", "bufferViews",
        "buffer", "byteLength", "byteStride", "buffers", "uri"};
    if (depth > limits::json_depth) throw InputError(fmt::format("nested more than {} deep", limits::json_depth));
    if (!value.is_structured()) return value;
    Json selected = value.is_array() ? Json::array() : Json::object();
    for (auto member = value.begin(); member != value.end(); ++member) {
        if (value.is_array())
            selected.push_back(select_geometry_keys(*member, depth + 1));
        else if (keys.contains(member.key()))
            selected[member.key()] = select_geometry_keys(*member, depth + 1);
    }
    return selected;
}

void check_extensions(const JsonNode& root, std::vector<std::string>& warnings) {
    for (const std::string& name : root.list("extensionsRequired", &JsonNode::as<std::string>)) {
        const auto is_prefix = [&](std::string_view prefix) { return name.starts_with(prefix); };
        if (std::ranges::any_of(std::array{"KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"}, is_prefix))
            continue;
        throw InputError(fmt::format("the required extension {} is not supported; export the model without it", name));
    }
    if (std::ranges::count(root.list("extensionsUsed", &JsonNode::as<std::string>), "EXT_mesh_gpu_instancing") > 0)
        warnings.emplace_back("EXT_mesh_gpu_instancing is ignored, so each of its nodes is one instance");
}

}  // namespace

GltfDocument parse_gltf(std::string_view contents, std::vector<std::string>& warnings) {
    GltfDocument document;
    if (contents.starts_with("glTF")) {
        std::string_view bytes = contents.substr(4);
        if (const std::uint32_t version = take_glb_word(bytes); version != 2)
            throw InputError(fmt::format("binary glTF version {} is not supported; it must be 2", version));
        take_glb_word(bytes);  // The length of the file.
        contents = take_glb_chunk(bytes);
        if (!bytes.empty()) document.binary_chunk = take_glb_chunk(bytes);
    }
    try {
        const nlohmann::json complete = nlohmann::json::parse(contents);
        if (complete.contains("skins") || complete.contains("animations"))
            warnings.emplace_back("skins and animations are ignored, so the vertices are in their rest pose");
        document.json = select_geometry_keys(complete, 0);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view message = error.what();
        throw InputError(fmt::format("neither binary glTF nor JSON: {:.300}", message.substr(message.find("] ") + 2)));
    }
    const JsonNode root(document.json);
    if (const JsonNode version = root.at("asset").at("version"); !version.as_string().starts_with("2."))
        version.fail_expected("glTF 2");
    check_extensions(root, warnings);
    return document;
}

}  // namespace rayfuzz::importers
