#include "reports/render.h"

#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

using ShellQuoting = CommandTest;

TEST_F(ShellQuoting, ProducesOneArgument) {
    const std::string argument = "it's $(a) `b` \"c\"\n\\ d";
    EXPECT_EQ(expect(0, "printf '[%s]' " + quote_shell_argument(argument)).out, "[" + argument + "]");
    EXPECT_EQ(quote_shell_argument("vulkan:driver=a/b.json"), "vulkan:driver=a/b.json");
    EXPECT_EQ(quote_shell_argument(""), "''");
}

TEST(Render, EscapesMarkdownInData) {
    const Json data{{"targets", {{{"name", "a|b"}, {"driver", "<b>*x* snake_case _y_\nz"}, {"label", ""}}}},
                    {"freedoms", Json::array()},
                    {"topics", Json::array()},
                    {"sections", {{{"title", "Open"}}}},
                    {"questions", Json::array()}};
    EXPECT_TRUE(contains(render_template("matrix.md", data), R"(| a\|b, &lt;b>\*x\* snake_case \_y\_ z |)"));
}

TEST(Render, ReplacesControlCharactersAndInvalidUtf8) {
    EXPECT_EQ(to_printable("a\nb\x1B[0m\xFF\uFFFF"), "a b [0m\uFFFD\uFFFD");
}

TEST(Render, FormatsCountsAndPercentages) {
    EXPECT_EQ(format_count(1234567), "1,234,567");
    EXPECT_EQ(format_percent(1, 8), "12.50%");
    EXPECT_EQ(format_percent(0, 0), "0.00%");
}

}  // namespace
}  // namespace rayfuzz::test
