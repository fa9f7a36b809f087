// The preprocessing of the text form.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "shaders/ir/lexer.h"
#include "shaders/ir/parser.h"
#include "shaders/ir/printer.h"

namespace rayfuzz::shaders {
namespace {

const std::string& get_placeholder_text(const Placeholders& placeholders, std::string_view name) {
    const auto found = placeholders.find(name);
    if (found == placeholders.end()) throw IrError(fmt::format("the placeholder `{}` has no value", name));
    return found->second.text;
}

void append_expanded_line(std::string& output, std::string_view line, const Placeholders& placeholders) {
    for (std::size_t dollar = line.find('$'); dollar != line.npos; dollar = line.find('$')) {
        output += line.substr(0, dollar);
        line.remove_prefix(dollar + 1);
        const std::size_t brace_length = line.starts_with('{') ? 1 : 0;
        line.remove_prefix(brace_length);
        const std::string_view name(line.begin(), std::ranges::find_if_not(line, is_identifier_character));
        output += get_placeholder_text(placeholders, name);
        line.remove_prefix(std::min(line.size(), name.size() + brace_length));
    }
    output += line;
}

}  // namespace

Snippet::Snippet(const Type& type) : text(format_type(type)) {}
Snippet::Snippet(const Expression& expression) : text(Printer().format_primary(expression)) {}
Snippet::Snippet(const Statement& statement) : Snippet(Block{statement}) {}
Snippet::Snippet(const Block& block) : text(Printer().format_block(block)) {}

std::string expand_placeholders(std::string_view text, const Placeholders& placeholders) {
    std::string output;
    std::vector<bool> conditions;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
        text.remove_prefix(line.size());
        const std::string_view directive = trim_text(line);
        if (directive.starts_with("#if ")) {
            const bool is_negated = directive[4] == '!';
            const std::string& value = get_placeholder_text(placeholders, directive.substr(is_negated ? 5 : 4));
            conditions.push_back((value == "true") != is_negated);
        } else if (directive == "#else" && !conditions.empty()) {
            conditions.back() = !conditions.back();
        } else if (directive == "#endif" && !conditions.empty()) {
            conditions.pop_back();
        } else if (std::find(conditions.begin(), conditions.end(), false) == conditions.end()) {
            append_expanded_line(output, line, placeholders);
        }
    }
    if (!conditions.empty()) throw IrError("`#if` has no `#endif`");
    return output;
}

}  // namespace rayfuzz::shaders
