#include "shaders/ir/intrinsics.h"

#include <fmt/format.h>

#include "shaders/ir/parser.h"

namespace rayfuzz::shaders {
namespace {

class IntrinsicTable {
public:
    IntrinsicTable() {
        add_general_functions();
        add_launch_values();
        add_pipeline_functions();
        add_query_functions();
        add_ray_and_hit_values();
        add_hit_object_functions();
        for (const Intrinsic& row : rows) by_name.emplace(row.signature.name, &row);
    }

    std::vector<Intrinsic> rows;
    std::map<std::string_view, const Intrinsic*> by_name;

private:
    using enum ShaderStage;
    using enum Effect;
    using enum ShaderFeature;

    struct Scope {
        ShaderStages stages = ShaderStages::all();
        std::optional<ShaderFeature> feature;
    };

    const Scope everywhere_;
    const Scope queries_{ShaderStages::all(), ray_query};
    const ShaderStages tracing_stages_{ray_generation, closest_hit, miss};
    const Scope objects_{tracing_stages_, hit_objects};
    const Scope ext_objects_{tracing_stages_, hit_objects_ext};

    void add(const Scope& scope, Effect effect, std::string_view signature, std::string glsl, std::string hlsl) {
        rows.push_back(
            {parse_signature(signature), scope.stages, effect, scope.feature, std::move(glsl), std::move(hlsl)});
    }

    void add_general_functions() {
        add(everywhere_, none, "T min(T, T)", "min({0}, {1})", "min({0}, {1})");
        add(everywhere_, none, "T max(T, T)", "max({0}, {1})", "max({0}, {1})");
        add(everywhere_, none, "uint as_uint(float)", "floatBitsToUint({0})", "asuint({0})");
        add(everywhere_, none, "float as_float(uint)", "uintBitsToFloat({0})", "asfloat({0})");
        // These return the original value. HLSL returns it through a parameter, so its emitter wraps them.
        add(everywhere_, writes, "uint atomic_add(Atomic, uint)", "atomicAdd({0}, {1})", "InterlockedAdd");
        add(everywhere_, writes, "uint atomic_exchange(Atomic, uint)", "atomicExchange({0}, {1})",
            "InterlockedExchange");
        add(everywhere_, writes, "void memory_barrier()", "memoryBarrierBuffer()", "DeviceMemoryBarrier()");
        add({{compute}}, writes, "void workgroup_barrier()", "barrier()", "GroupMemoryBarrierWithGroupSync()");
        // The emitters spell these two according to the TlasBinding.
        add(everywhere_, none, "AccelerationStructure get_scene_tlas(uint2)", "tlas", "tlas");
        add(everywhere_, none, "AccelerationStructure get_null_tlas()", "null_tlas", "null_tlas");
    }

    // An HLSL spelling that starts with "SV_" is the semantic of a parameter of the entry point.
    void add_launch_values() {
        const Scope pipeline{ShaderStages::between(ray_generation, callable)};
        add(pipeline, none, "uint3 get_launch_index()", "gl_LaunchIDEXT", "DispatchRaysIndex()");
        add(pipeline, none, "uint3 get_launch_size()", "gl_LaunchSizeEXT", "DispatchRaysDimensions()");
        add({{compute}}, none, "uint3 get_thread_index()", "gl_GlobalInvocationID", "SV_DispatchThreadID");
        add({{compute}}, none, "uint get_local_thread_index()", "gl_LocalInvocationIndex", "SV_GroupIndex");
        add({{vertex}}, none, "uint get_vertex_index()", "uint(gl_VertexIndex)", "SV_VertexID");
        add({{vertex}}, writes, "void set_position(float4)", "gl_Position = {0}", "SV_Position");
        add({{vertex}}, writes, "void set_point_size(float)", "gl_PointSize = {0}", "SV_PointSize");
        add({{fragment}}, none, "float4 get_pixel_position()", "gl_FragCoord", "SV_Position");
        add({{fragment}}, none, "bool is_helper_invocation()", "gl_HelperInvocation", "IsHelperLane()");
    }

