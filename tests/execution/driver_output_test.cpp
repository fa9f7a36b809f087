#include "execution/driver_output.h"

#include <gtest/gtest.h>

namespace rayfuzz::test {
namespace {

std::string make_shader_dump() {
    std::string dump;
    for (int i = 0; i < 1000; ++i) dump += "%1 = iadd %2, %3\n";
    return dump;
}

TEST(DriverOutput, AShortOutputLosesOnlyItsColors) {
    EXPECT_EQ(get_output_excerpt("first\n\x1B[0;34mssa_1\x1B[0m \r\n"), "first\nssa_1");
}

TEST(DriverOutput, TheErrorsOfALongOutputAreKept) {
    EXPECT_EQ(get_output_excerpt("NIR validation failed after fold\n1 errors:\nshader: x\n" + make_shader_dump() +
                                 "error: a == b\n\nnext\n" + make_shader_dump()),
              "NIR validation failed after fold\n1 errors:\nshader: x\nerror: a == b\n\nnext");
}

TEST(DriverOutput, ALongOutputWithoutErrorsIsCutToItsEnd) {
    const std::string excerpt = get_output_excerpt(make_shader_dump() + "last");
    EXPECT_EQ(excerpt.size(), 600);
    EXPECT_TRUE(excerpt.ends_with("%3\nlast"));
}

TEST(DriverOutput, OtherOutputDoesNotDisplaceAnAssertion) {
    std::string errors;
    for (int i = 0; i < 100; ++i) errors += "error: unrelated\n";
    for (const std::string& prefix : {errors, std::string(1000, 'x')})
        EXPECT_EQ(find_assertion(get_output_excerpt(prefix + "Assertion `a' failed.\n")), "Assertion `a' failed.");
}

TEST(DriverOutput, AnAssertionHasNoPathsOrNumbers) {
    EXPECT_EQ(find_assertion("rayfuzz: ../src/clone.c:98: lookup: Assertion `a / b > 16' failed.\nnext"),
              "Assertion `a / b >' failed.");
    EXPECT_EQ(find_assertion("NIR validation failed after lower_64bit in ../src/pipeline.c:1804"),
              "validation failed after lower_64bit in");
    EXPECT_EQ(find_assertion(R"(Assertion failed: count, file C:\src\a.c, line 12)"),
              "Assertion failed: count, file line");
    EXPECT_EQ(find_assertion("the target was killed by signal 11"), "");
}

}  // namespace
}  // namespace rayfuzz::test
