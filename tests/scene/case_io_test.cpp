#include "scene/io/case_io.h"

#include "generators/rapidcheck.h"
#include "scene/io/trace_io.h"
#include "targets/reference/reference.h"
#include "tests/support/helpers.h"
#include "tests/support/property.h"

namespace rayfuzz::test {
namespace {

std::string make_case_text(std::string_view keys) {
    return R"({"blas": [], "instances": [], "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1], )" +
           std::string(keys) + "}]}";
}

TEST(CaseIo, CasesAndTracesRoundTrip) {
    expect_property(200, [] {
        const Case scene = *arbitrary_case();
        const std::string text = format_json(case_to_json(scene));
        RC_ASSERT(format_json(case_to_json(parse_case(text))) == text);
        const std::string trace = format_json(trace_to_json(make_reference_target()->run_one(scene)));
        RC_ASSERT(format_json(trace_to_json(make_reference_target()->run_one(parse_case(text)))) == trace);
        RC_ASSERT(format_json(trace_to_json(parse_trace(trace))) == trace);
    });
}

TEST(FlagReader, AcceptsNamesNumbersAndExpressions) {
    for (const char* flags :
         {R"(["cull_opaque", "SKIP_TRIANGLES"])", R"("RAY_FLAG_CULL_OPAQUE | RAY_FLAG_SKIP_TRIANGLES")",
          R"(["D3D12_RAY_FLAG_CULL_OPAQUE", "0x100"])", R"("0x140")", "320"}) {
        EXPECT_EQ(parse_case(make_case_text(std::string("\"flags\": ") + flags)).rays[0].flags,
                  RayFlag::cull_opaque | RayFlag::skip_triangles)
            << flags;
    }
}

TEST(CaseReader, AcceptsCommentsByteOrderMarkAndMixedCaseKeys) {
    const Case scene = parse_case("\xEF\xBB\xBF// a comment\r\n" +
                                  make_case_text("\r\n/* another */ \"TMax\": 2, \"mask\": \"0xF0\"") + "\r\n");
    EXPECT_EQ(scene.rays[0].tmax, 2);
    EXPECT_EQ(scene.rays[0].mask, 0xF0);
}

TEST(Trace, ResetReleasesALargeAllocation) {
    Trace trace;
    trace.events.resize(100'000);
    trace.reset({});
    EXPECT_EQ(trace.events.capacity(), 0);
}

TEST(CaseReader, ErrorMessagesNameTheCause) {
    const std::vector<std::pair<std::string, std::string>> invalid_inputs = {
        {make_case_text(R"("tmx": 1)"), "tmx"},
        {make_case_text(R"("tmin": -1)"), "ray.valid"},
        {make_case_text(R"("tmin": 2, "tmax": 1)"), "rays[0]"},
        {make_case_text(R"("flags": ["FORCE_OPAQUE", "CULL_OPAQUE"])"), "flags.ray-valid"},
        {make_case_text(R"("flags": ["CULL_OPAQE"])"), "did you mean"},
        {make_case_text(R"("flags": 2048)"), "unknown flag bits 0x800"},
        {make_case_text(R"("flags": true)"), "expected flag names or a number"},
        {R"({"format": 2, "anything": 1})", "format"},
    };
    for (const auto& input : invalid_inputs)
        EXPECT_TRUE(contains(get_input_error([&] { parse_case(input.first); }), input.second));
}

TEST(CaseReader, AcceptsUndefinedInputInAProbe) {
    std::string text = make_case_text(R"("tmin": -1)");
    EXPECT_EQ(parse_case(text.insert(1, R"("probe": true, )")).rays[0].tmin, -1);
}

}  // namespace
}  // namespace rayfuzz::test
