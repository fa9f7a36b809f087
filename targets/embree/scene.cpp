#include "targets/embree/scene.h"

#include <numeric>

#include "targets/target.h"

namespace rayfuzz::embree {
namespace {

/// Returns, for each BLAS, a bound on the coordinates of the ray origins in its object space.
std::vector<float> get_origin_magnitudes(const Case& source) {
    float world_magnitude = 0;
    for (const Ray& ray : source.rays) world_magnitude = std::max(world_magnitude, get_max_norm(ray.origin));
    std::vector<float> magnitudes(source.blas.size());
    for (const Instance& instance : source.instances) {
        if (!instance.blas) continue;
        const Transform to_object = instance.transform.inverse();
        const float magnitude = get_max_row_sum(to_object) * world_magnitude + get_max_norm(to_object.translation);
        if (std::isfinite(magnitude)) magnitudes[*instance.blas] = std::max(magnitudes[*instance.blas], magnitude);
    }
    return magnitudes;
}

// The bounds are enlarged, as DXR allows, because Embree may miss a box that only touches a ray's extent. That extent
// can be the t of a committed triangle, whose rounding error grows with the distance from the ray origin.
void get_box_bounds(const RTCBoundsFunctionArguments* arguments) {
    const CallbackScope scope;
    const auto& data = *static_cast<const GeometryData*>(arguments->geometryUserPtr);
    const Box& box = data.source->boxes[arguments->primID];
    const Vec3 centre = (box.min + box.max) * 0.5F;
    const float growth =
        0x1p-12F * std::max(get_max_norm(box.min), get_max_norm(box.max)) + 0x1p-19F * data.origin_magnitude;
    const Vec3 low = (box.is_inverted() ? centre : box.min) * data.scale - Vec3{growth, growth, growth};
    const Vec3 high = (box.is_inverted() ? centre : box.max) * data.scale + Vec3{growth, growth, growth};
    *arguments->bounds_o = {low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
}

// Embree has no geometry transforms and takes only floats. It drops primitives with a NaN by itself.
void write_vertices(const GeometryData& data, Vec3* out) {
    const Geometry& geometry = *data.source;
    for (const Triangle& triangle : geometry.triangles) {
        for (const Vec3 vertex : triangle.vertices)
            *out++ = geometry.transform ? geometry.transform->point(vertex * data.scale) : vertex * data.scale;
    }
}

template <class T>
T* create_buffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format, std::size_t count) {
    void* buffer = RAYFUZZ_CALL(rtcSetNewGeometryBuffer, geometry, type, 0, format, 3 * sizeof(float), count);
    if (buffer == nullptr && count > 0) throw TargetError("Embree could not allocate a buffer");
    return static_cast<T*>(buffer);
}

void set_geometry_data(RTCGeometry handle, GeometryData& data) {
    const std::size_t count = data.source->size();
    if (data.source->kind == PrimitiveKind::box) {
        RAYFUZZ_CALL(rtcSetGeometryUserPrimitiveCount, handle, static_cast<unsigned>(count));
        RAYFUZZ_CALL(rtcSetGeometryBoundsFunction, handle, get_box_bounds, nullptr);
        return;
    }
    auto* vertices = create_buffer<Vec3>(handle, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, 3 * count);
    auto* indices = create_buffer<unsigned>(handle, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, count);
    std::iota(indices, indices + 3 * count, 0U);
    write_vertices(data, vertices);
    data.vertices = vertices;
}

void set_instance_transform(RTCGeometry handle, Transform transform, float scale) {
    transform.translation = transform.translation * scale;
    RAYFUZZ_CALL(rtcSetGeometryTransform, handle, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, transform.row_major().data());
    RAYFUZZ_CALL(rtcCommitGeometry, handle);
}

}  // namespace

Scene::Scene(RTCDevice device, const Case& source) : device_(device) {
    const std::vector<float> origin_magnitudes = get_origin_magnitudes(source);
    for (std::size_t i = 0; i < source.blas.size(); ++i)
        blas_.push_back(build_blas(source.blas[i], origin_magnitudes[i]));
    build_tlas(source);
}

SceneHandle Scene::create_scene(const Build& build) const {
    SceneHandle scene(RAYFUZZ_CALL(rtcNewScene, device_));
    if (!scene) throw TargetError("Embree could not create a scene");
    RTCSceneFlags flags = RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS;
    if (!build.flags.has(BuildFlag::prefer_fast_trace | BuildFlag::prefer_fast_build))
        flags = flags | RTC_SCENE_FLAG_ROBUST;
    if (build.flags.has(BuildFlag::minimize_memory)) flags = flags | RTC_SCENE_FLAG_COMPACT;
    if (build.flags.has(BuildFlag::allow_update)) flags = flags | RTC_SCENE_FLAG_DYNAMIC;
    RAYFUZZ_CALL(rtcSetSceneFlags, scene.get(), flags);
    // Refitting happens only in the two-level builder of the lowest quality.
    RAYFUZZ_CALL(rtcSetSceneBuildQuality, scene.get(),
                 build.flags.has(BuildFlag::prefer_fast_trace)                         ? RTC_BUILD_QUALITY_HIGH
                 : build.flags.has(BuildFlag::prefer_fast_build) || build.has_update() ? RTC_BUILD_QUALITY_LOW
                                                                                       : RTC_BUILD_QUALITY_MEDIUM);
    return scene;
}

SceneHandle Scene::build_blas(const Blas& blas, float origin_magnitude) {
    SceneHandle scene = create_scene(blas.build);
    const bool has_update = blas.build.has_update();
    for (unsigned g = 0; g < blas.geometries.size(); ++g) {
        const Geometry& geometry = blas.geometries[g];
        const GeometryHandle handle(
            RAYFUZZ_CALL(rtcNewGeometry, device_,
                         geometry.kind == PrimitiveKind::box ? RTC_GEOMETRY_TYPE_USER : RTC_GEOMETRY_TYPE_TRIANGLE));
        GeometryData& data =
            data_.emplace_back(GeometryData{&geometry, origin_magnitude, has_update ? blas.build.initial_scale : 1});
        RAYFUZZ_CALL(rtcSetGeometryUserData, handle.get(), &data);
        RAYFUZZ_CALL(rtcSetGeometryMask, handle.get(), ~0U);
        if (has_update) RAYFUZZ_CALL(rtcSetGeometryBuildQuality, handle.get(), RTC_BUILD_QUALITY_REFIT);
        set_geometry_data(handle.get(), data);
        RAYFUZZ_CALL(rtcCommitGeometry, handle.get());
        RAYFUZZ_CALL(rtcAttachGeometryByID, scene.get(), handle.get(), g);
    }
    RAYFUZZ_CALL(rtcCommitScene, scene.get());
    if (!has_update) return scene;

    for (unsigned g = 0; g < blas.geometries.size(); ++g) {
        RTCGeometry handle = RAYFUZZ_CALL(rtcGetGeometry, scene.get(), g);
        auto& data = *static_cast<GeometryData*>(RAYFUZZ_CALL(rtcGetGeometryUserData, handle));
        data.scale = 1;
        if (!data.source->triangles.empty()) {
            write_vertices(
                data, static_cast<Vec3*>(RAYFUZZ_CALL(rtcGetGeometryBufferData, handle, RTC_BUFFER_TYPE_VERTEX, 0)));
            RAYFUZZ_CALL(rtcUpdateGeometryBuffer, handle, RTC_BUFFER_TYPE_VERTEX, 0);
        }
        RAYFUZZ_CALL(rtcCommitGeometry, handle);
    }
    RAYFUZZ_CALL(rtcCommitScene, scene.get());
    return scene;
}

void Scene::build_tlas(const Case& source) {
    const Build& build = source.tlas_build;
    top_level_scene_ = create_scene(build);
    for (unsigned i = 0; i < source.instances.size(); ++i) {
        const Instance& instance = source.instances[i];
        if (!instance.blas) continue;
        const GeometryHandle handle(RAYFUZZ_CALL(rtcNewGeometry, device_, RTC_GEOMETRY_TYPE_INSTANCE));
        RAYFUZZ_CALL(rtcSetGeometryInstancedScene, handle.get(), blas_[*instance.blas].get());
        RAYFUZZ_CALL(rtcSetGeometryMask, handle.get(), instance.mask);
        set_instance_transform(handle.get(), instance.transform, build.has_update() ? build.initial_scale : 1);
        RAYFUZZ_CALL(rtcAttachGeometryByID, top_level_scene_.get(), handle.get(), i);
    }
    RAYFUZZ_CALL(rtcCommitScene, top_level_scene_.get());
    if (!build.has_update()) return;

    for (unsigned i = 0; i < source.instances.size(); ++i) {
        if (source.instances[i].blas)
            set_instance_transform(RAYFUZZ_CALL(rtcGetGeometry, top_level_scene_.get(), i),
                                   source.instances[i].transform, 1);
    }
    RAYFUZZ_CALL(rtcCommitScene, top_level_scene_.get());
}

}  // namespace rayfuzz::embree
