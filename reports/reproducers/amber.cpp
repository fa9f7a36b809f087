#include <set>

#include "reports/render.h"
#include "reports/reproducers/exports.h"
#include "scene/features.h"

namespace rayfuzz::reproducers {
namespace {

/// Amber lists every record of a table.
constexpr std::size_t max_amber_record_count = 1000;

Features get_features_unsupported_by_amber() {
    using enum Feature;
    const Features empty_input{null_instance, empty_geometry, empty_blas, empty_tlas, null_tlas};
    const Features builds_and_buffer_layouts = Features::between(build_flags, neighbours);
    const Features shader_tables{null_hit_group, null_miss, record_padding};
    // Amber cannot enable rayTraversalPrimitiveCulling.
    const Features skip_flags{skip_triangles, skip_procedural, pipeline_skip_triangles, pipeline_skip_procedural};
    return empty_input | builds_and_buffer_layouts | shader_tables | skip_flags | get_micromap_features() |
           Features{geometry_transform, indirect_dispatch, position_fetch};
}

/// Amber's records have no data, and it ends a shader at the first "END", even inside a word.
bool can_amber_run_shader(const shaders::ShaderSource& source) {
    return !source.file_name.ends_with(".hlsl") &&
           std::ranges::none_of(std::array{"shaderRecordEXT", "primitive_culling", "END"},
                                [&](const char* word) { return source.text.find(word) != std::string::npos; });
}

bool can_express_in_amber(const Case& scene, std::span<const shaders::ShaderSource> sources, const Json& data) {
    const Json& features = data["features"];
    // Amber has libraries, but a correct case that used them failed in it.
    return data["is_ray_pipeline"] == true && data["libraries"].empty() && data["has_stack_size"] == false &&
           data["null_tlas"] == false && features["ray_query"] == false && features["hit_objects"] == false &&
           (get_features(scene) & get_features_unsupported_by_amber()).empty() &&
           std::ranges::all_of(sources, can_amber_run_shader);
}

std::vector<std::string> list_amber_features(const Json& features) {
    std::vector<std::string> names;
    for (const auto& [key, name] :
         {std::pair("int16", "shaderInt16"), std::pair("int64", "shaderInt64"),
          std::pair("float16", "Float16Int8Features.shaderFloat16"), std::pair("float64", "shaderFloat64")}) {
        if (features[key] == true) names.emplace_back(name);
    }
    return names;
}

}  // namespace

std::optional<std::string> render_amber_script(const Case& scene, std::span<const shaders::ShaderSource> sources,
                                               Json data) {
    if (!can_express_in_amber(scene, sources, data)) return std::nullopt;
    data["amber_features"] = list_amber_features(data["features"]);
    data["amber_shaders"] = data["amber_groups"] = data["amber_tables"] = Json::array();
    for (const shaders::ShaderSource& source : sources) {
        for (const auto& [name, stage] : source.entry_points)
            data["amber_shaders"].push_back({{"type", get_name(stage)}, {"name", name}, {"text_raw", source.text}});
    }

    // Amber rejects a group that has no shader. Leaving one out is harmless unless a record refers to it.
    std::set<int> empty_groups;
    for (Json group : Json(data["groups"])) {
        group["shaders"] = Json::array();
        for (const char* key : {"general", "closest_hit", "any_hit", "intersection"}) {
            if (const std::string shader = group[key]; !shader.empty()) group["shaders"].push_back(shader);
        }
        if (group["shaders"].empty())
            empty_groups.insert(group["number"].get<int>());
        else
            data["amber_groups"].push_back(group);
    }

    constexpr std::array keywords{"RAYGEN", "MISS", "HIT", "CALL"};
    for (std::size_t i = 0; i < keywords.size(); ++i) {
        const Json table = data["tables"][i];
        if (table["records"].empty()) continue;
        if (table["size"] > max_amber_record_count) return std::nullopt;
        // Amber has no null records, so those that no ray selects get the first group of the table.
        std::vector<int> groups(table["size"].get<std::size_t>(), table["records"][0]["group"].get<int>());
        for (const Json& record : table["records"]) groups[record["index"].get<std::size_t>()] = record["group"];
        if (std::ranges::any_of(groups, [&](int group) { return empty_groups.contains(group); })) return std::nullopt;
        data["amber_tables"].push_back({{"name", table["name"]}, {"keyword", keywords[i]}, {"groups", groups}});
    }
    return render_template("repro.amber", std::move(data));
}

}  // namespace rayfuzz::reproducers
