#include "targets/embree/embree.h"

#include <fmt/format.h>

#include "scene/identical_rays.h"
#include "targets/embree/ray_state.h"
#include "targets/embree/scene.h"

namespace rayfuzz {
namespace {

using namespace embree;

constexpr unsigned max_packet_size = 16;

struct Context : RTCRayQueryContext {
    std::array<RayState, max_packet_size> ray_states;
    /// Embree's direction is the ray's times this power of two. In robust mode it returns barycentrics of zero once
    /// a triangle's area times the direction is under 1e-18, so very short directions are lengthened.
    std::array<float, max_packet_size> direction_scale{};
    bool is_raw = false;  ///< Disables the workarounds for Embree's two deviations from DXR.
    const Case* scene = nullptr;
    std::exception_ptr first_error;  ///< Exceptions are stored here, because Embree would swallow them.
};

void record_embree_error(void* context, RTCError code, const char* message) {
    std::exception_ptr& error = static_cast<Context*>(context)->first_error;
    if (!error)
        error = std::make_exception_ptr(TargetError(
            fmt::format("Embree reports: {}: {}", rtcGetErrorString(code), message == nullptr ? "" : message)));
}

/// Runs `Callback` as rayfuzz's own code inside an Embree call.
template <auto Callback, class Arguments>
void run_callback(const Arguments* arguments) {
    const CallbackScope scope;
    try {
        Callback(arguments);
    } catch (...) {
        std::exception_ptr& error = static_cast<Context*>(arguments->context)->first_error;
        if (!error) error = std::current_exception();
    }
}

/// An `id` that is out of range is Embree's failure, so it must not cause a crash in a callback.
void require_valid_id(const RTCRayQueryContext* context, PrimitiveId id) {
    const Case& scene = *static_cast<const Context*>(context)->scene;
    if (id.instance < scene.instances.size() && scene.instances[id.instance].blas) {
        const std::vector<Geometry>& geometries = scene.blas[*scene.instances[id.instance].blas].geometries;
        if (id.geometry < geometries.size() && id.primitive < geometries[id.geometry].size()) return;
    }
    throw TargetError(fmt::format("Embree passed the nonexistent primitive {}/{}/{} to a callback", id.instance,
                                  id.geometry, id.primitive));
}

/// Embree's functions for one packet size, and their names.
template <class Intersect, class Occlude>
struct PacketFunctions {
    const char* intersect_name;
    Intersect intersect;
    const char* occlude_name;
    Occlude occlude;
};

template <unsigned N>
constexpr auto get_packet_functions() {
    if constexpr (N == 1) {
        return PacketFunctions{
            "rtcIntersect1", [](const int* /*valid*/, auto... arguments) { rtcIntersect1(arguments...); },
            "rtcOccluded1", [](const int* /*valid*/, auto... arguments) { rtcOccluded1(arguments...); }};
    } else if constexpr (N == 4) {
        return PacketFunctions{"rtcIntersect4", &rtcIntersect4, "rtcOccluded4", &rtcOccluded4};
    } else if constexpr (N == 8) {
        return PacketFunctions{"rtcIntersect8", &rtcIntersect8, "rtcOccluded8", &rtcOccluded8};
    } else {
        return PacketFunctions{"rtcIntersect16", &rtcIntersect16, "rtcOccluded16", &rtcOccluded16};
    }
}

Vec3 get_ray_origin(RTCRayN* rays, unsigned n, unsigned i) {
    return {RTCRayN_org_x(rays, n, i), RTCRayN_org_y(rays, n, i), RTCRayN_org_z(rays, n, i)};
}

float get_direction_scale(RTCRayQueryContext* context, RTCRayN* rays, unsigned n, unsigned i) {
    return static_cast<Context*>(context)->direction_scale[RTCRayN_id(rays, n, i)];
}

Vec3 get_ray_direction(RTCRayQueryContext* context, RTCRayN* rays, unsigned n, unsigned i) {
    return Vec3{RTCRayN_dir_x(rays, n, i), RTCRayN_dir_y(rays, n, i), RTCRayN_dir_z(rays, n, i)} *
           (1 / get_direction_scale(context, rays, n, i));
}

// Embree guarantees no hits at the exact extents, so its ray is extended by this fraction and RayState applies the
// exact extents.
constexpr float extent_margin = 0x1p-18F;

float get_extended_tfar(float t, float direction_scale) {
    return std::max(t * (1 + extent_margin) / direction_scale, 0x1p-100F);
}

RayState& get_ray_state(RTCRayQueryContext* context, RTCRayN* rays, unsigned n, unsigned i) {
    return static_cast<Context*>(context)->ray_states[RTCRayN_id(rays, n, i)];
}

// Embree multiplies by an approximate reciprocal, but enforcing DXR's open interval needs the last bits of t. They are
// computed in double precision, so that coplanar triangles tie. If Embree's t differs by more than those bits, it is
// kept.
float refine_distance(float t, const Vec3* vertices, Vec3 origin, Vec3 direction) {
    const DVec3 corner = vertices[0].as<double>();
    const DVec3 normal = cross(vertices[1].as<double>() - corner, vertices[2].as<double>() - corner);
    const auto exact_t =
        static_cast<float>(dot(normal, corner - origin.as<double>()) / dot(normal, direction.as<double>()));
    return std::abs(exact_t - t) <= 0x1p-21F * std::abs(t) ? exact_t : t;
}

void filter_triangles(const RTCFilterFunctionNArguments* arguments) {
    const unsigned n = arguments->N;
    RTCHitN* hits = arguments->hit;
    for (unsigned i = 0; i < n; ++i) {
        if (arguments->valid[i] == 0) continue;
        const PrimitiveId id{RTCHitN_instID(hits, n, i, 0), RTCHitN_geomID(hits, n, i), RTCHitN_primID(hits, n, i)};
        require_valid_id(arguments->context, id);
        const Vec3 normal{RTCHitN_Ng_x(hits, n, i), RTCHitN_Ng_y(hits, n, i), RTCHitN_Ng_z(hits, n, i)};
        const Vec3* vertices =
            static_cast<const GeometryData*>(arguments->geometryUserPtr)->vertices + std::size_t{3} * id.primitive;
        const Vec3 direction = get_ray_direction(arguments->context, arguments->ray, n, i);
        const float facing = dot(normal, direction);
        const float t = refine_distance(
            RTCRayN_tfar(arguments->ray, n, i) * get_direction_scale(arguments->context, arguments->ray, n, i),
            vertices, get_ray_origin(arguments->ray, n, i), direction);
        // Rounding lets Embree hit a triangle whose vertices are collinear.
        const bool is_degenerate = cross(vertices[1] - vertices[0], vertices[2] - vertices[0]) == Vec3{} &&
                                   !static_cast<Context*>(arguments->context)->is_raw;
        if (is_degenerate ||
            !get_ray_state(arguments->context, arguments->ray, n, i)
                 .process_triangle(id, vertices, t, {RTCHitN_u(hits, n, i), RTCHitN_v(hits, n, i)}, facing)) {
            arguments->valid[i] = 0;
        }
    }
}

/// Calls `commit(i, id, t)` for each ray of the packet for which the box commits a report.
template <class Arguments, class Commit>
void process_box(const Arguments& arguments, RTCRayN* rays, const Commit& commit) {
    const PrimitiveId id{arguments.context->instID[0], arguments.geomID, arguments.primID};
    require_valid_id(arguments.context, id);
    const Box& box = static_cast<const GeometryData*>(arguments.geometryUserPtr)->source->boxes[id.primitive];
    for (unsigned i = 0; i < arguments.N; ++i) {
        if (arguments.valid[i] == 0) continue;
        RayState& ray_state = get_ray_state(arguments.context, rays, arguments.N, i);
        if (ray_state.process_box(id, box, get_ray_origin(rays, arguments.N, i),
                                  get_ray_direction(arguments.context, rays, arguments.N, i))) {
            commit(i, id,
                   get_extended_tfar(ray_state.get_current_t(),
                                     get_direction_scale(arguments.context, rays, arguments.N, i)));
        }
    }
}

void intersect_box(const RTCIntersectFunctionNArguments* arguments) {
    const unsigned n = arguments->N;
    RTCRayN* rays = RTCRayHitN_RayN(arguments->rayhit, n);
    RTCHitN* hits = RTCRayHitN_HitN(arguments->rayhit, n);
    process_box(*arguments, rays, [&](unsigned i, PrimitiveId id, float t) {
        RTCRayN_tfar(rays, n, i) = std::min(RTCRayN_tfar(rays, n, i), t);
        RTCHitN_instID(hits, n, i, 0) = id.instance;
        RTCHitN_geomID(hits, n, i) = id.geometry;
        RTCHitN_primID(hits, n, i) = id.primitive;
    });
}

void occlude_by_box(const RTCOccludedFunctionNArguments* arguments) {
    process_box(*arguments, arguments->ray, [&](unsigned i, PrimitiveId /*id*/, float /*t*/) {
        RTCRayN_tfar(arguments->ray, arguments->N, i) = -infinity;
    });
}

class EmbreeTarget final : public Target {
public:
    EmbreeTarget(const std::string& config, bool is_raw) : device_(RAYFUZZ_CALL(rtcNewDevice, config.c_str())) {
        if (!device_)
            throw TargetError(fmt::format("Embree cannot start: {}", rtcGetErrorString(rtcGetDeviceError(nullptr))));
        const auto get_property = [&](RTCDeviceProperty property_id) {
            return RAYFUZZ_CALL(rtcGetDeviceProperty, device_.get(), property_id);
        };
        if (get_property(RTC_DEVICE_PROPERTY_RAY_MASK_SUPPORTED) == 0 ||
            get_property(RTC_DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED) == 0 ||
            get_property(RTC_DEVICE_PROPERTY_USER_GEOMETRY_SUPPORTED) == 0 ||
            get_property(RTC_DEVICE_PROPERTY_BACKFACE_CULLING_ENABLED) != 0) {
            throw TargetError(
                "this Embree must be built with ray masks, filter functions and user geometry, and without back-face "
                "culling");
        }
        info_ = {.device = "CPU",
                 .driver = fmt::format("Embree {}.{}.{}", get_property(RTC_DEVICE_PROPERTY_VERSION_MAJOR),
                                       get_property(RTC_DEVICE_PROPERTY_VERSION_MINOR),
                                       get_property(RTC_DEVICE_PROPERTY_VERSION_PATCH)),
                 .implementation = "embree",
                 // Robust mode closes cracks, but nothing keeps a shared edge from being hit twice.
                 .capabilities = Capabilities::of({.watertight = false}),
                 .adapter_ambiguities = Ambiguities::all() - Ambiguities{Ambiguity::nan_position,
                                                                         Ambiguity::shared_edge, Ambiguity::silhouette},
                 .timeout = std::chrono::seconds(10)};
        using enum Feature;
        info_.capabilities.supported |=
            get_extended_input_features(Profile::dxr) | get_micromap_features() | Features{position_fetch};
        // The filter callback reads the states from the case, so there are no index buffers or arrays.
        info_.capabilities.ignored_features |= Features::between(micromap_no_indices, micromap_serialize);
        info_.capabilities.ignored_features |= {record_padding, indirect_dispatch, library,        shared_intersection,
                                                deep_program,   nested_trace,      callable,       scribbled_attributes,
                                                update_copy,    compact,           clone,          serialize,
                                                dirty_memory,   indices,           buffer_padding, junk_padding};
        rtcInitRayQueryContext(&context_);
        context_.is_raw = is_raw;
        RAYFUZZ_CALL(rtcSetDeviceErrorFunction, device_.get(), record_embree_error, &context_);
    }

