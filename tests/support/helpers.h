#pragma once

#include <gtest/gtest.h>

#include "base/json.h"
#include "platform/files.h"
#include "scene/io/case_io.h"
#include "scene/io/trace_io.h"

namespace rayfuzz::test {

namespace fs = std::filesystem;

inline fs::path get_source_path(std::string_view path) {
    return fs::path(RAYFUZZ_SOURCE) / path;
}

inline Case parse_case(std::string_view text) {
    return read_batch(JsonNode(parse_json(text))).back();
}

inline Trace parse_trace(std::string_view text) {
    return read_trace(JsonNode(parse_json(text)));
}

/// The message of the InputError that `action` throws, or empty.
std::string get_input_error(const std::function<void()>& action);

testing::AssertionResult contains(std::string_view text, std::string_view part);

struct CommandResult {
    int status = 0;
    std::string out, err;

    Json json() const { return parse_json(out); }
};

/// For tests of the command as users run it. Each has an empty working directory, with a space in its name.
class CommandTest : public testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;

    /// Runs a bash script in which `rayfuzz` is on the PATH and $SOURCE is the checkout.
    CommandResult run_script(const std::string& script) const;
    /// Expects the status, and shows the output if it is another.
    CommandResult expect(int status, const std::string& script) const;

    Json read_output_json(std::string_view path) const { return parse_json(read_file(directory / path)); }
    std::string read_output_text(std::string_view path) const { return read_file(directory / path); }
    bool can_run(const std::string& target) const {
        return run_script("rayfuzz replay \"$SOURCE/examples/case.json\" --target " + target).status != 3;
    }

    fs::path directory;
};

}  // namespace rayfuzz::test
