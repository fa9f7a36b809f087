#include "base/json.h"

#include <bit>

#include "base/json_limits.h"
#include "tests/support/helpers.h"
#include "tests/support/property.h"

namespace rayfuzz::test {
namespace {

TEST(Json, EveryFloatRoundTrips) {
    expect_property(5000, [] {
        const auto bits = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>());
        RC_PRE(!std::isnan(std::bit_cast<float>(bits)));
        RC_ASSERT(std::bit_cast<std::uint32_t>(
                      JsonNode(parse_json(format_json(float_to_json(std::bit_cast<float>(bits))))).as_float()) == bits);
    });
    EXPECT_TRUE(std::signbit(JsonNode(parse_json(format_json(float_to_json(-0.0F)))).as_float()));
}

TEST(Json, SyntaxErrorsNameTheCause) {
    const std::vector<std::pair<std::string, std::string>> invalid_inputs = {
        {R"({"a": {"b": 1, "B": 2}})", "a: duplicate key \"B\""},
        {"[Infinity]", "in quotes"},
        {R"({"a": 1,})", "No comma"},
        {"[1,]", "No comma"},
        {"[\n1,,", "line 2"},
        {std::string(limits::json_depth + 1, '['), "nested"},
    };
    for (const auto& input : invalid_inputs)
        EXPECT_TRUE(contains(get_input_error([&] { parse_json(input.first); }), input.second));
}

TEST(Json, TypeErrorsStartWithThePathOfTheValue) {
    const Json json = parse_json(R"({"a": [{"b": 300}]})");
    EXPECT_EQ(get_input_error([&] { JsonNode(json).at("a")[0].at("b").as<std::uint8_t>(); }),
              "a[0].b: expected a whole number from 0 to 255, found 300");
}

TEST(Json, UnsignedValuesMayBeHexadecimalStrings) {
    EXPECT_EQ(JsonNode(parse_json(R"(" 0xFFu ")")).as<std::uint32_t>(), 255);
}

}  // namespace
}  // namespace rayfuzz::test
