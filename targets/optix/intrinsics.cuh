// The types and the intrinsics of the shader IR on OptiX. The emitter defines FOR_EACH_PAYLOAD_WORD before this text.
#include <optix_device.h>

#define INLINE __device__ __forceinline__

// The namespace hides CUDA's vector types, which have no operators.
namespace program {

template <class T, int Size>
struct Vector;

#define DEFINE_VECTOR(size, ...)                             \
    template <class T>                                       \
    struct Vector<T, size> {                                 \
        T __VA_ARGS__;                                       \
        INLINE T& operator[](unsigned i) { return (&x)[i]; } \
    };
DEFINE_VECTOR(2, x, y)
DEFINE_VECTOR(3, x, y, z)
DEFINE_VECTOR(4, x, y, z, w)

using uint = unsigned;
using uint2 = Vector<uint, 2>;
using uint3 = Vector<uint, 3>;
using uint4 = Vector<uint, 4>;
using float2 = Vector<float, 2>;
using float3 = Vector<float, 3>;
using float4x3 = Vector<float3, 4>;

INLINE float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

INLINE uint3 convert_vector(::uint3 v) { return {v.x, v.y, v.z}; }
INLINE float3 convert_vector(::float3 v) { return {v.x, v.y, v.z}; }
INLINE ::float3 convert_vector(float3 v) { return {v.x, v.y, v.z}; }

INLINE float4x3 get_columns(const float* m) {
    return {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

INLINE uint as_uint(float value) { return __float_as_uint(value); }
INLINE float as_float(uint bits) { return __uint_as_float(bits); }
INLINE uint atomic_add(uint& word, uint value) { return atomicAdd(&word, value); }
INLINE uint atomic_exchange(uint& word, uint value) { return atomicExch(&word, value); }
// The barrier orders only the atomic operations of one launch index, which are in program order anyway.
INLINE void memory_barrier() {}

INLINE uint3 get_launch_index() { return convert_vector(optixGetLaunchIndex()); }
INLINE uint3 get_launch_size() { return convert_vector(optixGetLaunchDimensions()); }
INLINE OptixTraversableHandle get_scene_tlas(uint2 words) { return OptixTraversableHandle{words.y} << 32 | words.x; }
INLINE OptixTraversableHandle get_null_tlas() { return 0; }

INLINE uint get_shader_ray_flags() { return optixGetRayFlags(); }
INLINE float get_shader_tmin() { return optixGetRayTmin(); }
INLINE float get_shader_t() { return optixGetRayTmax(); }
INLINE float3 get_shader_world_origin() { return convert_vector(optixGetWorldRayOrigin()); }
INLINE float3 get_shader_world_direction() { return convert_vector(optixGetWorldRayDirection()); }
INLINE uint get_shader_instance() { return optixGetInstanceIndex(); }
INLINE uint get_shader_instance_id() { return optixGetInstanceId(); }
INLINE uint get_shader_geometry() { return optixGetSbtGASIndex(); }
INLINE uint get_shader_primitive() { return optixGetPrimitiveIndex(); }
INLINE uint get_shader_hit_kind() { return optixGetHitKind(); }

// A closest-hit program has no object-space ray.
template <bool IsClosestHit>
INLINE float3 get_shader_object_origin() {
    if constexpr (IsClosestHit)
        return convert_vector(optixTransformPointFromWorldToObjectSpace(optixGetWorldRayOrigin()));
    else
        return convert_vector(optixGetObjectRayOrigin());
}

template <bool IsClosestHit>
INLINE float3 get_shader_object_direction() {
    if constexpr (IsClosestHit)
        return convert_vector(optixTransformVectorFromWorldToObjectSpace(optixGetWorldRayDirection()));
    else
        return convert_vector(optixGetObjectRayDirection());
}

INLINE float4x3 get_shader_object_to_world() {
    float matrix[12];
    optixGetObjectToWorldTransformMatrix(matrix);
    return get_columns(matrix);
}

INLINE float4x3 get_shader_world_to_object() {
    float matrix[12];
    optixGetWorldToObjectTransformMatrix(matrix);
    return get_columns(matrix);
}

INLINE float3 get_shader_vertex(uint index) {
    ::float3 vertices[3];
    optixGetTriangleVertexData(vertices);
    return convert_vector(vertices[index]);
}
INLINE float3 get_shader_vertex_0() { return get_shader_vertex(0); }
INLINE float3 get_shader_vertex_1() { return get_shader_vertex(1); }
INLINE float3 get_shader_vertex_2() { return get_shader_vertex(2); }

// OptiX passes payloads and attributes as individual words.
template <class Struct>
INLINE uint* get_words(Struct& value) {
    return reinterpret_cast<uint*>(&value);
}

template <class Payload>
INLINE void load_payload(Payload& payload) {
#define LOAD_WORD(i) get_words(payload)[i] = optixGetPayload_##i();
    FOR_EACH_PAYLOAD_WORD(LOAD_WORD)
}

template <class Payload>
INLINE void store_payload(Payload& payload) {
#define STORE_WORD(i) optixSetPayload_##i(get_words(payload)[i]);
    FOR_EACH_PAYLOAD_WORD(STORE_WORD)
}

template <class Attributes>
INLINE void load_attributes(Attributes& attributes) {
    attributes.values = {as_float(optixGetAttribute_0()), as_float(optixGetAttribute_1())};
}

template <class Record>
INLINE void load_record(Record& record) {
    record = *reinterpret_cast<const Record*>(optixGetSbtDataPointer());
}

// The ray flags have DXR's values. Unlike DXR, OptiX uses all bits of the miss index.
template <class Payload>
INLINE void trace_ray(OptixTraversableHandle tlas, uint flags, uint mask, uint contribution, uint multiplier,
                      uint miss_index, float3 origin, float tmin, float3 direction, float tmax, Payload& payload) {
#define PASS_WORD(i) , get_words(payload)[i]
    optixTrace(tlas, convert_vector(origin), convert_vector(direction), tmin, tmax, 0.0f, mask, flags, contribution,
               multiplier, miss_index & 0xFFFF FOR_EACH_PAYLOAD_WORD(PASS_WORD));
}

template <class Attributes>
INLINE bool report_hit(float t, uint hit_kind, const Attributes& attributes) {
    return optixReportIntersection(t, hit_kind, as_uint(attributes.values.x), as_uint(attributes.values.y));
}

template <class Data>
INLINE void call_shader(uint index, Data& data) {
    data = optixContinuationCall<Data, Data>(index, data);
}

// These two do not return to the entry point, which would otherwise store the payload.
template <class Payload>
INLINE void ignore_hit(Payload& payload) {
    store_payload(payload);
    optixIgnoreIntersection();
}

template <class Payload>
INLINE void end_search(Payload& payload) {
    store_payload(payload);
    optixTerminateRay();
}

}  // namespace program
