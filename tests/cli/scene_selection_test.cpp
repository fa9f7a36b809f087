#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

class SceneSelection : public CommandTest {
protected:
    CommandResult fuzz(int status, const std::string& arguments) const {
        return expect(status, "rayfuzz fuzz --seed 1 --scenes 48 --jobs 1 --out out " + arguments);
    }
};

TEST_F(SceneSelection, EveryRayIsInASceneWithTheRequiredFeaturesAndWithoutTheExcluded) {
    EXPECT_TRUE(contains(fuzz(0, "--target reference --require update,compact --exclude boxes,programs").out,
                         "rays checked with"));
    const Json target = read_output_json("out/summary.json")["targets"][0];
    EXPECT_EQ(target["scenes"], 48);
    EXPECT_EQ(target["rays_by_feature"]["update"], target["rays_checked"]);
    EXPECT_EQ(target["rays_by_feature"]["compact"], target["rays_checked"]);
    EXPECT_FALSE(contains(target["features_exercised"].dump(), "\"boxes\""));
    EXPECT_FALSE(contains(target["features_missed"].dump(), "\"boxes\""));
}

TEST_F(SceneSelection, AnExcludedTriggerIsNotReplayedFromTheCorpusEither) {
    fuzz(1, "--target reference:fault=closest_hit_not_skipped");
    fuzz(0, "--target reference:fault=closest_hit_not_skipped --exclude skip_closest_hit --corpus out");
}

TEST_F(SceneSelection, NamesTheCauseOfAnImpossibleSelection) {
    EXPECT_TRUE(contains(fuzz(2, "--target reference --require updat").err, "updat"));
    EXPECT_TRUE(contains(fuzz(2, "--target reference --require update --exclude update").err, "update"));
    EXPECT_TRUE(contains(fuzz(2, "--target reference:api=query --require callable").err, "callable"));
    EXPECT_TRUE(contains(fuzz(2, R"(--target reference --scene "$SOURCE/examples/case.json" --exclude triangles)").err,
                         "its geometry has the excluded feature triangles"));
}

TEST_F(SceneSelection, ResumingNeedsTheSameSelection) {
    fuzz(0, "--target reference --require copies");
    fuzz(0, "--target reference --require copies --resume");
    EXPECT_TRUE(contains(fuzz(2, "--target reference --resume").err, "--require"));
}

TEST_F(SceneSelection, AFindingOnAGivenSceneHasItsGeometry) {
    fuzz(1, R"(--target reference:fault=closest_hit_not_skipped --scene "$SOURCE/examples/case.json")");
    const std::string id = read_output_json("out/summary.json")["findings"][0]["id"];
    EXPECT_EQ(load_batch(directory / "out/findings" / id / "original.json")[0].get_primitive_count(),
              load_batch(get_source_path("examples/case.json"))[0].get_primitive_count());
}

TEST_F(SceneSelection, CountsEachProgramOnceOverAllJobs) {
    if (!can_run("vulkan-query")) GTEST_SKIP() << "no Vulkan device has ray queries";
    run_script(
        "rayfuzz fuzz --target vulkan-query --seed 1 --scenes 128 --jobs 2 --no-corpus --out out "
        "--require live_values --exclude degenerate_input,mixed_scales,specialize");
    EXPECT_EQ(read_output_json("out/summary.json")["targets"][0]["programs_compiled"], 2);
}

}  // namespace
}  // namespace rayfuzz::test
