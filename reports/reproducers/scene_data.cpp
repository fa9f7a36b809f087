// The scene of a reproducer. Its buffers are packed by the targets' own code, so they hold the bytes of the failing
// run.
#include <cstring>
#include <numeric>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/reproducers/literals.h"
#include "reports/reproducers/template_data.h"
#include "scene/flag_spelling.h"
#include "scene/micromap_arrays.h"
#include "scene/opt_ins.h"
#include "targets/gpu/packing.h"

namespace rayfuzz::reproducers {
namespace {

using gpu::Contents;

/// Describes a buffer as the lines of an initializer list, of floats if `is_float_data` and of bytes otherwise.
Json make_buffer_data(std::span<const std::byte> bytes, bool is_float_data, std::size_t bytes_per_line) {
    std::vector<std::string> lines;
    for (std::size_t offset = 0; offset < bytes.size(); offset += bytes_per_line) {
        const std::span line = bytes.subspan(offset, std::min(bytes_per_line, bytes.size() - offset));
        std::vector<float> values(line.size() / sizeof(float));
        if (is_float_data) std::memcpy(values.data(), line.data(), line.size());
        lines.push_back(is_float_data ? format_float_literals(values) : fmt::format("{:#04x}", fmt::join(line, ", ")));
    }
    const std::string list = fmt::format("{}", fmt::join(lines, ",\n            "));
    return {{"type", is_float_data ? "float" : "uint8_t"},
            {"is_empty", bytes.empty()},
            {"list_raw", list},
            {"literal_raw", fmt::format("{}({{{}}})", is_float_data ? "pack_floats" : "pack_bytes", list)}};
}

std::string get_api_format_name(VertexFormat format, Profile profile) {
    std::string name = to_upper(get_name(format));
    if (profile == Profile::dxr) return "DXGI_FORMAT_" + name;
    if (format == VertexFormat::r10g10b10a2_unorm) return "VK_FORMAT_A2B10G10R10_UNORM_PACK32";
    if (name.ends_with("_FLOAT")) name.insert(name.size() - std::strlen("FLOAT"), "S");
    return "VK_FORMAT_" + name;
}

/// Every number gets a decimal point, because Amber reads a number without one as 0 where it expects a float.
std::string format_amber_floats(std::span<const float> values) {
    std::vector<std::string> words;
    for (const float value : values) words.push_back(std::isnan(value) ? "NaN" : fmt::format("{:#}", value));
    return fmt::format("{}", fmt::join(words, " "));
}

std::vector<std::string> format_positions(const Geometry& geometry) {
    std::vector<std::string> positions;
    const auto add_primitive = [&](std::initializer_list<Vec3> points) {
        std::string& text = positions.emplace_back();
        for (const Vec3 point : points)
            text += (text.empty() ? "" : "  ") + format_amber_floats(std::array{point.x, point.y, point.z});
    };
    for (const Triangle& triangle : geometry.triangles)
        add_primitive({triangle.vertices[0], triangle.vertices[1], triangle.vertices[2]});
    for (const Box& aabb : geometry.boxes) add_primitive({aabb.min, aabb.max});
    return positions;
}

std::string format_micromap_usage(std::span<const MicromapUsage> rows) {
    std::string text;
    for (const MicromapUsage& row : rows) text += fmt::format("{{{}, {}, {}}}, ", row.count, row.level, row.format);
    return text;
}

Json make_micromap_binding_data(const MicromapBinding& binding) {
    return {{"array", binding.array ? static_cast<int>(*binding.array) : -1},
            {"index_size", static_cast<int>(binding.index_format)},
            {"indices", make_buffer_data(binding.indices, false, 16)},
            {"base", binding.base_location},
            {"usage", format_micromap_usage(binding.usage)}};
}

Json make_micromap_array_data(const MicromapArray& array) {
    return {{"data", make_buffer_data(array.data, false, 16)},
            {"descriptors",
             make_buffer_data(std::as_bytes(std::span(array.descriptors)), false, sizeof(MicromapDescriptor))},
            {"histogram", format_micromap_usage(array.histogram)}};
}

Json make_geometry_data(const Geometry& geometry, const Build& build, Profile profile) {
    const gpu::PackedGeometry packed = gpu::pack_geometry(geometry, build, Contents::final);
    const gpu::GeometryInput& input = packed.input;
    const bool is_aabbs = geometry.kind == PrimitiveKind::box;
    const bool is_float_data =
        !geometry.layout.junk && (is_aabbs || get_vertex_encoding(input.vertex_format).bits == 32);
    const std::size_t bytes_per_line = std::size_t{input.stride} * (is_aabbs || !is_float_data ? 1 : 3);
    return {{"is_aabbs", is_aabbs},
            {"flags", geometry.flags.bits()},
            {"flag_names", format_flags(geometry.flags, profile)},
            {"count", input.primitive_count},
            {"opaque", geometry.flags.has(GeometryFlag::opaque)},
            {"no_duplicate", geometry.flags.has(GeometryFlag::no_duplicate_anyhit_invocation)},
            {"format", get_api_format_name(input.vertex_format, profile)},
            {"vertex_count", input.vertex_count},
            {"stride", input.stride},
            {"offset", input.element_offset},
            {"positions", format_positions(geometry)},
            {"data", make_buffer_data(packed.elements, is_float_data, bytes_per_line)},
            {"initial_data", make_buffer_data(gpu::pack_geometry(geometry, build, Contents::initial).elements,
                                              is_float_data, bytes_per_line)},
            {"index_size", 2 * static_cast<int>(input.index_format)},
            {"index_offset", input.index_offset},
            {"indices", make_buffer_data(packed.indices, false, 12)},
            {"transform_offset", input.transform_offset},
            {"transform", make_buffer_data(packed.transform, !geometry.layout.junk, 16)},
            {"linkages", Json::array()}};
}

Json make_build_data(const Build& build, Profile profile, BlasOptIns opt_ins = {}) {
    // The opt-ins are numbers, because older headers have no names for them.
    const bool is_vulkan = profile == Profile::vulkan;
    std::uint32_t flags = build.flags.bits();
    std::string names = format_flags(build.flags, profile);
    const auto add_opt_in = [&](bool is_set, std::uint32_t value, std::string_view name) {
        if (!is_set) return;
        names = flags == 0 ? std::string(name) : fmt::format("{} | {}", names, name);
        flags |= value;
    };
    add_opt_in(opt_ins.linkage_update, 0x40, is_vulkan ? "ALLOW_OPACITY_MICROMAP_UPDATE" : "ALLOW_OMM_LINKAGE_UPDATE");
    add_opt_in(opt_ins.disable_micromaps, 0x80, is_vulkan ? "ALLOW_DISABLE_OPACITY_MICROMAPS" : "ALLOW_DISABLE_OMMS");
    add_opt_in(opt_ins.data_access, is_vulkan ? 0x800 : 0x100, "ALLOW_DATA_ACCESS");
    return {{"flags", flags},
            {"flag_names", names},
            {"steps", to_json_array(build.steps, [](BuildStep step) { return to_upper(get_name(step)); })},
            {"has_update", build.has_update()},
            {"fill", build.dirty_memory ? "0xCDCDCDCD" : "0"}};
}

/// Selects the parts of the host code that the case needs.
Json make_usage_data(const Case& scene) {
    std::set<BuildStep> steps(scene.tlas_build.steps.begin(), scene.tlas_build.steps.end());
    bool has_triangles = false;
    bool has_aabbs = false;
    for (const Blas& blas : scene.blas) {
        steps.insert(blas.build.steps.begin(), blas.build.steps.end());
        for (const Geometry& geometry : blas.geometries)
            (geometry.kind == PrimitiveKind::box ? has_aabbs : has_triangles) = true;
    }
    return {{"triangles", has_triangles},
            {"aabbs", has_aabbs},
            {"steps", !steps.empty()},
            {"update", std::ranges::any_of(steps, is_update)},
            {"compact", steps.contains(BuildStep::compact)},
            {"clone", steps.contains(BuildStep::clone)},
            {"serialize", steps.contains(BuildStep::serialize)},
            {"micromaps", uses_micromaps(scene)},
            {"position_fetch", uses_position_fetch(scene)}};
}

}  // namespace

Json make_instance_data(const Case& scene, Profile profile, bool is_initial) {
    // The address of BLAS i is i + 1 here, so that the null address becomes the index -1.
    std::vector<gpu::Address> blas_addresses(scene.blas.size());
    std::iota(blas_addresses.begin(), blas_addresses.end(), 1);
    return to_json_array(
        gpu::pack_instances(scene, ShaderTable(scene), 0, blas_addresses,
                            is_initial ? Contents::initial : Contents::final),
        [&](const gpu::InstanceInput& input) {
            const auto& rows = input.transform;
            const auto flags = InstanceFlags::from_bits(input.contribution_and_flags >> 24);
            return Json{{"blas", static_cast<int>(input.blas) - 1},
                        {"id", input.id_and_mask & 0xFFFFFF},
                        {"mask", input.id_and_mask >> 24},
                        {"hit_group_offset", input.contribution_and_flags & 0xFFFFFF},
                        {"flags", flags.bits()},
                        {"flag_names", format_flags(flags, profile)},
                        {"transform", fmt::format("{},  {},  {}", format_float_literals(rows[0]),
                                                  format_float_literals(rows[1]), format_float_literals(rows[2]))},
                        {"matrix", fmt::format("{}  {}  {}", format_amber_floats(rows[0]), format_amber_floats(rows[1]),
                                               format_amber_floats(rows[2]))}};
        });
}

Json make_scene_data(const Case& scene, Profile profile) {
    const MicromapArrays micromaps = pack_micromap_arrays(scene);
    const std::vector<BlasOptIns> opt_ins = get_blas_opt_ins(scene);
    Json blases = Json::array();
    for (std::size_t b = 0; b < scene.blas.size(); ++b) {
        const Blas& blas = scene.blas[b];
        Json geometries = Json::array();
        for (std::size_t g = 0; g < blas.geometries.size(); ++g) {
            geometries.push_back(make_geometry_data(blas.geometries[g], blas.build, profile));
            if (const auto& bindings = micromaps.bindings[b][g])
                geometries.back()["linkages"] = {make_micromap_binding_data(bindings->current),
                                                 make_micromap_binding_data(bindings->initial)};
        }
        blases.push_back({{"build", make_build_data(blas.build, profile, opt_ins[b])}, {"geometries", geometries}});
    }
    return {{"uses", make_usage_data(scene)},
            {"blases", blases},
            {"micromap_arrays", to_json_array(micromaps.arrays, make_micromap_array_data)},
            {"micromap_flags",
             {{"fast_trace", scene.micromap_build.flags.has(BuildFlag::prefer_fast_trace)},
              {"fast_build", scene.micromap_build.flags.has(BuildFlag::prefer_fast_build)}}},
            {"tlas", make_build_data(scene.tlas_build, profile)},
            {"instances", make_instance_data(scene, profile, false)},
            {"initial_instances",
             scene.tlas_build.has_update() ? make_instance_data(scene, profile, true) : Json::array()}};
}

}  // namespace rayfuzz::reproducers
