#include "targets/dxr/subobjects.h"

namespace rayfuzz::dxr {
namespace {

/// Export names are unique in a pipeline, so a shader is renamed in every library but that of its first group.
std::string get_shader_export_name(const shaders::CompiledProgram& program, const std::string& entry_point,
                                   std::optional<std::uint32_t> library) {
    const auto first_group = std::ranges::find_if(program.shape.groups, [&](const shaders::ShaderGroup& group) {
        return std::ranges::count(gpu::get_group_shaders(program, group), entry_point, &gpu::GroupShader::entry_point) >
               0;
    });
    if (first_group->library == library) return entry_point;
    return library ? fmt::format("{}_in_library_{}", entry_point, *library) : entry_point + "_in_pipeline";
}

D3D12_RAYTRACING_PIPELINE_FLAGS get_pipeline_flags(PipelineFlags case_flags, [[maybe_unused]] bool allow_micromaps) {
    auto flags = static_cast<D3D12_RAYTRACING_PIPELINE_FLAGS>(case_flags.bits());
#if RAYFUZZ_HAS_D3D12_MICROMAPS
    if (allow_micromaps) flags |= D3D12_RAYTRACING_PIPELINE_FLAG_ALLOW_OPACITY_MICROMAPS;
#endif
    return flags;
}

}  // namespace

std::string get_group_export_name(const shaders::CompiledProgram& program, std::uint32_t group_index) {
    const shaders::ShaderGroup& group = program.shape.groups[group_index];
    return group.general.empty() ? fmt::format("group_{}", group_index)
                                 : get_shader_export_name(program, group.general, group.library);
}

template <class Description>
void SubobjectList::add_subobject(D3D12_STATE_SUBOBJECT_TYPE type, const Description& description) {
    subobjects_.push_back({type, descriptions_.emplace_back(std::make_shared<Description>(description)).get()});
}

SubobjectList::SubobjectList(const Runtime& runtime, const shaders::CompiledProgram& program,
                             const StateObjectSettings& settings, std::optional<std::uint32_t> library)
    : names_(runtime.abi) {
    add_groups(program, library);
    if (!subobjects_.empty()) {
        add_subobject(
            D3D12_STATE_SUBOBJECT_TYPE_RAYTRACING_SHADER_CONFIG,
            D3D12_RAYTRACING_SHADER_CONFIG{program.host_interface.payload_size, program.host_interface.attribute_size});
        add_subobject(D3D12_STATE_SUBOBJECT_TYPE_GLOBAL_ROOT_SIGNATURE,
                      D3D12_GLOBAL_ROOT_SIGNATURE{settings.global_signature});
        add_subobject(D3D12_STATE_SUBOBJECT_TYPE_LOCAL_ROOT_SIGNATURE,
                      D3D12_LOCAL_ROOT_SIGNATURE{settings.local_signature});
    }
    // D3D12_RAYTRACING_PIPELINE_CONFIG of tier 1.0 is a prefix of this structure.
    add_subobject(runtime.has_tier_1_1 ? D3D12_STATE_SUBOBJECT_TYPE_RAYTRACING_PIPELINE_CONFIG1
                                       : D3D12_STATE_SUBOBJECT_TYPE_RAYTRACING_PIPELINE_CONFIG,
                  D3D12_RAYTRACING_PIPELINE_CONFIG1{program.shape.recursion_depth,
                                                    get_pipeline_flags(program.shape.flags, settings.allow_micromaps)});
    if (settings.allow_additions) {
        add_subobject(D3D12_STATE_SUBOBJECT_TYPE_STATE_OBJECT_CONFIG,
                      D3D12_STATE_OBJECT_CONFIG{D3D12_STATE_OBJECT_FLAG_ALLOW_STATE_OBJECT_ADDITIONS});
    }
}

void SubobjectList::add_collection(ID3D12StateObject* collection) {
    add_subobject(D3D12_STATE_SUBOBJECT_TYPE_EXISTING_COLLECTION, D3D12_EXISTING_COLLECTION_DESC{collection});
}

void SubobjectList::add_groups(const shaders::CompiledProgram& program, std::optional<std::uint32_t> library) {
    std::map<std::string, LPCWSTR> export_names{{"", nullptr}};
    const auto export_shader = [&](const std::string& entry_point) {
        const auto [entry, is_new] = export_names.try_emplace(entry_point);
        if (!is_new) return entry->second;
        const shaders::CompiledEntryPoint& compiled = program.entry_points.at(entry_point);
        const std::string name = get_shader_export_name(program, entry_point, library);
        entry->second = names_.convert(name);
        exports_by_shader_[compiled.shader_index].push_back(
            {entry->second, name == compiled.symbol ? nullptr : names_.convert(compiled.symbol)});
        return entry->second;
    };
    std::vector<D3D12_HIT_GROUP_DESC> hit_groups;
    for (std::uint32_t i = 0; i < program.shape.groups.size(); ++i) {
        const shaders::ShaderGroup& group = program.shape.groups[i];
        if (group.library != library || export_shader(group.general) != nullptr) continue;
        hit_groups.push_back(
            {names_.convert(get_group_export_name(program, i)),
             group.intersection.empty() ? D3D12_HIT_GROUP_TYPE_TRIANGLES : D3D12_HIT_GROUP_TYPE_PROCEDURAL_PRIMITIVE,
             export_shader(group.any_hit), export_shader(group.closest_hit), export_shader(group.intersection)});
    }
    for (auto& [shader_index, exports] : exports_by_shader_) {
        add_subobject(D3D12_STATE_SUBOBJECT_TYPE_DXIL_LIBRARY,
                      D3D12_DXIL_LIBRARY_DESC{get_bytecode(program.shaders[shader_index]),
                                              static_cast<UINT>(exports.size()), exports.data()});
    }
    for (const D3D12_HIT_GROUP_DESC& hit_group : hit_groups)
        add_subobject(D3D12_STATE_SUBOBJECT_TYPE_HIT_GROUP, hit_group);
}

}  // namespace rayfuzz::dxr
