#include "shaders/program/request.h"

#include "scene/opt_ins.h"
#include "shaders/program/script.h"

namespace rayfuzz::shaders {
namespace {

bool has_box_geometry(const Case& scene) {
    return std::ranges::any_of(scene.blas, [](const Blas& blas) {
        return std::ranges::count(blas.geometries, PrimitiveKind::box, &Geometry::kind) > 0;
    });
}

}  // namespace

CaseConstants get_case_constants(const Case& scene, const Recording& recording) {
    CaseConstants constants{.ray_count = static_cast<std::uint32_t>(scene.rays.size())};
    const ShaderTable table(scene);
    write_script(std::array{ScriptScene{&scene, &table}}, recording, constants.script);
    for (std::uint32_t i = 0; i < scene.instances.size(); ++i) {
        if (!scene.instances[i].blas) continue;
        const std::vector<Geometry>& geometries = scene.blas[*scene.instances[i].blas].geometries;
        for (std::uint32_t g = 0; g < geometries.size(); ++g) {
            for (std::uint32_t p = 0; p < geometries[g].size(); ++p) constants.primitives.push_back({i, g, p});
        }
    }
    return constants;
}

ProgramRequest make_program_request(const Case& scene, std::span<const Case> batch, const Recording& recording) {
    ProgramRequest request{scene.program};
    request.is_transformed_probe = scene.probe && !scene.program.transformations.empty();
    const auto add_needs = [&](const Case& member) {
        request.has_procedural_groups = request.has_procedural_groups || has_box_geometry(member);
        request.has_position_fetch = request.has_position_fetch || uses_position_fetch(member);
        request.has_micromaps = request.has_micromaps || uses_micromaps(member);
    };
    add_needs(scene);
    if (std::ranges::count(scene.program.transformations, TransformationType::specialize, &Transformation::type) > 0) {
        request.constants = get_case_constants(scene, recording);
    } else {
        for (const Case& member : batch) {
            if (member.program == scene.program) add_needs(member);
        }
    }
    if (recording.api == Api::query) {
        request.has_procedural_groups = request.program.library = request.program.shared_intersection = false;
        request.program.pipeline_flags = {};
    }
    return request;
}

}  // namespace rayfuzz::shaders
