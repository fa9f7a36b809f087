// The structure of a pipeline, which transformations change and back ends implement.
#pragma once

#include "scene/limits.h"
#include "scene/trace.h"
#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

/// The shader table records that refer to a group.
enum class GroupRole : std::uint8_t {
    ray_generation,  ///< The only ray generation record.
    miss,            ///< Miss record r, below `limits::miss_records`, has the miss group r modulo their count.
    extra_miss,      ///< The i-th such group has the miss record `first_extra_miss_record + i`.
    callable,        ///< The i-th such group has the callable record i.
    hit,             ///< See `find_hit_group`.
    unused,          ///< The group is compiled, but no record refers to it.
};

/// The record before this one is the null record.
inline constexpr std::uint32_t first_extra_miss_record = limits::miss_records + 1;

/// The hit group that a case asks for in a record.
struct HitGroupKey {
    PrimitiveKind kind = PrimitiveKind::triangle;
    bool has_any_hit = false, has_closest_hit = false;

    friend bool operator==(const HitGroupKey&, const HitGroupKey&) = default;
};

/// The strings are names of entry points, and are empty where the group has no such shader.
struct ShaderGroup {
    GroupRole role = GroupRole::hit;
    std::string general;  ///< The ray generation, miss or callable shader. Empty in a hit group.
    std::string intersection, any_hit, closest_hit;
    HitGroupKey key;                       ///< Of a hit group.
    std::optional<std::uint32_t> library;  ///< An index into `libraries`, or nothing for the pipeline itself.

    friend bool operator==(const ShaderGroup&, const ShaderGroup&) = default;
};

/// A Vulkan pipeline library or a D3D12 collection.
struct PipelineLibrary {
    /// The library that links this one, which has a higher index, or nothing if the pipeline links it.
    std::optional<std::uint32_t> parent;
    /// D3D12 adds the groups to the finished state object with AddToStateObject. Vulkan links them as usual.
    bool is_addition = false;

    friend bool operator==(const PipelineLibrary&, const PipelineLibrary&) = default;
};

/// How shaders refer to the TLAS of a scene. docs/shaders.md lists the bindings and registers.
enum class TlasBinding : std::uint8_t {
    address,           ///< The script holds the device address. Vulkan only.
    descriptor_array,  ///< The script holds an index into an array of descriptors. D3D12 only.
    descriptor,        ///< One descriptor, so each scene needs its own launch.
    root_descriptor,   ///< The same, as a D3D12 root descriptor or a Vulkan push descriptor.
};

enum class StackSize : std::uint8_t {
    automatic,
    computed,  ///< The host sets the specification's upper bound, from the stack sizes of the groups.
};

struct PipelineShape {
    /// `ray_generation` for a ray tracing pipeline, which has `groups`. Otherwise `compute`, `vertex` or `fragment`.
    ShaderStage launch_stage = ShaderStage::ray_generation;
    /// The entry points of any other pipeline: a compute shader, a vertex shader, or a vertex and a fragment shader.
    std::vector<std::string> stages;
    std::vector<ShaderGroup> groups;
    std::vector<PipelineLibrary> libraries;
    PipelineFlags flags;
    std::uint32_t recursion_depth = 1;
    std::uint32_t callable_depth = 1;  ///< The longest chain of callable shaders.
    StackSize stack_size = StackSize::automatic;
    std::uint32_t extra_stack_size = 0;    ///< In bytes, added to a computed size.
    std::uint32_t extra_payload_size = 0;  ///< In bytes, added to the size of the largest payload.
    TlasBinding tlas_binding = TlasBinding::address;
    std::uint32_t workgroup_size = 32;  ///< Of a compute shader, along x.
    Stages omitted_stages;              ///< The shaders write no events of these stages.
    Fields omitted_fields;              ///< No event has these fields.

    friend bool operator==(const PipelineShape&, const PipelineShape&) = default;
};

/// Returns the indices of the groups that have `role`, in ascending order.
std::vector<std::uint32_t> find_groups(const PipelineShape& shape, GroupRole role);
/// Returns the index of the group for hit record `record`. The groups that have `key` take turns by record index.
std::optional<std::uint32_t> find_hit_group(const PipelineShape& shape, const HitGroupKey& key, std::uint32_t record);
/// Returns each entry point that the pipeline uses, once.
std::vector<std::string> get_entry_point_names(const PipelineShape& shape);

}  // namespace rayfuzz::shaders