    const TargetInfo& info() const override { return info_; }

    void run(std::span<const Case> cases, std::span<Trace> traces) override {
        for (std::size_t i = 0; i < cases.size(); ++i) run_case(cases[i], traces[i]);
    }

private:
    void run_case(const Case& source, Trace& trace) {
        start_phase();
        const Scene scene(device_.get(), source);
        end_phase(&PhaseTimes::build);
        rethrow_first_error();
        context_.scene = &source;
        const CaseContext case_context(source);
        trace.reset(info_.capabilities.recording);
        // A dispatch grid maps to ray packets in Embree. The traversal order of a packet depends on all of its rays,
        // and DXR requires the same order for identical rays, so a case that has any is traced one ray at a time.
        const auto is_repeat = [](const std::optional<std::uint32_t>& previous) { return previous.has_value(); };
        const bool uses_packets =
            source.dispatch.dimensions > 1 && std::ranges::none_of(find_identical_rays(source.rays), is_repeat);
        for (std::span<const Ray> rays = source.rays; !rays.empty();) {
            const std::uint32_t dimensions = uses_packets ? source.dispatch.dimensions : 1;
            rays = dimensions == 1               ? trace_packet<1, RTCRayHit>(scene, case_context, rays, trace)
                   : dimensions == 2             ? trace_packet<4, RTCRayHit4>(scene, case_context, rays, trace)
                   : source.rays.size() % 2 == 0 ? trace_packet<8, RTCRayHit8>(scene, case_context, rays, trace)
                                                 : trace_packet<16, RTCRayHit16>(scene, case_context, rays, trace);
        }
        end_phase(&PhaseTimes::trace);
        rethrow_first_error();
    }

