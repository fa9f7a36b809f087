// An in-process target of one's own, tested by a RapidCheck property inside GoogleTest.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "generators/rapidcheck.h"
#include "oracle/check.h"
#include "scene/script.h"
#include "targets/target.h"

namespace {

using namespace rayfuzz;

/// Stands for a driver's simulator. It tests every primitive, and logs only how each ray ends.
class MyTarget final : public Target {
public:
    MyTarget() {
        info_.capabilities = Capabilities::of({.logged = Stage::closest_hit | Stage::miss, .watertight = false});
        info_.capabilities.refused =
            Features::all() - ordinary_features() - Features{Feature::masks, Feature::tmin, Feature::tmax};
    }

    const TargetInfo& info() const override { return info_; }

    void run(std::span<const Case> cases, std::span<Trace> traces) override {
        for (std::size_t i = 0; i < cases.size(); ++i) {
            traces[i].reset(info_.capabilities.recording);
            for (const Ray& ray : cases[i].rays) traces[i].add_ray(std::array{trace(cases[i], ray)});
        }
    }

private:
    static std::optional<float> distance(const Triangle& triangle, const Ray& ray) {
        const auto corner = [&](std::size_t i) { return triangle.vertices[i].as<double>() - ray.origin.as<double>(); };
        const auto edge = [&](std::size_t i) {
            return dot(ray.direction.as<double>(), cross(corner(i), corner((i + 1) % 3)));
        };
        const auto [least, most] = std::minmax({edge(0), edge(1), edge(2)});
        if (least < 0 && most > 0) return std::nullopt;
        return static_cast<float>(dot(corner(0), cross(corner(1), corner(2))) / (edge(0) + edge(1) + edge(2)));
    }

    static void search(const Geometry& geometry, PrimitiveId id, const Ray& ray, Event& nearest) {
        const auto offer = [&](float t, AnyHit verdict) {
            if (verdict != AnyHit::ignore || geometry.flags.has(GeometryFlag::opaque))
                nearest = {.stage = Stage::closest_hit, .has = Field::t, .id = id, .t = t};
        };
        for (; id.primitive < geometry.triangles.size(); ++id.primitive) {
            const Triangle& triangle = geometry.triangles[id.primitive];
            if (const auto t = distance(triangle, ray); t && *t > ray.tmin && *t < nearest.t)
                offer(*t, triangle.any_hit);
        }
        for (; id.primitive < geometry.boxes.size(); ++id.primitive) {
            const Box& box = geometry.boxes[id.primitive];
            for (const Report& report : box.reports) {
                const auto t = reported_t(report, passage_through(box, ray.origin, ray.direction));
                if (t && *t >= ray.tmin && *t <= nearest.t) offer(*t, box.any_hit_of(report));
            }
        }
    }

    static Event trace(const Case& scene, const Ray& ray) {
        Event nearest{.stage = Stage::miss, .t = ray.tmax};
        for (std::uint32_t i = 0; i < scene.instances.size(); ++i) {
            const std::optional<std::uint32_t> blas = scene.instances[i].blas;
            if (!blas || (scene.instances[i].mask & ray.mask) == 0) continue;
            for (std::uint32_t g = 0; g < scene.blas[*blas].geometries.size(); ++g)
                search(scene.blas[*blas].geometries[g], {i, g}, ray, nearest);
        }
        return nearest;
    }

    TargetInfo info_;
};

RC_GTEST_PROP(MyTarget, FollowsTheSpec, ()) {
    MyTarget target;
    const Case scene = *arbitrary_case(target.info().capabilities);
    RC_PRE(!target.info().capabilities.obstacle(scene));
    for (const Violation& violation : check(scene, target.run_one(scene))) RC_FAIL(violation.message);
}

}  // namespace
