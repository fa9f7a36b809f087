#include "base/json_edit.h"

#include <ranges>

#include "base/json.h"

namespace rayfuzz {
namespace {

/// Removes and returns the first string, comment or other character of `text`.
std::string_view consume_token(std::string_view& text) {
    std::size_t length = 1;
    if (text.starts_with('"')) {
        while (text[length] != '"') length += text[length] == '\\' ? 2 : 1;
        ++length;
    } else if (text.starts_with("/*")) {
        length = text.find("*/", 2) + 2;
    } else if (text.starts_with("//")) {
        length = std::min(text.find_first_of("\r\n"), text.size());
    }
    const std::string_view token = text.substr(0, length);
    text.remove_prefix(length);
    return token;
}

int get_depth_change(std::string_view token) {
    return token == "{" || token == "[" ? 1 : token == "}" || token == "]" ? -1 : 0;
}

/// Removes and returns everything up to and including the opening bracket of the array under `key`.
std::string_view consume_until_array(std::string_view& text, std::string_view key) {
    const std::string_view whole_text = text;
    std::string last_string;
    for (int depth = 0;;) {
        const std::string_view token = consume_token(text);
        if (depth == 1 && token == "[" && last_string == key)
            return whole_text.substr(0, whole_text.size() - text.size());
        if (depth == 1 && token.starts_with('"')) last_string = to_lower(parse_json(token).get<std::string>());
        depth += get_depth_change(token);
    }
}

/// Removes and returns the whitespace at the end of `text`.
std::string pop_whitespace(std::string& text) {
    const std::size_t length = text.find_last_not_of(" \t\r\n") + 1;
    std::string whitespace = text.substr(length);
    text.resize(length);
    return whitespace;
}

}  // namespace

std::string edit_json_array(std::string_view text, std::string_view key, const std::set<std::size_t>& removed_indices,
                            const Json& appended_elements) {
    if (removed_indices.empty() && appended_elements.empty()) return std::string(text);
    const std::string newline = text.find("\r\n") == std::string_view::npos ? "\n" : "\r\n";
    std::string output(consume_until_array(text, key));

    // Every comma between elements is dropped, and inserted again once a following element is known to be kept.
    std::optional<std::size_t> previous_end;
    const auto begin_element = [&] {
        if (previous_end) output.insert(*previous_end, ",");
    };
    std::size_t index = 0;
    std::string element;
    for (int depth = 0; depth > 0 || !text.starts_with(']');) {
        const std::string_view token = consume_token(text);
        depth += get_depth_change(token);
        if (depth == 0 && element.empty()) {
            if (token != ",") output += token;
            continue;
        }
        element += token;
        if (depth > 0) continue;
        if (!removed_indices.contains(index++)) {
            begin_element();
            previous_end = (output += element).size();
        } else {
            // The line break before the element goes too, unless it ends a comment and text follows the element.
            const std::string whitespace = pop_whitespace(output);
            const std::size_t next = text.find_first_not_of(", \t");
            if (text[next] != '\r' && text[next] != '\n') output += whitespace;
        }
        element.clear();
    }

    const std::string closing_whitespace = pop_whitespace(output);
    for (const Json& appended : appended_elements) {
        begin_element();
        const std::string formatted = format_json(appended);
        for (const auto line : std::views::split(formatted, '\n')) {
            if (!line.empty()) output.append(newline).append("    ").append(line.begin(), line.end());
        }
        previous_end = output.size();
    }
    const std::size_t last_line = closing_whitespace.rfind(newline);
    return output.append(last_line == std::string::npos ? newline + "  " : closing_whitespace.substr(last_line))
        .append(text);
}

}  // namespace rayfuzz