    void rethrow_first_error() {
        if (context_.first_error) std::rethrow_exception(std::exchange(context_.first_error, nullptr));
    }

    /// Traces up to N rays and returns the rest. Shadow rays use rtcOccluded, and the others rtcIntersect.
    template <unsigned N, class Packet>
    std::span<const Ray> trace_packet(const Scene& scene, const CaseContext& case_context, std::span<const Ray> rays,
                                      Trace& trace) {
        constexpr auto functions = get_packet_functions<N>();
        const auto count = static_cast<unsigned>(std::min<std::size_t>(N, rays.size()));
        Packet packet{};
        RTCRayN* packet_rays = RTCRayHitN_RayN(reinterpret_cast<RTCRayHitN*>(&packet), N);
        RTCHitN* hits = RTCRayHitN_HitN(reinterpret_cast<RTCRayHitN*>(&packet), N);
        alignas(64) std::array<int, N> closest{};
        alignas(64) std::array<int, N> shadow{};
        for (unsigned i = 0; i < count; ++i) {
            context_.ray_states[i].begin_ray(case_context, rays[i]);
            load_ray(packet_rays, N, i, rays[i]);
            RTCHitN_geomID(hits, N, i) = RTCHitN_instID(hits, N, i, 0) = RTC_INVALID_GEOMETRY_ID;
            if (!rays[i].null_tlas) (context_.ray_states[i].is_shadow_ray() ? shadow : closest)[i] = -1;
        }

        const auto flags = static_cast<RTCRayQueryFlags>(RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER |
                                                         (rays[0].flags.has(RayFlag::coherent_rays_hint)
                                                              ? RTC_RAY_QUERY_FLAG_COHERENT
                                                              : RTC_RAY_QUERY_FLAG_INCOHERENT));
        if (closest != std::array<int, N>{}) {
            RTCIntersectArguments arguments{flags, RTC_FEATURE_FLAG_ALL, &context_, run_callback<filter_triangles>,
                                            run_callback<intersect_box>};
            const ApiCallScope scope(functions.intersect_name);
            functions.intersect(closest.data(), scene.get_top_level_scene(), &packet, &arguments);
        }
        if (shadow != std::array<int, N>{}) {
            RTCOccludedArguments arguments{flags, RTC_FEATURE_FLAG_ALL, &context_, run_callback<filter_triangles>,
                                           run_callback<occlude_by_box>};
            const ApiCallScope scope(functions.occlude_name);
            functions.occlude(shadow.data(), scene.get_top_level_scene(), &packet.ray, &arguments);
        }

        for (unsigned i = 0; i < count; ++i) {
            std::optional<PrimitiveId> embree_hit;
            if (shadow[i] != 0 && RTCRayN_tfar(packet_rays, N, i) == -infinity)
                embree_hit = context_.ray_states[i].get_committed_id();
            if (RTCHitN_geomID(hits, N, i) != RTC_INVALID_GEOMETRY_ID)
                embree_hit = {RTCHitN_instID(hits, N, i, 0), RTCHitN_geomID(hits, N, i), RTCHitN_primID(hits, N, i)};
            trace.add_ray(context_.ray_states[i].end_ray(embree_hit));
        }
        return rays.subspan(count);
    }

