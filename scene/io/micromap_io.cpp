#include "scene/io/micromap_io.h"

#include <fmt/format.h>

#include "base/input_error.h"
#include "base/json.h"
#include "scene/micromap_arrays.h"

namespace rayfuzz {
namespace {

constexpr std::string_view special_index_prefix = "fully_";

MicromapIndex read_special_index(const JsonNode& node) {
    const std::string name = to_lower(node.as_string());
    for (const auto& [state, state_name] : get_name_table(OpacityState{})) {
        if (name.starts_with(special_index_prefix) && name.substr(special_index_prefix.size()) == state_name)
            return MicromapIndex::make_special(state);
    }
    node.fail(fmt::format("unknown special index \"{}\" [omm.linkage]{}", node.as_string(),
                          format_suggestion(name, {"fully_transparent", "fully_opaque", "fully_unknown_transparent",
                                                   "fully_unknown_opaque"})));
}

/// Replaces the general error message by `requirement`, which names the rule.
std::uint32_t read_bounded_number(const JsonNode& node, std::uint32_t maximum, const std::string& requirement) {
    try {
        return static_cast<std::uint32_t>(node.as_unsigned(maximum));
    } catch (const InputError&) {
        node.fail(requirement);
    }
}

OpacityState read_opacity_state(const JsonNode& node) {
    static const std::string requirement = "a state must be 0, 1, 2 or 3 [omm.data]";
    return static_cast<OpacityState>(read_bounded_number(node, 3, requirement));
}

Micromap read_micromap(const JsonNode& node) {
    if (!node.json().is_object()) node.fail("expected a micromap or the name of a special index [omm.linkage]");
    node.allow_keys({"level", "format", "states", "pattern"});
    const std::uint32_t level = read_bounded_number(node.at("level"), max_micromap_level,
                                                    fmt::format("must be from 0 to {} [omm.data]", max_micromap_level));
    const std::string format_requirement = "the number of states must be 2 or 4 [omm.data]";
    const std::uint32_t state_count = read_bounded_number(node.at("format"), 4, format_requirement);
    if (state_count != 2 && state_count != 4) node.at("format").fail(format_requirement);
    const bool is_pattern = node.find("pattern").has_value();
    if (is_pattern && node.find("states")) node.fail(R"(a micromap has either "states" or "pattern")");

    const JsonNode states = node.at(is_pattern ? "pattern" : "states");
    Micromap micromap{.level = level,
                      .format = state_count == 2 ? MicromapFormat::two_state : MicromapFormat::four_state,
                      .states = states.map(read_opacity_state)};
    if (!is_pattern && states.size() != micromap.get_micro_triangle_count()) {
        states.fail(fmt::format("has {} states, but level {} has {} micro-triangles [omm.data]", states.size(),
                                micromap.level, micromap.get_micro_triangle_count()));
    }
    return micromap;
}

Json micromap_to_json(const Micromap& micromap) {
    const bool is_pattern = micromap.states.size() != micromap.get_micro_triangle_count();
    return {{"level", micromap.level},
            {"format", micromap.format == MicromapFormat::two_state ? 2 : 4},
            {is_pattern ? "pattern" : "states",
             to_json_array(micromap.states, [](OpacityState state) { return static_cast<unsigned>(state); })}};
}

}  // namespace

void read_micromaps(const JsonNode& node, Geometry& geometry) {
    const std::optional<JsonNode> entries = node.find("micromaps");
    const std::optional<JsonNode> options = node.find("micromap_linkage");
    if (options && !entries) options->fail(R"(needs "micromaps" [omm.linkage])");
    if (!entries) return;
    if (geometry.kind == PrimitiveKind::box) entries->fail("only triangles have micromaps [omm.linkage]");
    if (entries->size() != geometry.size())
        entries->fail(fmt::format("has {} entries for {} triangles [omm.linkage]", entries->size(), geometry.size()));

    MicromapLinkage& linkage = geometry.linkage.emplace();
    for (std::size_t i = 0; i < geometry.size(); ++i) {
        const JsonNode entry = (*entries)[i];
        geometry.triangles[i].micromap =
            entry.json().is_string() ? read_special_index(entry) : linkage.add_micromap(read_micromap(entry));
    }
    normalize_micromaps(geometry);
    if (!options) return;
    options->allow_keys({"index_format", "base", "shared_array", "updated"});
    options->read("index_format", linkage.index_format);
    options->read("base", linkage.base);
    options->read("shared_array", linkage.shared_array);
    options->read("updated", linkage.updated);
}

void write_micromaps(Json& object, const Geometry& geometry) {
    if (!geometry.linkage) return;
    const MicromapLinkage& linkage = *geometry.linkage;
    object["micromaps"] = to_json_array(geometry.triangles, [&](const Triangle& triangle) -> Json {
        if (!triangle.micromap.is_special()) return micromap_to_json(linkage.get_micromap(triangle.micromap));
        return fmt::format("{}{}", special_index_prefix, get_name(triangle.micromap.get_special_state()));
    });
    if (linkage.index_format != MicromapLinkage{}.index_format)
        object["micromap_linkage"]["index_format"] = get_name(linkage.index_format);
    if (linkage.base != 0) object["micromap_linkage"]["base"] = linkage.base;
    if (linkage.shared_array) object["micromap_linkage"]["shared_array"] = true;
    if (linkage.updated) object["micromap_linkage"]["updated"] = true;
}

}  // namespace rayfuzz
