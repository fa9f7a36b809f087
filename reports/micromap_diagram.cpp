#include "reports/micromap_diagram.h"

#include <fmt/format.h>

#include "base/json.h"
#include "oracle/geometry/candidates.h"

namespace rayfuzz {
namespace {

/// A triangular part of the barycentric grid. Coordinates are in units of one micro-triangle's edge.
struct GridWindow {
    int grid_size = 1, size = 1;
    int first_u = 0, first_v = 0;

    /// Vertex 0 is at the lower left, vertex 1 at the lower right and vertex 2 at the top.
    std::array<double, 2> to_picture(double u, double v) const {
        const double x = (u - first_u) / size;
        const double y = (v - first_v) / size;
        return {std::round(10 * (-44 + 88 * x + 44 * y)) / 10, std::round(10 * (38 - 76 * y)) / 10};
    }
};

GridWindow select_grid_window(std::uint32_t level, std::array<float, 2> hit) {
    constexpr int max_size = 8;
    GridWindow window{.grid_size = 1 << level, .size = std::min(1 << level, max_size)};
    const int max_offset = window.grid_size - window.size;
    const auto get_offset = [&](float weight) {
        return static_cast<int>(weight * static_cast<float>(window.grid_size)) - 2;
    };
    window.first_u = std::clamp(get_offset(hit[0]), 0, max_offset);
    window.first_v = std::clamp(get_offset(hit[1]), 0, max_offset - window.first_u);
    return window;
}

}  // namespace

Json make_micromap_view(const RayComparison& comparison, PrimitiveId id) {
    const Case& scene = *comparison.scene;
    const Geometry& geometry = scene.blas[scene.instances[id.instance].blas.value_or(0)].geometries[id.geometry];
    if (!geometry.linkage) return {};
    const PreparedScene prepared(scene);
    Candidates candidates;
    candidates.reset(prepared, comparison.get_ray(), comparison.recording.api, {});
    const Candidate hit = candidates[candidates.find(id)];
    const std::array barycentrics{std::clamp(hit.attributes[0], 0.0F, 1.0F), std::clamp(hit.attributes[1], 0.0F, 1.0F)};

    const MicromapIndex index = geometry.triangles[id.primitive].micromap;
    const std::uint32_t level = index.is_special() ? 0 : geometry.linkage->get_micromap(index).level;
    const GridWindow window = select_grid_window(level, barycentrics);
    const auto scale = static_cast<float>(window.grid_size);
    std::map<OpacityState, std::string> paths;
    // The corner (u, v) is the lower left one of an upright cell, or the upper right one if `step` is -1.
    const auto add_cell = [&](int u, int v, int step) {
        const auto get_center = [&](int corner) {
            return (static_cast<float>(corner) + static_cast<float>(step) / 3) / scale;
        };
        const OpacityState state =
            find_opacity_states(*geometry.linkage, index, {get_center(u), get_center(v)}, 0).values()[0];
        const auto [ax, ay] = window.to_picture(u, v);
        const auto [bx, by] = window.to_picture(u + step, v);
        const auto [cx, cy] = window.to_picture(u, v + step);
        paths[state] += fmt::format("M{} {}L{} {}L{} {}Z", ax, ay, bx, by, cx, cy);
    };
    for (int row = 0; row < window.size; ++row) {
        for (int column = 0; row + column < window.size; ++column) {
            add_cell(window.first_u + column, window.first_v + row, 1);
            if (row + column + 1 < window.size) add_cell(window.first_u + column + 1, window.first_v + row + 1, -1);
        }
    }

    const OpacityStates states = find_opacity_states(*geometry.linkage, index, barycentrics, hit.attribute_error);
    const auto [x, y] = window.to_picture(barycentrics[0] * scale, barycentrics[1] * scale);
    return {{"paths", to_json_array(paths,
                                    [](const auto& entry) {
                                        return Json{{"state", get_name(entry.first)}, {"path", entry.second}};
                                    })},
            {"x", x},
            {"y", y},
            {"level", index.is_special()
                          ? "special index"
                          : fmt::format("level {}{}", level, window.size < window.grid_size ? ", detail" : "")},
            {"state", states.size() == 1 ? replace_underscores(get_name(states.values()[0])) : "on a micro-edge"}};
}

}  // namespace rayfuzz
