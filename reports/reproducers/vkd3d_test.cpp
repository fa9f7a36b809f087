#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/render.h"
#include "reports/reproducers/exports.h"
#include "scene/features.h"
#include "scene/io/case_io.h"

namespace rayfuzz::reproducers {
namespace {

bool can_express_in_vkd3d_suite(const Case& scene, const Json& data) {
    using enum Feature;
    const Features unsupported =
        get_micromap_features() | Features{update_copy, serialize, dirty_memory, indirect_dispatch};
    return (get_features(scene) & unsupported).empty() && data["is_graphics"] == false && data["libraries"].empty() &&
           data["has_stack_size"] == false;
}

/// The name depends on the case, so that several exported tests can be added to one suite.
std::string make_test_name(const Case& scene) {
    return fmt::format("raytracing_rayfuzz_{:08x}", hash_json(case_to_json(scene)));
}

/// Returns the first build and the steps of `build`. Each build or update names the contents that it reads.
Json list_build_operations(const Build& build) {
    Json operations = Json::array();
    for (std::size_t next_step = 0; next_step <= build.steps.size(); ++next_step) {
        const bool is_initial = std::ranges::any_of(std::span(build.steps).subspan(next_step), is_update);
        operations.push_back({{"name", next_step == 0 ? "BUILD" : to_upper(get_name(build.steps[next_step - 1]))},
                              {"is_build", next_step == 0 || is_update(build.steps[next_step - 1])},
                              {"data", is_initial ? "initial_data" : "data"}});
    }
    return operations;
}

}  // namespace

std::optional<std::string> render_vkd3d_test(const Case& scene, std::span<const shaders::ShaderSource> sources,
                                             Json data) {
    if (!can_express_in_vkd3d_suite(scene, data)) return std::nullopt;
    // The script, the four shader tables, and one buffer for each operation on the TLAS.
    std::size_t buffer_count = 5 + 1 + scene.tlas_build.steps.size();
    std::size_t max_geometry_count = 0;
    for (std::size_t b = 0; b < scene.blas.size(); ++b) {
        const Blas& blas = scene.blas[b];
        data["blases"][b]["operations"] = list_build_operations(blas.build);
        for (Json& geometry : data["blases"][b]["geometries"]) {
            Json buffers = Json::array();
            for (const std::string_view name : {"data", "initial_data", "indices", "transform"}) {
                if (geometry[name]["is_empty"] == true || (name == "initial_data" && !blas.build.has_update()))
                    continue;
                buffers.push_back(geometry[name]);
                buffers.back()["name"] = name;
            }
            geometry["buffers"] = buffers;
        }
        buffer_count += (1 + blas.build.steps.size()) * (1 + 3 * blas.geometries.size());
        max_geometry_count = std::max(max_geometry_count, blas.geometries.size());
    }
    Json tlas_operations = list_build_operations(scene.tlas_build);
    for (Json& operation : tlas_operations)
        operation["instances"] = data[operation["data"] == "data" ? "instances" : "initial_instances"];
    data["tlas"]["operations"] = tlas_operations;

    const std::string name = make_test_name(scene);
    data.update({{"test_name", name},
                 {"max_buffer_count", buffer_count},
                 {"max_geometry_count", max_geometry_count},
                 {"header_command_raw",
                  fmt::format("dxc {} {} -Vn {}_code_dxil -Fh tests/shaders/rt/headers/{}.h",
                              fmt::join(sources[0].dxc_options, " "), sources[0].file_name, name, name)}});
    return render_template("repro_vkd3d.c.in", std::move(data));
}

}  // namespace rayfuzz::reproducers
