// The subobjects from which a state object is created.
#pragma once

#include "targets/dxr/pipeline.h"

namespace rayfuzz::dxr {

/// The settings that all state objects of one pipeline share.
struct StateObjectSettings {
    ID3D12RootSignature* global_signature = nullptr;
    ID3D12RootSignature* local_signature = nullptr;
    bool allow_micromaps = false;
    bool allow_additions = false;
};

/// Returns the name under which the state object of group `group_index` exports it.
std::string get_group_export_name(const shaders::CompiledProgram& program, std::uint32_t group_index);

class SubobjectList {
public:
    /// Describes the groups of `library`, or of the pipeline itself if it is absent, and their configuration.
    SubobjectList(const Runtime& runtime, const shaders::CompiledProgram& program, const StateObjectSettings& settings,
                  std::optional<std::uint32_t> library);

    void add_collection(ID3D12StateObject* collection);

    /// The result points into this object.
    D3D12_STATE_OBJECT_DESC get_description(D3D12_STATE_OBJECT_TYPE type) const {
        return {type, static_cast<UINT>(subobjects_.size()), subobjects_.data()};
    }

private:
    template <class Description>
    void add_subobject(D3D12_STATE_SUBOBJECT_TYPE type, const Description& description);
    void add_groups(const shaders::CompiledProgram& program, std::optional<std::uint32_t> library);

    WideStrings names_;
    std::map<std::size_t, std::vector<D3D12_EXPORT_DESC>> exports_by_shader_;
    std::vector<std::shared_ptr<void>> descriptions_;
    std::vector<D3D12_STATE_SUBOBJECT> subobjects_;
};

}  // namespace rayfuzz::dxr
