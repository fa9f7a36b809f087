// Splits the text form of the IR into tokens.
#pragma once

#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

class Lexer {
public:
    explicit Lexer(std::string text);
    Lexer(const Lexer&) = delete;
    Lexer& operator=(const Lexer&) = delete;

    /// Returns the token `offset` positions ahead, or an empty string past the end.
    std::string_view peek(std::size_t offset = 0) const {
        return position_ + offset < tokens_.size() ? tokens_[position_ + offset] : std::string_view();
    }
    bool is_at_end() const { return position_ == tokens_.size(); }

    std::string_view take();
    /// Takes the next token if it is `token`.
    bool accept(std::string_view token);
    void expect(std::string_view token);
    std::string take_identifier();
    std::uint32_t take_count();
    Expression take_number();

    /// Throws an IrError that quotes the line of the next token.
    [[noreturn]] void throw_error(std::string_view message) const;

private:
    std::string text_;
    std::vector<std::string_view> tokens_;
    std::size_t position_ = 0;
};

bool is_identifier_character(char character);
bool is_identifier(std::string_view token);

}  // namespace rayfuzz::shaders
