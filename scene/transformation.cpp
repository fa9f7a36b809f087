#include "scene/transformation.h"

#include <algorithm>
#include <array>

#include "scene/trace.h"

namespace rayfuzz {
namespace {

enum class ApplicableApis : std::uint8_t { pipeline, query, both };

struct TransformationTraits {
    TransformationType type;
    std::string_view name;  ///< Stored in users' files, so a released name never changes.
    TransformationGroup group;
    ApplicableApis apis;
    DeviceRequirement requirement;
    std::string_view description;
};

constexpr auto transformation_traits = [] {
    using enum TransformationType;
    using Group = TransformationGroup;
    using Apis = ApplicableApis;
    using Needs = DeviceRequirement;
    // clang-format off
    return std::array<TransformationTraits, transformation_type_count>{{
    {payload_fields, "payload_fields", Group::data, Apis::pipeline, Needs::none, "payload fields of generated types"},
    {payload_partial_write, "payload_partial_write", Group::data, Apis::pipeline, Needs::none, "a write to one component of a payload field"},
    {payload_indexed_write, "payload_indexed_write", Group::data, Apis::pipeline, Needs::none, "a payload array written at a run-time index"},
    {second_payload, "second_payload", Group::data, Apis::pipeline, Needs::none, "a second payload variable that is live across a trace"},
    {attribute_fields, "attribute_fields", Group::data, Apis::pipeline, Needs::none, "hit attributes of generated types"},
    {attribute_partial_write, "attribute_partial_write", Group::data, Apis::pipeline, Needs::none, "hit attributes written one component at a time"},
    {callable_data, "callable_data", Group::data, Apis::pipeline, Needs::none, "a callable shader with data of a generated type"},
    {callable_chain, "callable_chain", Group::data, Apis::pipeline, Needs::none, "a callable shader that calls another"},
    {record_fields, "record_fields", Group::data, Apis::pipeline, Needs::none, "shader record data of generated types"},
    {data_16_bit, "data_16_bit", Group::data, Apis::both, Needs::types_16_bit, "data with 16-bit scalars"},
    {data_64_bit, "data_64_bit", Group::data, Apis::both, Needs::types_64_bit, "data with 64-bit scalars"},
    {live_values, "live_values", Group::liveness, Apis::both, Needs::none, "a value of a generated type that is live across a call"},
    {live_array, "live_array", Group::liveness, Apis::both, Needs::none, "a run-time-indexed local array that is live across a call"},
    {live_global, "live_global", Group::liveness, Apis::both, Needs::none, "a global variable that is live across a call"},
    {live_conditions, "live_conditions", Group::liveness, Apis::both, Needs::none, "divergent Booleans that are live across a call"},
    {live_builtins, "live_builtins", Group::liveness, Apis::both, Needs::none, "built-ins that are read before a call and again after it"},
    {late_builtins, "late_builtins", Group::liveness, Apis::both, Needs::none, "built-ins that are read only after a call"},
    {register_pressure, "register_pressure", Group::liveness, Apis::both, Needs::none, "dozens of scalars that are live across a call"},
    {rejected_report, "rejected_report", Group::liveness, Apis::pipeline, Needs::none, "a ReportHit() outside the ray's extents"},
    {auxiliary_trace, "auxiliary_trace", Group::liveness, Apis::pipeline, Needs::none, "an additional TraceRay() with a mask of 0"},
    {call_in_loop, "call_in_loop", Group::control_flow, Apis::both, Needs::none, "a call in a loop with a run-time trip count"},
    {call_in_switch, "call_in_switch", Group::control_flow, Apis::both, Needs::none, "a call in a switch statement"},
    {call_in_function, "call_in_function", Group::control_flow, Apis::both, Needs::none, "a call in a helper function"},
    {divergent_call_sites, "divergent_call_sites", Group::control_flow, Apis::both, Needs::none, "the same call in both arms of a divergent branch"},
    {repeated_callable, "repeated_callable", Group::control_flow, Apis::pipeline, Needs::none, "CallShader() in a loop with a divergent trip count"},
    {dead_call, "dead_call", Group::control_flow, Apis::both, Needs::none, "a call in a branch that is never taken"},
    {dead_exit, "dead_exit", Group::control_flow, Apis::both, Needs::none, "an early exit in a branch that is never taken"},
    {nested_exit, "nested_exit", Group::control_flow, Apis::both, Needs::none, "an early exit from within nested loops"},
    {peeled_loop, "peeled_loop", Group::control_flow, Apis::both, Needs::none, "a loop whose first iteration is a copy of its body"},
    {flattened_control_flow, "flattened_control_flow", Group::control_flow, Apis::both, Needs::none, "statements that a switch in a loop dispatches"},
    {query_array, "query_array", Group::queries, Apis::query, Needs::none, "a query in an array with a run-time index"},
    {query_struct, "query_struct", Group::queries, Apis::query, Needs::query_structs, "a query in a struct"},
    {query_global, "query_global", Group::queries, Apis::query, Needs::none, "a query in a global variable"},
    {query_branch, "query_branch", Group::queries, Apis::query, Needs::none, "one of two queries, chosen by a branch"},
    {query_parameter, "query_parameter", Group::queries, Apis::query, Needs::none, "a query that is passed to a function"},
    {interleaved_query, "interleaved_query", Group::queries, Apis::query, Needs::none, "a second query that proceeds in turn with the first"},
    {unstarted_query, "unstarted_query", Group::queries, Apis::query, Needs::none, "a query that is read without a call to Proceed()"},
    {reused_query, "reused_query", Group::queries, Apis::query, Needs::none, "a query that is initialized again during a traversal"},
    {shared_memory, "shared_memory", Group::queries, Apis::query, Needs::none, "shared memory beside a query"},
    {workgroup_size, "workgroup_size", Group::queries, Apis::query, Needs::none, "another workgroup size"},
    {query_in_pipeline, "query_in_pipeline", Group::queries, Apis::pipeline, Needs::pipeline_queries, "an additional query in a ray tracing shader"},
    {query_in_ray_generation, "query_in_ray_generation", Group::queries, Apis::query, Needs::pipeline_queries, "queries in a ray generation shader"},
    {query_in_vertex_shader, "query_in_vertex_shader", Group::queries, Apis::query, Needs::vertex_queries, "queries in a vertex shader"},
    {query_in_fragment_shader, "query_in_fragment_shader", Group::queries, Apis::query, Needs::fragment_queries, "queries in a fragment shader"},
    {specialize, "specialize", Group::constants, Apis::both, Needs::none, "shaders with the case's values as constants"},
    {literal_argument, "literal_argument", Group::constants, Apis::both, Needs::none, "a literal argument of a call"},
    {specialization_constant, "specialization_constant", Group::constants, Apis::both, Needs::none, "a specialization constant"},
    {runtime_constant, "runtime_constant", Group::constants, Apis::both, Needs::none, "a run-time value in place of a literal"},
    {computed_argument, "computed_argument", Group::constants, Apis::both, Needs::none, "an argument that passes through invertible arithmetic"},
    {less_logging, "less_logging", Group::constants, Apis::both, Needs::none, "shaders that log fewer stages"},
    {duplicated_shaders, "duplicated_shaders", Group::pipelines, Apis::pipeline, Needs::none, "hit groups with separate copies of a shader"},
    {unused_shaders, "unused_shaders", Group::pipelines, Apis::pipeline, Needs::none, "shaders that no record refers to"},
    {shuffled_shaders, "shuffled_shaders", Group::pipelines, Apis::pipeline, Needs::none, "another order of the pipeline's shaders"},
    {split_libraries, "split_libraries", Group::pipelines, Apis::pipeline, Needs::libraries, "a pipeline linked from several libraries"},
    {nested_libraries, "nested_libraries", Group::pipelines, Apis::pipeline, Needs::libraries, "a library that is linked from libraries"},
    {pipeline_addition, "pipeline_addition", Group::pipelines, Apis::pipeline, Needs::additions, "a pipeline extended by AddToStateObject()"},
    {explicit_stack_size, "explicit_stack_size", Group::pipelines, Apis::pipeline, Needs::none, "an explicit pipeline stack size"},
    {excess_limits, "excess_limits", Group::pipelines, Apis::pipeline, Needs::none, "pipeline limits above what the shaders need"},
    {tlas_descriptor, "tlas_descriptor", Group::pipelines, Apis::both, Needs::tlas_descriptors, "a TLAS in a descriptor"},
    {tlas_root_descriptor, "tlas_root_descriptor", Group::pipelines, Apis::both, Needs::tlas_root_descriptors, "a TLAS in a root or push descriptor"},
    {hit_object_trace, "hit_object_trace", Group::hit_objects, Apis::pipeline, Needs::hit_objects, "a trace into a hit object that is then invoked"},
    {reorder_by_hit_object, "reorder_by_hit_object", Group::hit_objects, Apis::pipeline, Needs::hit_objects, "reordering by a hit object"},
    {reorder_by_hint, "reorder_by_hint", Group::hit_objects, Apis::pipeline, Needs::hit_objects, "reordering by a coherence hint"},
    {hit_object_accessors, "hit_object_accessors", Group::hit_objects, Apis::pipeline, Needs::hit_objects, "the accessors of a hit object"},
    {hit_object_made_miss, "hit_object_made_miss", Group::hit_objects, Apis::pipeline, Needs::hit_objects, "a hit object from MakeMiss()"},
    {hit_object_nop, "hit_object_nop", Group::hit_objects, Apis::pipeline, Needs::hit_objects, "a NOP hit object"},
    {hit_object_invoked_twice, "hit_object_invoked_twice", Group::hit_objects, Apis::pipeline, Needs::hit_objects, "a hit object that is invoked twice"},
    {hit_object_never_invoked, "hit_object_never_invoked", Group::hit_objects, Apis::pipeline, Needs::hit_objects, "a hit object that is never invoked"},
    {hit_object_recorded_hit, "hit_object_recorded_hit", Group::hit_objects, Apis::pipeline, Needs::hit_objects_nv, "a hit object recorded from a hit's indices"},
    {hit_object_from_query, "hit_object_from_query", Group::hit_objects, Apis::pipeline, Needs::hit_objects_ext, "a hit object from FromRayQuery()"},
    {hit_object_table_index, "hit_object_table_index", Group::hit_objects, Apis::pipeline, Needs::hit_objects_ext, "a hit object with a changed shader table index"},
    }};
    // clang-format on
}();
static_assert(std::ranges::is_sorted(transformation_traits, {}, &TransformationTraits::type));

const TransformationTraits& get_transformation_traits(TransformationType type) {
    return transformation_traits.at(static_cast<std::size_t>(type));
}

}  // namespace

NameTable<TransformationType> get_name_table(TransformationType /*tag*/) {
    static constexpr auto table = [] {
        std::array<NamedValue<TransformationType>, transformation_type_count> rows{};
        std::ranges::transform(transformation_traits, rows.begin(), [](const TransformationTraits& traits) {
            return NamedValue<TransformationType>{traits.type, traits.name};
        });
        return rows;
    }();
    return table;
}

NameTable<TransformationGroup> get_name_table(TransformationGroup /*tag*/) {
    using enum TransformationGroup;
    static constexpr auto table = std::to_array<NamedValue<TransformationGroup>>({
        {data, "data"},
        {liveness, "liveness"},
        {control_flow, "control_flow"},
        {queries, "queries"},
        {constants, "constants"},
        {pipelines, "pipelines"},
        {hit_objects, "hit_objects"},
    });
    return table;
}

NameTable<ShaderStage> get_name_table(ShaderStage /*tag*/) {
    using enum ShaderStage;
    static constexpr auto table = std::to_array<NamedValue<ShaderStage>>({
        {ray_generation, "ray_generation"},
        {intersection, "intersection"},
        {any_hit, "any_hit"},
        {closest_hit, "closest_hit"},
        {miss, "miss"},
        {callable, "callable"},
        {compute, "compute"},
        {vertex, "vertex"},
        {fragment, "fragment"},
    });
    return table;
}

TransformationGroup get_group(TransformationType type) {
    return get_transformation_traits(type).group;
}

DeviceRequirement get_requirement(TransformationType type) {
    return get_transformation_traits(type).requirement;
}

std::string_view get_description(TransformationType type) {
    return get_transformation_traits(type).description;
}

bool applies_to(TransformationType type, Api api) {
    const ApplicableApis excluded = api == Api::pipeline ? ApplicableApis::query : ApplicableApis::pipeline;
    return get_transformation_traits(type).apis != excluded;
}

}  // namespace rayfuzz
