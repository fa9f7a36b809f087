#include "reports/render.h"

#include <fmt/format.h>
#include <inja/inja.hpp>

namespace rayfuzz {

const std::map<std::string_view, std::string_view>& template_files();

namespace {

using EscapeFunction = std::string (*)(std::string_view);

bool is_control(char c) {
    return static_cast<unsigned char>(c) < ' ' || c == '\x7F';
}

bool is_alphanumeric(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

std::string escape_markup(std::string_view text) {
    return inja::htmlescape(std::string(text));
}

std::string escape_markdown(std::string_view text) {
    std::string escaped;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        const bool is_inside_word =
            i > 0 && i + 1 < text.size() && is_alphanumeric(text[i - 1]) && is_alphanumeric(text[i + 1]);
        if (std::string_view("\\`*[]|#~$").find(c) != std::string_view::npos || (c == '_' && !is_inside_word))
            escaped += '\\';
        escaped += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
    }
    return escaped;
}

/// The result is safe both in a line comment and in a string literal.
std::string escape_code(std::string_view text) {
    std::string escaped(text);
    std::ranges::replace_if(
        escaped, [](char c) { return c == '\\' || c == '"' || c == '?' || static_cast<unsigned char>(c) > '~'; }, '_');
    return escaped;
}

void escape_strings(Json& value, EscapeFunction escape) {
    if (value.is_string()) value = escape(to_printable(value.get_ref<const std::string&>()));
    for (auto member = value.begin(); value.is_structured() && member != value.end(); ++member) {
        if (value.is_array() || !member.key().ends_with("_raw")) escape_strings(*member, escape);
    }
}

}  // namespace

std::string render_template(std::string_view template_name, Json data) {
    const std::string_view extension = template_name.substr(template_name.rfind('.'));
    escape_strings(data, extension == ".md"                                                   ? escape_markdown
                         : extension == ".html" || extension == ".xml" || extension == ".svg" ? escape_markup
                                                                                              : escape_code);
    inja::Environment environment;
    environment.set_line_statement("%%");
    environment.set_search_included_templates_in_files(false);
    environment.set_include_callback([&](const std::filesystem::path& /*directory*/, const std::string& name) {
        return environment.parse(template_files().at(name));
    });
    return environment.render(template_files().at(template_name), nlohmann::json(data));
}

std::string to_printable(std::string_view text) {
    std::string printable = Json::parse(format_json_line(text));
    std::ranges::replace_if(printable, is_control, ' ');
    // XML does not allow these two code points.
    for (const std::string_view noncharacter : {"\uFFFE", "\uFFFF"}) {
        for (std::size_t offset = printable.find(noncharacter); offset != std::string::npos;
             offset = printable.find(noncharacter, offset))
            printable.replace(offset, noncharacter.size(), "\uFFFD");
    }
    return printable;
}

std::string quote_shell_argument(std::string_view text) {
    if (!text.empty() && std::ranges::all_of(text, [](char c) {
            return is_alphanumeric(c) || std::string_view("_-./:=,+").find(c) != std::string_view::npos;
        }))
        return std::string(text);
    std::string quoted = "'";
    for (const char c : text)
        quoted += c == '\'' ? "'\\''" : is_control(c) ? fmt::format("'$'\\x{:02x}''", c) : std::string(1, c);
    return quoted + "'";
}

std::string format_count(std::uint64_t count) {
    return fmt::format("{}", fmt::group_digits(count));
}

std::string format_percent(std::uint64_t part, std::uint64_t total) {
    return fmt::format("{:.2f}%", total == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(total));
}

}  // namespace rayfuzz