    void add_pipeline_functions() {
        add({tracing_stages_}, writes,
            "void trace_ray(AccelerationStructure, uint, uint, uint, uint, uint, float3, float, float3, float, "
            "Payload)",
            "traceRayEXT({0}, {F1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}, {L10})",
            "TraceRay({0}, {F1}, {2}, {3}, {4}, {5}, make_ray({6}, {7}, {8}, {9}), {10})");
        add({{intersection}}, writes, "bool report_hit(float, uint, HitAttributes)", "reportIntersectionEXT({0}, {1})",
            "ReportHit({0}, {1}, {2})");
        add({{ray_generation, closest_hit, miss, callable}}, writes, "void call_shader(uint, CallableData)",
            "executeCallableEXT({0}, {L1})", "CallShader({0}, {1})");
        add({{any_hit}}, exits, "void ignore_hit()", "ignoreIntersectionEXT", "IgnoreHit()");
        add({{any_hit}}, exits, "void end_search()", "terminateRayEXT", "AcceptHitAndEndSearch()");
        add({{any_hit, closest_hit}}, none, "uint get_shader_hit_kind()", "gl_HitKindEXT", "HitKind()");
        // An accepted report changes this value in an intersection shader.
        add({ShaderStages::between(intersection, miss)}, reads, "float get_shader_t()", "gl_RayTmaxEXT",
            "RayTCurrent()");
        // `reads` keeps a fetch behind the test that the hit is a triangle.
        for (int i = 0; i < 3; ++i) {
            add({{any_hit, closest_hit}, position_fetch}, reads, fmt::format("float3 get_shader_vertex_{}()", i),
                fmt::format("gl_HitTriangleVertexPositionsEXT[{}]", i),
                fmt::format("TriangleObjectPositions().p{}", i));
        }
    }

    void add_query_functions() {
        add(queries_, writes,
            "void begin_query(RayQuery, AccelerationStructure, uint, uint, float3, float, float3, float)",
            "rayQueryInitializeEXT({0}, {1}, {F2}, {3}, {4}, {5}, {6}, {7})",
            "{0}.TraceRayInline({1}, {F2}, {3}, make_ray({4}, {5}, {6}, {7}))");
        add(queries_, writes, "bool proceed_query(RayQuery)", "rayQueryProceedEXT({0})", "{0}.Proceed()");
        add(queries_, writes, "void abort_query(RayQuery)", "rayQueryTerminateEXT({0})", "{0}.Abort()");
        add(queries_, writes, "void commit_triangle(RayQuery)", "rayQueryConfirmIntersectionEXT({0})",
            "{0}.CommitNonOpaqueTriangleHit()");
        add(queries_, writes, "void commit_procedural(RayQuery, float)", "rayQueryGenerateIntersectionEXT({0}, {1})",
            "{0}.CommitProceduralPrimitiveHit({1})");
        add(queries_, reads, "bool is_candidate_triangle(RayQuery)",
            "(rayQueryGetIntersectionTypeEXT({0}, false) == gl_RayQueryCandidateIntersectionTriangleEXT)",
            "({0}.CandidateType() == CANDIDATE_NON_OPAQUE_TRIANGLE)");
        add(queries_, reads, "bool is_committed_triangle(RayQuery)",
            "(rayQueryGetIntersectionTypeEXT({0}, true) == gl_RayQueryCommittedIntersectionTriangleEXT)",
            "({0}.CommittedStatus() == COMMITTED_TRIANGLE_HIT)");
        add(queries_, reads, "bool is_committed_none(RayQuery)",
            "(rayQueryGetIntersectionTypeEXT({0}, true) == gl_RayQueryCommittedIntersectionNoneEXT)",
            "({0}.CommittedStatus() == COMMITTED_NOTHING)");
        add(queries_, reads, "bool is_candidate_opaque(RayQuery)", "rayQueryGetIntersectionCandidateAABBOpaqueEXT({0})",
            "(!{0}.CandidateProceduralPrimitiveNonOpaque())");
        add(queries_, reads, "float get_candidate_t(RayQuery)", "rayQueryGetIntersectionTEXT({0}, false)",
            "{0}.CandidateTriangleRayT()");
        add(queries_, reads, "float get_committed_t(RayQuery)", "rayQueryGetIntersectionTEXT({0}, true)",
            "{0}.CommittedRayT()");
        add_intersection_value("bool is_{}_front_face(RayQuery)", "FrontFace", "TriangleFrontFace");
        add_intersection_value("float2 get_{}_barycentrics(RayQuery)", "Barycentrics", "TriangleBarycentrics");
        add_intersection_value("uint get_{}_contribution(RayQuery)", "InstanceShaderBindingTableRecordOffset",
                               "InstanceContributionToHitGroupIndex");
        for (const bool is_committed : {false, true}) {
            add({ShaderStages::all(), position_fetch}, writes,
                fmt::format("void get_{}_vertices(RayQuery, out float3[3])", is_committed ? "committed" : "candidate"),
                fmt::format("rayQueryGetIntersectionTriangleVertexPositionsEXT({{0}}, {}, {{1}})", is_committed),
                fmt::format("{{1}} = (float3[3]){{0}}.{}TriangleObjectPositions()",
                            is_committed ? "Committed" : "Candidate"));
        }
    }

