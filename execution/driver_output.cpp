#include "execution/driver_output.h"

#include <algorithm>
#include <initializer_list>
#include <regex>
#include <sstream>

#include "base/names.h"

namespace rayfuzz {
namespace {

constexpr std::size_t max_line_length = 300;

/// Returns the offset of the first of the lower-case `keywords` in `text`, or npos.
std::size_t find_keyword(std::string_view text, std::initializer_list<std::string_view> keywords) {
    const std::string lower_case_text = to_lower(text);
    std::size_t offset = std::string::npos;
    for (const std::string_view keyword : keywords) offset = std::min(offset, lower_case_text.find(keyword));
    return offset;
}

/// Returns the rest of the line from the first failed assertion or validation in `text`.
std::string_view find_assertion_text(std::string_view text) {
    text.remove_prefix(std::min(find_keyword(text, {"assertion", "validation fail"}), text.size()));
    return text.substr(0, std::min(text.find_first_of("\r\n"), max_line_length));
}

std::string select_error_lines(std::string_view output) {
    constexpr int max_error_count = 3;
    constexpr int lines_per_error = 3;
    std::istringstream stream{std::string(output)};
    std::string selected;
    int error_count = 0;
    int remaining_line_count = 0;
    for (std::string line; std::getline(stream, line);) {
        if (remaining_line_count == 0) {
            if (find_keyword(line, {"assertion", "validation fail", "unreachable", "error:"}) == std::string::npos)
                continue;
            if (++error_count > max_error_count) break;
            remaining_line_count = lines_per_error;
        }
        --remaining_line_count;
        selected += line.substr(0, max_line_length) + '\n';
    }
    return selected;
}

}  // namespace

std::string get_output_excerpt(std::string_view output) {
    constexpr std::size_t max_length = 600;
    std::string excerpt = output.size() > max_length ? select_error_lines(output) : "";
    if (excerpt.empty()) excerpt = output.substr(output.size() - std::min(output.size(), max_length));
    // The signature of a crash must not depend on what else the driver printed.
    if (const std::string_view assertion = find_assertion_text(output); assertion != find_assertion_text(excerpt))
        excerpt.insert(0, std::string(assertion) + '\n');
    static const std::regex color("\x1B\\[[0-9;]*m");
    excerpt = std::regex_replace(excerpt, color, "");
    return excerpt.substr(0, excerpt.find_last_not_of(" \r\n") + 1);
}

std::string find_assertion(std::string_view text) {
    static const std::regex path_or_number(R"( [^ ]*[/\\][^ ]+| (0x[0-9a-f]+|[0-9]+)\b)");
    return std::regex_replace(std::string(find_assertion_text(text)), path_or_number, "");
}

}  // namespace rayfuzz
