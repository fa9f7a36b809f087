// Reduces a glTF file to the triangles of its default scene, and checks what assimp does not.
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/json_limits.h"
#include "importers/gltf_document.h"
#include "importers/mesh_source.h"
#include "scene/limits.h"

namespace rayfuzz::importers {
namespace {

/// assimp reads the node hierarchy recursively.
constexpr std::size_t max_node_depth = 256;

// The values of `mode` and `componentType`.
constexpr std::uint64_t mode_triangles = 4, mode_triangle_fan = 6;
constexpr std::array<std::uint64_t, 3> index_component_types{5121, 5123, 5125};
constexpr std::uint64_t float_component_type = 5126;

std::string decode_percent_escapes(std::string_view uri) {
    std::string name;
    for (; !uri.empty(); uri.remove_prefix(1)) {
        std::uint8_t byte = 0;
        const bool is_escape =
            uri.size() >= 3 && uri[0] == '%' && std::from_chars(&uri[1], &uri[1] + 2, byte, 16).ptr == &uri[1] + 2;
        name += is_escape ? static_cast<char>(byte) : uri[0];
        if (is_escape) uri.remove_prefix(2);
    }
    return name;
}

class GltfReducer {
public:
    explicit GltfReducer(std::string_view contents) : document_(parse_gltf(contents, source_.warnings)) {}

    MeshSource reduce(MeshFileReader& reader) {
        is_node_visited_.resize(get_list_size("nodes"));
        is_mesh_visited_.resize(get_list_size("meshes"));
        if (get_list_size("scenes") == 0) add_default_scene();
        const std::optional<JsonNode> scene = get_root().find("scene");
        visit_nodes(scene ? get_element("scenes", *scene) : get_root().at("scenes")[0], "nodes", 0);
        for (std::size_t i = 0; i < get_list_size("buffers"); ++i) load_buffer(i, reader);
        document_.json.erase("extensionsRequired");
        document_.json.erase("extensionsUsed");
        source_.files[source_.root_name] = format_json_line(document_.json);
        return std::move(source_);
    }

private:
    JsonNode get_root() const { return JsonNode(document_.json); }

    std::size_t get_list_size(std::string_view list) const {
        const std::optional<JsonNode> elements = get_root().find(list);
        return elements ? elements->size() : 0;
    }

    /// Returns the index in `reference`, after checking it against the top-level array `list`.
    std::size_t get_index(std::string_view list, const JsonNode& reference) const {
        const std::size_t index = reference.as<std::uint32_t>();
        if (index >= get_list_size(list))
            reference.fail(fmt::format("is {}, but the length of \"{}\" is {}", index, list, get_list_size(list)));
        return index;
    }

    JsonNode get_element(std::string_view list, const JsonNode& reference) const {
        const std::size_t index = get_index(list, reference);
        return get_root().at(list)[index];
    }

    /// A file without scenes is a library. Its scene gets each node that has no parent.
    void add_default_scene() {
        std::vector<bool> has_parent(get_list_size("nodes"));
        for (std::size_t i = 0; i < has_parent.size(); ++i) {
            const auto get_child = [&](const JsonNode& child) { return get_index("nodes", child); };
            for (const std::size_t child : get_root().at("nodes")[i].list("children", get_child))
                has_parent[child] = true;
        }
        Json roots = Json::array();
        for (std::size_t i = 0; i < has_parent.size(); ++i) {
            if (!has_parent[i]) roots.push_back(i);
        }
        document_.json["scenes"] = Json::array({Json{{"nodes", std::move(roots)}}});
    }

    void visit_nodes(const JsonNode& parent, std::string_view key, std::size_t depth) {
        const std::optional<JsonNode> references = parent.find(key);
        for (std::size_t i = 0; references && i < references->size(); ++i) {
            const JsonNode reference = (*references)[i];
            const std::size_t index = get_index("nodes", reference);
            if (depth == max_node_depth) reference.fail(fmt::format("nodes are nested more than {} deep", depth));
            if (is_node_visited_[index])
                reference.fail(fmt::format("node {} has more than one parent, or is its own ancestor", index));
            is_node_visited_[index] = true;
            visit_node(index, depth);
        }
    }