    /// Adds the getter of a candidate and that of the committed hit. `conversion` is applied to the GLSL result.
    void add_intersection_value(std::string_view signature, std::string_view glsl, std::string_view hlsl,
                                std::string_view conversion = "{}") {
        for (const bool is_committed : {false, true}) {
            add(queries_, reads, fmt::format(fmt::runtime(signature), is_committed ? "committed" : "candidate"),
                fmt::format(fmt::runtime(conversion),
                            fmt::format("rayQueryGetIntersection{}EXT({{0}}, {})", glsl, is_committed)),
                fmt::format("{{0}}.{}{}()", is_committed ? "Committed" : "Candidate", hlsl));
        }
    }

    /// Adds a value of the ray as a shader, a query and a hit object have it. `method` is its name in HLSL and in
    /// GLSL's functions.
    void add_ray_value(std::string_view type, std::string_view name, std::string_view variable,
                       std::string_view method) {
        add({ShaderStages::between(intersection, miss)}, none, fmt::format("{} get_shader_{}()", type, name),
            std::string(variable), fmt::format("{}()", method));
        add(queries_, reads, fmt::format("{} get_query_{}(RayQuery)", type, name),
            fmt::format("rayQueryGet{}EXT({{0}})", method), fmt::format("{{0}}.{}()", method));
        add(name == "ray_flags" ? ext_objects_ : objects_, reads,
            fmt::format("{} get_hit_object_{}(HitObject)", type, name),
            fmt::format("hitObjectGet{}{{X}}({{0}})", method), fmt::format("{{0}}.Get{}()", method));
    }

    /// Adds a value of a hit as a shader, a candidate, a committed hit and a hit object have it.
    void add_hit_value(std::string_view type, std::string_view name, std::string_view variable, std::string_view glsl,
                       std::string_view hlsl) {
        const std::string_view conversion = type == "uint" ? "uint({})" : "{}";
        add({ShaderStages::between(intersection, closest_hit),
             name == "geometry" ? std::optional(geometry_index) : std::nullopt},
            none, fmt::format("{} get_shader_{}()", type, name), fmt::format(fmt::runtime(conversion), variable),
            fmt::format("{}()", hlsl));
        add_intersection_value(fmt::format("{} get_{{}}_{}(RayQuery)", type, name), glsl, hlsl, conversion);
        add(objects_, reads, fmt::format("{} get_hit_object_{}(HitObject)", type, name),
            fmt::format(fmt::runtime(conversion), fmt::format("hitObjectGet{}{{X}}({{0}})", glsl)),
            fmt::format("{{0}}.Get{}()", hlsl));
    }

    void add_ray_and_hit_values() {
        add_ray_value("uint", "ray_flags", "gl_IncomingRayFlagsEXT", "RayFlags");
        add_ray_value("float", "tmin", "gl_RayTminEXT", "RayTMin");
        add_ray_value("float3", "world_origin", "gl_WorldRayOriginEXT", "WorldRayOrigin");
        add_ray_value("float3", "world_direction", "gl_WorldRayDirectionEXT", "WorldRayDirection");
        add_hit_value("uint", "instance", "gl_InstanceID", "InstanceId", "InstanceIndex");
        add_hit_value("uint", "geometry", "gl_GeometryIndexEXT", "GeometryIndex", "GeometryIndex");
        add_hit_value("uint", "primitive", "gl_PrimitiveID", "PrimitiveIndex", "PrimitiveIndex");
        add_hit_value("uint", "instance_id", "gl_InstanceCustomIndexEXT", "InstanceCustomIndex", "InstanceID");
        add_hit_value("float3", "object_origin", "gl_ObjectRayOriginEXT", "ObjectRayOrigin", "ObjectRayOrigin");
        add_hit_value("float3", "object_direction", "gl_ObjectRayDirectionEXT", "ObjectRayDirection",
                      "ObjectRayDirection");
        add_hit_value("float4x3", "object_to_world", "gl_ObjectToWorldEXT", "ObjectToWorld", "ObjectToWorld4x3");
        add_hit_value("float4x3", "world_to_object", "gl_WorldToObjectEXT", "WorldToObject", "WorldToObject4x3");
    }

