// Conversion between JSON text and values.
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include <fmt/format.h>

#include "base/json.h"
#include "base/json_limits.h"

namespace rayfuzz {
namespace {

/// Returns a hint for an unquoted NaN or infinity, or for a trailing comma. `token` ends at the error position.
std::string_view get_syntax_hint(std::string_view token, std::string_view message) {
    if (std::ranges::any_of(std::array{"I", "i", "N", "na"}, [&](const char* start) { return token.ends_with(start); }))
        return R"(. Infinity and NaN are written "inf" and "nan", in quotes)";
    const bool has_trailing_comma = message.find("unexpected ']'; expected '['") != std::string_view::npos ||
                                    message.find("unexpected '}'; expected string") != std::string_view::npos;
    return has_trailing_comma ? ". No comma may follow the last item" : "";
}

// Replaces the library's DOM builder, which accepts duplicate keys and has no size limits.
class JsonBuilder final : public nlohmann::json_sax<Json> {
public:
    Json root;

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    // The parser calls this only for a literal with a minus sign, so a `value` of 0 was written "-0".
    bool number_integer(number_integer_t value) override { return value == 0 ? add(-0.0) : add(value); }
    bool number_unsigned(number_unsigned_t value) override { return add(value); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
    bool string(string_t& value) override { return add(std::move(value)); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open_container(Json::object()); }
    bool start_array(std::size_t /*size*/) override { return open_container(Json::array()); }
    bool end_object() override { return close_container(); }
    bool end_array() override { return close_container(); }

    bool key(string_t& name) override {
        key_ = to_lower(name);
        if (open_containers_.back()->contains(key_)) fail(fmt::format("duplicate key \"{}\"", name));
        if (open_containers_.back()->size() >= limits::json_keys)
            fail(fmt::format("more than {} keys", limits::json_keys));
        return true;
    }

    bool parse_error(std::size_t /*at*/, const std::string& token, const Json::exception& error) override {
        constexpr std::size_t max_message_length = 300;
        const std::string_view text = error.what();
        throw InputError(fmt::format("not valid UTF-8 JSON: {}{}", text.substr(text.find("] ") + 2, max_message_length),
                                     get_syntax_hint(token, text)));
    }

private:
    Json& insert_value(Json value) {
        if (++values_ > limits::json_values) throw InputError(fmt::format("more than {} values", limits::json_values));
        if (open_containers_.empty()) return root = std::move(value);
        Json& parent = *open_containers_.back();
        return parent.is_array() ? parent.emplace_back(std::move(value)) : parent[key_] = std::move(value);
    }

    bool add(Json value) {
        insert_value(std::move(value));
        return true;
    }

    bool open_container(Json container) {
        if (open_containers_.size() >= limits::json_depth)
            throw InputError(fmt::format("nested more than {} deep", limits::json_depth));
        open_containers_.push_back(&insert_value(std::move(container)));
        // Reallocating an ordered object deep-copies its members, so capacity is reserved in advance.
        if (open_containers_.back()->is_object())
            open_containers_.back()->get_ref<Json::object_t&>().reserve(open_containers_.size() == 1 ? 16 : 4);
        return true;
    }

    bool close_container() {
        open_containers_.pop_back();
        return true;
    }

    [[noreturn]] void fail(std::string_view cause) const {
        std::string path;
        for (std::size_t depth = 0; depth + 1 < open_containers_.size(); ++depth) {
            const Json& parent = *open_containers_[depth];
            path += parent.is_array() ? fmt::format("[{}]", parent.size() - 1)
                                      : (depth == 0 ? "" : ".") + std::prev(parent.end()).key();
        }
        throw InputError(fmt::format("{}{}{}", path, path.empty() ? "" : ": ", cause));
    }

    std::vector<Json*> open_containers_;
    std::string key_;
    std::size_t values_ = 0;
};

std::string format_scalar(const Json& value) {
    if (!value.is_number_float()) return format_json_line(value);
    const auto number = value.get<double>();
    if (!std::isfinite(number)) return "null";
    return number == 0 && std::signbit(number) ? "-0.0" : fmt::format("{}", number);
}

/// With an `indent`, writes each member on its own line. Without one, stops once `out` is longer than `limit`.
void write_members(const Json& value, std::optional<std::size_t> indent, std::size_t limit, std::string& out);

void write_value(const Json& value, std::size_t indent, std::string& out) {
    constexpr std::size_t line_width = 120;
    const std::size_t start = out.size();
    const std::size_t limit = out.rfind('\n') + 1 + line_width;
    write_members(value, std::nullopt, limit, out);
    if (out.size() <= limit || !value.is_structured()) return;
    out.resize(start);
    write_members(value, indent, std::string::npos, out);
}

void write_members(const Json& value, std::optional<std::size_t> indent, std::size_t limit, std::string& out) {
    if (!value.is_structured()) {
        out += format_scalar(value);
        return;
    }
    out += value.is_array() ? '[' : '{';
    for (auto member = value.begin(); member != value.end() && out.size() <= limit; ++member) {
        if (member != value.begin()) out += indent ? "," : ", ";
        if (indent) out.append(1, '\n').append(*indent + 2, ' ');
        if (value.is_object()) out += format_json_line(member.key()) + ": ";
        indent ? write_value(*member, *indent + 2, out) : write_members(*member, indent, limit, out);
    }
    if (indent) out.append(1, '\n').append(*indent, ' ');
    out += value.is_array() ? ']' : '}';
}

std::string read_text(const std::filesystem::path& path) {
    const auto too_large = InputError(fmt::format("larger than {} MiB", limits::file_bytes >> 20));
    std::error_code size_error;  // A pipe has no size.
    if (const auto size = std::filesystem::file_size(path, size_error); !size_error && size > limits::file_bytes) {
        throw InputError(too_large);
    }
    std::ifstream file(path, std::ios::binary);
    std::string text;
    std::array<char, 1 << 16> block{};
    while (file.read(block.data(), block.size()).gcount() > 0) {
        text.append(block.data(), static_cast<std::size_t>(file.gcount()));
        if (text.size() > limits::file_bytes) throw InputError(too_large);
    }
    if (!file.eof()) throw InputError(fmt::format("cannot read: {}", std::strerror(errno)));
    return text;
}

}  // namespace

Json parse_json(std::string_view text) {
    JsonBuilder builder;
    Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    return std::move(builder.root);
}

std::string format_json(const Json& json) {
    std::string text;
    write_value(json, 0, text);
    return text + '\n';
}

std::string format_json_line(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json float_to_json(float value) {
    if (std::isnan(value)) return "nan";
    if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
    // Use the shortest decimal, unless parsing it as a double and rounding again gives a different float.
    const std::string text = fmt::format("{}", value);
    double shortest = 0;
    std::from_chars(text.data(), text.data() + text.size(), shortest);
    return static_cast<float>(shortest) == value ? shortest : double{value};
}

Json vector_to_json(Vec3 v) {
    return Json::array({float_to_json(v.x), float_to_json(v.y), float_to_json(v.z)});
}

void read_json_file(const std::filesystem::path& path, const std::function<void(const JsonNode&)>& read) {
    try {
        const Json json = parse_json(read_text(path));
        read(JsonNode(json));
    } catch (const InputError& error) {
        throw InputError(path.string() + ": " + error.what());
    }
}

}  // namespace rayfuzz
