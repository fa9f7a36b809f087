#include "targets/registry.h"

#include <fmt/format.h>

#include "base/input_error.h"
#include "base/names.h"
#include "targets/dxr/dxr.h"
#include "targets/exec/exec.h"
#include "targets/reference/reference.h"
#include "targets/vulkan/vulkan.h"

#ifdef RAYFUZZ_HAS_EMBREE
#include "targets/embree/embree.h"
#define IF_EMBREE(open) open
#else
#define IF_EMBREE(open) nullptr
#endif

#ifdef RAYFUZZ_HAS_OPTIX
#include "targets/optix/optix_target.h"
#define IF_OPTIX(open) open
#else
#define IF_OPTIX(open) nullptr
#endif

namespace rayfuzz {
namespace {

template <Api SelectedApi>
std::unique_ptr<Target> open_vulkan(std::string_view options) {
    return open_vulkan_target(SelectedApi, options);
}

template <Api SelectedApi>
std::unique_ptr<Target> open_dxr(std::string_view options) {
    return open_dxr_target(SelectedApi, options, [] { return select_fallback_driver(SelectedApi); });
}

constexpr auto target_kinds = std::to_array<TargetKind>({
    {"embree", "Embree 4", IF_EMBREE(open_embree_target)},
    {"vulkan", "Vulkan ray tracing pipelines", open_vulkan<Api::pipeline>},
    {"vulkan-query", "Vulkan ray queries", open_vulkan<Api::query>},
    {"dxr", "D3D12 DispatchRays", open_dxr<Api::pipeline>},
    {"dxr-query", "D3D12 RayQuery", open_dxr<Api::query>},
    {"optix", "NVIDIA OptiX 9 (see OPTIX_INCLUDE_DIR in docs/optix.md)", IF_OPTIX(open_optix_target)},
    {"reference", "rayfuzz's own traverser", open_reference_target},
    {"exec", "any program that speaks the runner protocol", open_exec_target},
});

}  // namespace

std::span<const TargetKind> get_target_kinds() {
    return target_kinds;
}

std::string_view get_target_name(std::string_view spec) {
    return spec.substr(0, spec.find(':'));
}

std::unique_ptr<Target> open_target(std::string_view spec) {
    const std::string_view name = get_target_name(spec);
    std::vector<std::string_view> names;
    for (const TargetKind& kind : target_kinds) {
        names.push_back(kind.name);
        if (kind.name != name) continue;
        if (kind.open == nullptr) throw TargetError(fmt::format("this rayfuzz was built without {}", kind.summary));
        return kind.open(spec.substr(std::min(name.size() + 1, spec.size())));
    }
    throw InputError(fmt::format("unknown target \"{}\"{}", name, format_suggestion(name, names)));
}

}  // namespace rayfuzz