    void add_hit_object_functions() {
        add(objects_, writes,
            "void trace_hit_object(HitObject, AccelerationStructure, uint, uint, uint, uint, uint, float3, float, "
            "float3, float, Payload)",
            "hitObjectTraceRay{X}({0}, {1}, {F2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}, {10}, {L11})",
            "{0} = dx::HitObject::TraceRay({1}, {F2}, {3}, {4}, {5}, {6}, make_ray({7}, {8}, {9}, {10}), {11})");
        add(objects_, writes, "void invoke_hit_object(HitObject, Payload)", "hitObjectExecuteShader{X}({0}, {L1})",
            "dx::HitObject::Invoke({0}, {1})");
        add(objects_, writes, "void record_nop(HitObject)", "hitObjectRecordEmpty{X}({0})",
            "{0} = dx::HitObject::MakeNop()");
        add(ext_objects_, writes, "void record_miss(HitObject, uint, uint, float3, float, float3, float)",
            "hitObjectRecordMissEXT({0}, {F1}, {2}, {3}, {4}, {5}, {6})",
            "{0} = dx::HitObject::MakeMiss({F1}, {2}, make_ray({3}, {4}, {5}, {6}))");
        // The integers are the record index and the hit kind of a procedural hit.
        add(ext_objects_, writes, "void record_from_query(HitObject, RayQuery, uint, uint, ObjectAttributes)",
            "hitObjectRecordFromQueryEXT({0}, {1}, {2}, {L4}, {3})",
            "{0} = dx::HitObject::FromRayQuery({1}, {3}, {4}), {0}.SetShaderTableIndex({2})");
        add(ext_objects_, writes, "void set_hit_object_record(HitObject, uint)",
            "hitObjectSetShaderBindingTableRecordIndexEXT({0}, {1})", "{0}.SetShaderTableIndex({1})");
        // A program with either of the next two functions uses the NV extension. The integers of the second are the
        // instance, primitive and geometry indices, the hit kind and the record index.
        add(objects_, writes, "void record_miss_nv(HitObject, uint, float3, float, float3, float)",
            "hitObjectRecordMissNV({0}, {1}, {2}, {3}, {4}, {5})", "");
        add(objects_, writes,
            "void record_hit_nv(HitObject, AccelerationStructure, uint, uint, uint, uint, uint, float3, float, float3, "
            "float, ObjectAttributes)",
            "hitObjectRecordHitWithIndexNV({0}, {1}, int({2}), int({3}), int({4}), {5}, {6}, {7}, {8}, {9}, {10}, "
            "{L11})",
            "");
        add(objects_, reads, "bool is_hit_object_hit(HitObject)", "hitObjectIsHit{X}({0})", "{0}.IsHit()");
        add(objects_, reads, "bool is_hit_object_miss(HitObject)", "hitObjectIsMiss{X}({0})", "{0}.IsMiss()");
        add(objects_, reads, "bool is_hit_object_nop(HitObject)", "hitObjectIsEmpty{X}({0})", "{0}.IsNop()");
        add(objects_, reads, "float get_hit_object_t(HitObject)", "hitObjectGetRayTMax{X}({0})",
            "{0}.GetRayTCurrent()");
        add(objects_, reads, "uint get_hit_object_hit_kind(HitObject)", "hitObjectGetHitKind{X}({0})",
            "{0}.GetHitKind()");
        add(objects_, reads, "uint get_hit_object_record(HitObject)",
            "hitObjectGetShaderBindingTableRecordIndex{X}({0})", "{0}.GetShaderTableIndex()");
        add(objects_, writes, "void get_hit_object_attributes(HitObject, ObjectAttributes)",
            "hitObjectGetAttributes{X}({0}, {L1})", "{0}.GetAttributes({1})");
        const Scope reordering{{ray_generation}, hit_objects};
        add(reordering, writes, "void reorder_by_hit_object(HitObject)", "reorderThread{X}({0})",
            "dx::MaybeReorderThread({0})");
        add(reordering, writes, "void reorder_by_hint(uint, uint)", "reorderThread{X}({0}, {1})",
            "dx::MaybeReorderThread({0}, {1})");
        add(reordering, writes, "void reorder_by_hit_object_and_hint(HitObject, uint, uint)",
            "reorderThread{X}({0}, {1}, {2})", "dx::MaybeReorderThread({0}, {1}, {2})");
    }
};

const IntrinsicTable& get_intrinsic_table() {
    static const IntrinsicTable table;
    return table;
}

}  // namespace

std::span<const Intrinsic> get_intrinsics() {
    return get_intrinsic_table().rows;
}

const Intrinsic* find_intrinsic(std::string_view name) {
    const auto& by_name = get_intrinsic_table().by_name;
    const auto found = by_name.find(name);
    return found == by_name.end() ? nullptr : found->second;
}

}  // namespace rayfuzz::shaders