    void visit_node(std::size_t index, std::size_t depth) {
        const JsonNode node = get_root().at("nodes")[index];
        for (const auto& [key, size] : {std::pair{"matrix", 16U}, {"translation", 3}, {"rotation", 4}, {"scale", 3}}) {
            const std::optional<JsonNode> numbers = node.find(key);
            if (numbers && numbers->map(&JsonNode::as_double).size() != size)
                numbers->fail(fmt::format("must have {} numbers", size));
        }
        if (const std::optional<JsonNode> mesh = node.find("mesh")) {
            if (++instance_count_ > limits::instances)
                throw InputError(fmt::format("more than {} instances, which is the limit", limits::instances));
            visit_mesh(get_index("meshes", *mesh));
        }
        visit_nodes(node, "children", depth + 1);
        document_.json["nodes"][index]["name"] = std::to_string(index);
    }

    void visit_mesh(std::size_t index) {
        if (is_mesh_visited_[index]) return;
        is_mesh_visited_[index] = true;
        const JsonNode primitives = get_root().at("meshes")[index].at("primitives");
        Json triangle_primitives = Json::array();
        for (std::size_t i = 0; i < primitives.size(); ++i) {
            const std::uint64_t triangle_count = count_triangles(primitives[i]);
            source_.add_triangles(triangle_count);
            if (triangle_count > 0) triangle_primitives.push_back(primitives[i].json());
        }
        document_.json["meshes"][index]["primitives"] = std::move(triangle_primitives);
    }

    std::uint64_t count_triangles(const JsonNode& primitive) {
        const std::optional<JsonNode> mode_node = primitive.find("mode");
        const std::uint64_t mode = mode_node ? mode_node->as_unsigned(mode_triangle_fan) : mode_triangles;
        const std::optional<JsonNode> position = primitive.at("attributes").find("POSITION");
        if (mode < mode_triangles) source_.warn_of_points_and_lines();
        if (mode < mode_triangles || !position) return 0;

        std::uint64_t count = get_element_count(*position, "VEC3", {&float_component_type, 1});
        if (const std::optional<JsonNode> indices = primitive.find("indices")) {
            if (count > limits::file_bytes / sizeof(Vec3))
                position->fail(fmt::format("{} vertices exceed the limit of {} MiB", count, limits::file_bytes >> 20));
            count = get_element_count(*indices, "SCALAR", index_component_types);
        }
        return mode == mode_triangles ? count / 3 : std::max<std::uint64_t>(count, 2) - 2;
    }

    std::uint64_t get_element_count(const JsonNode& reference, std::string_view type,
                                    std::span<const std::uint64_t> component_types) const {
        const JsonNode accessor = get_element("accessors", reference);
        if (accessor.at("type").as_string() != type) accessor.at("type").fail_expected(type);
        const JsonNode component_type = accessor.at("componentType");
        if (std::ranges::count(component_types, component_type.as<std::uint32_t>()) == 0)
            component_type.fail_expected(fmt::format("{}", fmt::join(component_types, " or ")));
        return accessor.at("count").as<std::uint32_t>();
    }

    void load_buffer(std::size_t index, MeshFileReader& reader) {
        const JsonNode buffer = get_root().at("buffers")[index];
        const std::optional<JsonNode> uri = buffer.find("uri");
        if (uri && uri->as_string().starts_with("data:")) return;
        const std::string name = fmt::format("buffer{}.bin", index);
        std::string& contents = source_.files[name];
        try {
            if (uri) contents = reader.read_contents(reader.resolve_name(decode_percent_escapes(uri->as_string())));
        } catch (const InputError& error) {
            uri->fail(fmt::format("{}: {}", uri->json().dump(), error.what()));
        }
        if (!uri && index == 0) contents = document_.binary_chunk;
        const auto length = buffer.at("byteLength").as<std::uint64_t>();
        if (length > contents.size())
            buffer.fail(fmt::format("byteLength is {}, but the data has {} bytes", length, contents.size()));
        document_.json["buffers"][index]["uri"] = name;
    }

    MeshSource source_{.root_name = "model.gltf"};
    GltfDocument document_;
    std::vector<bool> is_node_visited_, is_mesh_visited_;
    std::size_t instance_count_ = 0;
};

}  // namespace

MeshSource reduce_gltf(std::string_view contents, MeshFileReader& reader) {
    return GltfReducer(contents).reduce(reader);
}

}  // namespace rayfuzz::importers
