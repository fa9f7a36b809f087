// A case as Embree scenes: each BLAS is a scene, and the TLAS a scene of instances.
#pragma once

#include <deque>
#include <memory>

#include <embree4/rtcore.h>

#include "platform/core/api_call.h"
#include "scene/case.h"

namespace rayfuzz::embree {

constexpr const char* get_release_name(RTCDevice /*handle*/) {
    return "rtcReleaseDevice";
}
constexpr const char* get_release_name(RTCScene /*handle*/) {
    return "rtcReleaseScene";
}
constexpr const char* get_release_name(RTCGeometry /*handle*/) {
    return "rtcReleaseGeometry";
}

template <auto Release>
struct Releaser {
    void operator()(auto* handle) const {
        const ApiCallScope scope(get_release_name(handle));
        Release(handle);
    }
};

using Device = std::unique_ptr<RTCDeviceTy, Releaser<rtcReleaseDevice>>;
using SceneHandle = std::unique_ptr<RTCSceneTy, Releaser<rtcReleaseScene>>;
using GeometryHandle = std::unique_ptr<RTCGeometryTy, Releaser<rtcReleaseGeometry>>;

/// The user data of each geometry.
struct GeometryData {
    const Geometry* source = nullptr;
    float origin_magnitude = 0;      ///< A bound on the coordinates of the ray origins in object space.
    float scale = 1;                 ///< Multiplies every position. An update resets it to 1.
    const Vec3* vertices = nullptr;  ///< In Embree's buffer, three for each triangle.
};

class Scene {
public:
    /// The case must outlive this.
    Scene(RTCDevice device, const Case& source);

    RTCScene get_top_level_scene() const { return top_level_scene_.get(); }

private:
    SceneHandle create_scene(const Build& build) const;
    SceneHandle build_blas(const Blas& blas, float origin_magnitude);
    void build_tlas(const Case& source);

    RTCDevice device_;
    std::deque<GeometryData> data_;
    std::vector<SceneHandle> blas_;
    SceneHandle top_level_scene_;
};

}  // namespace rayfuzz::embree
