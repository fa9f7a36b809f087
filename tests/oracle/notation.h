// A compact notation for the cases and traces of the oracle's tests. The ray starts at the origin and points along +z.
#pragma once

#include <initializer_list>
#include <string>

#include <gtest/gtest.h>

#include "base/names.h"
#include "oracle/check.h"

namespace rayfuzz::test {

inline constexpr Recording dxr_pipeline{};
inline constexpr Recording dxr_query{.api = Api::query};
inline constexpr Recording vulkan_pipeline{.profile = Profile::vulkan};
inline constexpr Recording vulkan_query{.profile = Profile::vulkan, .api = Api::query};

// JSON members for the `members` parameters below.
inline const std::string opaque = R"("flags": "OPAQUE")";
inline const std::string no_duplicate = R"("flags": "NO_DUPLICATE_ANYHIT_INVOCATION")";
inline const std::string ignored = R"("any_hit": "ignore")";
inline const std::string ends_search = R"("any_hit": "end_search")";
inline const std::string first_hit = R"("flags": "ACCEPT_FIRST_HIT_AND_END_SEARCH")";

/// Returns a JSON geometry with a front-facing triangle at each of `distances`, and the additional JSON `members`.
std::string format_triangles(std::initializer_list<float> distances, std::string_view members = "");

/// Returns a JSON geometry with one AABB from z = `enter` to z = 8. Report i is at `distances[i]` and has hit kind i.
std::string format_box(std::initializer_list<float> distances, std::string_view members = "", float enter = 0.5F);

/// Returns a case with one ray. Each of `geometries` gets its own BLAS and instance.
Case make_case(std::initializer_list<std::string> geometries, std::string_view ray_members = "",
               std::string_view instance_members = "");

/// Parses events such as "any_hit 1/2 t=3; miss". A primitive is written INSTANCE/PRIMITIVE, or INSTANCE for primitive
/// 0. A query uses the stage names of a pipeline.
std::vector<Event> parse_events(std::string_view text);

/// Returns "legal", or the id of the first violated rule, followed by " (precision)" for a precision finding. A "|"
/// separates the `events` of consecutive rays.
std::string get_verdict(const Case& scene, std::string_view events, const Recording& recording = {},
                        std::string_view pin = "");

/// Names an instance of a test that is parameterized by profile and API.
inline std::string format_test_name(const testing::TestParamInfo<Recording>& info) {
    return std::string(get_name(info.param.profile)) + "_" + std::string(get_name(info.param.api));
}

/// Returns `recording` without `stages`.
inline Recording omit_stages(Recording recording, Stages stages) {
    recording.logged.remove(stages);
    return recording;
}

}  // namespace rayfuzz::test