    void load_ray(RTCRayN* packet_rays, unsigned n, unsigned i, const Ray& ray) {
        const float direction_scale = context_.direction_scale[i] =
            !context_.is_raw && get_max_norm(ray.direction) < 0x1p-10F ? 0x1p20F : 1;
        RTCRayN_org_x(packet_rays, n, i) = ray.origin.x;
        RTCRayN_org_y(packet_rays, n, i) = ray.origin.y;
        RTCRayN_org_z(packet_rays, n, i) = ray.origin.z;
        RTCRayN_dir_x(packet_rays, n, i) = ray.direction.x * direction_scale;
        RTCRayN_dir_y(packet_rays, n, i) = ray.direction.y * direction_scale;
        RTCRayN_dir_z(packet_rays, n, i) = ray.direction.z * direction_scale;
        RTCRayN_tnear(packet_rays, n, i) = ray.tmin * (1 - extent_margin) / direction_scale;
        RTCRayN_tfar(packet_rays, n, i) = get_extended_tfar(ray.tmax, direction_scale);
        RTCRayN_mask(packet_rays, n, i) = ray.mask & 0xFF;
        RTCRayN_id(packet_rays, n, i) = i;
    }

    Context context_{};
    Device device_;
    TargetInfo info_;
};

}  // namespace

std::unique_ptr<Target> open_embree_target(std::string_view options) {
    const TargetOptions parsed_options(options, {"isa", "raw"});
    // Each worker is one job, so Embree gets no threads of its own.
    return std::make_unique<EmbreeTarget>(
        "threads=1" + (parsed_options.get_text("isa") ? ",isa=" + parsed_options.get_text("isa").value_or("") : ""),
        parsed_options.get_flag("raw"));
}

}  // namespace rayfuzz
