#include "base/json_edit.h"

#include <gtest/gtest.h>

#include "base/json.h"

namespace rayfuzz::test {
namespace {

const Json no_elements = Json::array();
const Json one_element = Json::array({{{"n", 9}}});

TEST(JsonEdit, KeepsCommentsAndOtherKeys) {
    const std::string text = R"({ // "known": [
  "driver": "x [\"known\"]",
  "Known": [
    // first
    {"n": 1, /* ] */ "known": [2]}, // after the first
    {"n": 2},
    {"n": 3} // last
  ]
})";
    EXPECT_EQ(edit_json_array(text, "known", {1}, one_element), R"({ // "known": [
  "driver": "x [\"known\"]",
  "Known": [
    // first
    {"n": 1, /* ] */ "known": [2]}, // after the first
    {"n": 3}, // last
    {"n": 9}
  ]
})");
    EXPECT_EQ(edit_json_array(text, "known", {}, no_elements), text);
}

TEST(JsonEdit, GivesTheRightElementsForEveryLayoutAndRemoval) {
    for (const std::string text :
         {R"({"known":[{"n":0},{"n":1},{"n":2}]})",
          "\xEF\xBB\xBF{\"known\": [ // a\r\n{\"n\":0} // b\r\n, {\"n\":1}, // c\r\n{\"n\":2}]}\r\n"}) {
        for (unsigned removed_bits = 0; removed_bits < 8; ++removed_bits) {
            for (const Json& appended : {no_elements, one_element}) {
                std::set<std::size_t> removed;
                Json expected = Json::array();
                for (unsigned i = 0; i < 3; ++i) {
                    if ((removed_bits >> i & 1) != 0)
                        removed.insert(i);
                    else
                        expected.push_back({{"n", i}});
                }
                expected.insert(expected.end(), appended.begin(), appended.end());
                const std::string edited = edit_json_array(text, "known", removed, appended);
                EXPECT_EQ(parse_json(edited)["known"], expected) << edited;
                EXPECT_EQ(std::ranges::count(edited, '/'), std::ranges::count(text, '/')) << edited;
            }
        }
    }
}

}  // namespace
}  // namespace rayfuzz::test
