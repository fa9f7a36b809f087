// The reference traverser and the Embree adapter each implement micromaps and position fetch.
#include "targets/registry.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

class CpuTarget : public testing::TestWithParam<const char*> {
protected:
    void SetUp() override {
        try {
            target_ = open_target(GetParam());
        } catch (const TargetError& error) {
            GTEST_SKIP() << error.what();
        }
    }

    std::unique_ptr<Target> target_;
};

INSTANTIATE_TEST_SUITE_P(Each, CpuTarget, testing::Values("reference", "embree"));

Case make_unit_grid_case() {
    return {.blas = {{{{.triangles = {{{{{0, 0, 1}, {4, 0, 1}, {0, 4, 1}}}}}}}}}, .instances = {{.blas = 0}}};
}

TEST_P(CpuTarget, FollowsTheCurveOfLevel2) {
    // The curve indices in rows of rising v, each by rising u.
    const std::vector<std::vector<std::size_t>> rows = {{0, 1, 2, 7, 8, 9, 10}, {3, 4, 5, 6, 11}, {14, 13, 12}, {15}};
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t column = 0; column < rows[row].size(); ++column) {
            Case scene = make_unit_grid_case();
            Micromap micromap{.level = 2, .states = std::vector(16, OpacityState::transparent)};
            micromap.states[rows[row][column]] = OpacityState::opaque;
            Geometry& geometry = scene.blas[0].geometries[0];
            geometry.triangles[0].micromap = geometry.linkage.emplace().add_micromap(micromap);
            const Vec3 origin{0.25F + 0.5F * static_cast<float>(column),
                              static_cast<float>(row) + (column % 2 == 0 ? 0.25F : 0.75F), 0};
            scene.rays = {{.origin = origin, .direction = {0, 0, 1}}};
            EXPECT_EQ(target_->run_one(scene).events.at(0).stage, Stage::closest_hit) << rows[row][column];
        }
    }
}

TEST_P(CpuTarget, FetchesPositionsAfterTheGeometryTransformOnly) {
    Case scene = make_unit_grid_case();
    scene.blas[0].geometries[0].transform = Transform{.translation = {0, 0, 2}};
    scene.instances[0].transform.translation = {0, 0, 8};
    scene.rays = {{.origin = {1, 1, 0}, .direction = {0, 0, 1}, .builtin = Builtin::triangle_vertex_2}};
    EXPECT_EQ(target_->run_one(scene).events.at(0).builtin, (Vec3{0, 4, 3}));
}

}  // namespace
}  // namespace rayfuzz::test
