// A program is the base program and a list of transformations, each of which keeps every logged value. This is their
// stored form; shaders/transformations/ applies them, and docs/programs.md describes them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/enum_set.h"
#include "base/name_table.h"

namespace rayfuzz {

enum class Api : std::uint8_t;

/// Each type is also a feature with the same name.
enum class TransformationType : std::uint8_t {
    // Data
    payload_fields,
    payload_partial_write,
    payload_indexed_write,
    second_payload,
    attribute_fields,
    attribute_partial_write,
    callable_data,
    callable_chain,
    record_fields,
    data_16_bit,
    data_64_bit,
    // Liveness
    live_values,
    live_array,
    live_global,
    live_conditions,
    live_builtins,
    late_builtins,
    register_pressure,
    rejected_report,
    auxiliary_trace,
    // Control flow
    call_in_loop,
    call_in_switch,
    call_in_function,
    divergent_call_sites,
    repeated_callable,
    dead_call,
    dead_exit,
    nested_exit,
    peeled_loop,
    flattened_control_flow,
    // Ray queries
    query_array,
    query_struct,
    query_global,
    query_branch,
    query_parameter,
    interleaved_query,
    unstarted_query,
    reused_query,
    shared_memory,
    workgroup_size,
    query_in_pipeline,
    query_in_ray_generation,
    query_in_vertex_shader,
    query_in_fragment_shader,
    // Constants
    specialize,
    literal_argument,
    specialization_constant,
    runtime_constant,
    computed_argument,
    less_logging,
    // Pipelines
    duplicated_shaders,
    unused_shaders,
    shuffled_shaders,
    split_libraries,
    nested_libraries,
    pipeline_addition,
    explicit_stack_size,
    excess_limits,
    tlas_descriptor,
    tlas_root_descriptor,
    // Hit objects
    hit_object_trace,
    reorder_by_hit_object,
    reorder_by_hint,
    hit_object_accessors,
    hit_object_made_miss,
    hit_object_nop,
    hit_object_invoked_twice,
    hit_object_never_invoked,
    hit_object_recorded_hit,
    hit_object_from_query,
    hit_object_table_index,
};
NameTable<TransformationType> get_name_table(TransformationType);

inline constexpr std::size_t transformation_type_count =
    static_cast<std::size_t>(TransformationType::hit_object_table_index) + 1;

using TransformationTypes = EnumSet<TransformationType, transformation_type_count>;

enum class TransformationGroup : std::uint8_t {
    data,
    liveness,
    control_flow,
    queries,
    constants,
    pipelines,
    hit_objects
};
NameTable<TransformationGroup> get_name_table(TransformationGroup);

/// The optional capability of a device or its shading language that a transformation type needs.
enum class DeviceRequirement : std::uint8_t {
    none,
    types_16_bit,      ///< 16-bit integers and floats.
    types_64_bit,      ///< 64-bit integers and floats.
    query_structs,     ///< DXIL only, since a SPIR-V struct cannot contain a query.
    pipeline_queries,  ///< Both ray queries and ray tracing pipelines.
    vertex_queries,    ///< Queries, stores and atomics in a vertex shader.
    fragment_queries,  ///< Queries, stores and atomics in a fragment shader.
    libraries,
    additions,  ///< AddToStateObject.
    tlas_descriptors,
    tlas_root_descriptors,
    hit_objects,      ///< Either Vulkan extension, or Shader Model 6.9.
    hit_objects_nv,   ///< VK_NV_ray_tracing_invocation_reorder.
    hit_objects_ext,  ///< VK_EXT_ray_tracing_invocation_reorder or Shader Model 6.9, and ray queries.
};

enum class ShaderStage : std::uint8_t {
    ray_generation,
    intersection,
    any_hit,
    closest_hit,
    miss,
    callable,
    compute,
    vertex,
    fragment,
};
NameTable<ShaderStage> get_name_table(ShaderStage);

inline constexpr std::uint32_t max_transformation_size = 15;
inline constexpr std::size_t max_transformation_count = 32;

/// Any list of transformations is a valid program: one whose precondition does not hold has no effect. For each
/// parameter, the default is the simplest value.
struct Transformation {
    TransformationType type = TransformationType::payload_fields;
    std::optional<ShaderStage> stage = std::nullopt;  ///< Restricts the sites to this stage, if it has any.
    std::uint32_t site = 0;  ///< Selects the statement to transform, by a hash with each candidate.
    std::uint32_t size = 0;  ///< The amount of added code or data, up to `max_transformation_size`.
    std::uint32_t seed = 0;  ///< Determines the remaining choices, such as generated types.

    friend bool operator==(const Transformation&, const Transformation&) = default;
};

TransformationGroup get_group(TransformationType type);
DeviceRequirement get_requirement(TransformationType type);

/// Returns a noun phrase for reports, such as "a query in a struct".
std::string_view get_description(TransformationType type);

/// Returns false if `type` never changes a program of `api`.
bool applies_to(TransformationType type, Api api);

}  // namespace rayfuzz
