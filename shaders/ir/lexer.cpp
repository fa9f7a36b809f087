#include "shaders/ir/lexer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <memory>

#include <fmt/format.h>

#include "base/text.h"

namespace rayfuzz::shaders {
namespace {

bool is_decimal_digit(char character) {
    return character >= '0' && character <= '9';
}

/// `text` does not start with white space or a comment.
std::size_t get_token_length(std::string_view text) {
    if (is_identifier_character(text[0])) {
        const bool is_decimal = is_decimal_digit(text[0]) && !text.starts_with("0x");
        std::size_t length = 1;
        for (; length < text.size(); ++length) {
            const char next = text[length];
            const bool is_exponent_sign = (next == '-' || next == '+') && text[length - 1] == 'e';
            if (!is_identifier_character(next) && !(is_decimal && (next == '.' || is_exponent_sign))) break;
        }
        return length;
    }
    if (text.starts_with("<<=") || text.starts_with(">>=")) return 3;
    const auto is_one_of = [&](std::string_view characters) { return characters.find(text[0]) != characters.npos; };
    if (text.size() == 1) return 1;
    return (text[1] == '=' && is_one_of("+-*/%&|^<>=!")) || (text[1] == text[0] && is_one_of("+-&|<>")) ? 2 : 1;
}

}  // namespace

bool is_identifier_character(char character) {
    return is_decimal_digit(character) || character == '_' || (character >= 'a' && character <= 'z') ||
           (character >= 'A' && character <= 'Z');
}

bool is_identifier(std::string_view token) {
    return !token.empty() && is_identifier_character(token[0]) && !is_decimal_digit(token[0]);
}

Lexer::Lexer(std::string text) : text_(std::move(text)) {
    for (std::string_view rest = text_; !rest.empty();) {
        std::size_t length = 1;
        if (rest.starts_with("//")) {
            length = std::min(rest.find('\n'), rest.size());
        } else if (rest[0] > ' ') {
            length = get_token_length(rest);
            tokens_.push_back(rest.substr(0, length));
        }
        rest.remove_prefix(length);
    }
}

std::string_view Lexer::take() {
    if (is_at_end()) throw_error("expected more text");
    return tokens_[position_++];
}

bool Lexer::accept(std::string_view token) {
    if (peek() != token) return false;
    ++position_;
    return true;
}

void Lexer::expect(std::string_view token) {
    if (!accept(token)) throw_error(fmt::format("expected `{}`", token));
}

std::string Lexer::take_identifier() {
    if (!is_identifier(peek())) throw_error("expected an identifier");
    return std::string(take());
}

std::uint32_t Lexer::take_count() {
    const std::optional<std::uint64_t> count = parse_unsigned(peek());
    if (!count) throw_error("expected an integer");
    take();
    return static_cast<std::uint32_t>(*count);
}

Expression Lexer::take_number() {
    using enum BaseType;
    std::string_view digits = peek();
    const bool is_hexadecimal = digits.starts_with("0x");
    if (is_hexadecimal) digits.remove_prefix(2);
    const char* const begin = std::to_address(digits.begin());
    const char* const end = begin + digits.size();
    const bool is_float = !is_hexadecimal && digits.find_first_of(".e") != digits.npos;
    std::uint64_t bits = 0;
    std::from_chars_result result{};
    if (is_float && digits.ends_with("lf")) {
        double value = 0;
        result = std::from_chars(begin, end, value);
        bits = std::bit_cast<std::uint64_t>(value);
    } else if (is_float) {
        float value = 0;
        result = std::from_chars(begin, end, value);
        bits = std::bit_cast<std::uint32_t>(value);
    } else {
        result = std::from_chars(begin, end, bits, is_hexadecimal ? 16 : 10);
    }
    for (const BaseType base : {int16, uint16, int32, uint32, int64, uint64, float16, float32, float64}) {
        if (result.ec != std::errc() || is_floating_point(base) != is_float ||
            get_literal_suffix(base) != std::string_view(result.ptr, end))
            continue;
        Expression literal = make_literal(base, bits);
        if (literal.bits != bits) throw_error("the literal does not fit its type");
        take();
        return literal;
    }
    throw_error("expected an expression");
}

void Lexer::throw_error(std::string_view message) const {
    const std::string_view text = text_;
    const std::size_t offset = is_at_end() ? text.size() : static_cast<std::size_t>(peek().data() - text.data());
    const std::size_t line_start = text.substr(0, offset).rfind('\n') + 1;
    throw IrError(fmt::format("{} at {} in: {}", message, is_at_end() ? "the end" : fmt::format("`{}`", peek()),
                              trim_text(text.substr(line_start, text.find('\n', offset) - line_start))));
}

}  // namespace rayfuzz::shaders
