// Reduces an OBJ file to its positions, its faces and the opacity of its materials.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "base/input_error.h"
#include "base/text.h"
#include "importers/mesh_source.h"

namespace rayfuzz::importers {
namespace {

/// The time to triangulate a face is quadratic in its vertex count.
constexpr std::size_t max_face_vertex_count = 4096;

/// Removes the first word from `text` and returns it.
std::string_view take_word(std::string_view& text) {
    const auto is_blank = [](char character) { return character == ' ' || character == '\t'; };
    const auto begin = std::ranges::find_if_not(text, is_blank);
    const std::string_view word(begin, std::find_if(begin, text.end(), is_blank));
    text = {begin + std::ssize(word), text.end()};
    return word;
}

/// Removes the first line from `text` and returns it. A line ends with LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
    const auto is_line_end = [](char character) { return character == '\n' || character == '\r'; };
    const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_end));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    return line;
}

/// Calls `visit(keyword, arguments)` for each statement of an OBJ or MTL file, and adds the line number to its errors.
template <class Visit>
void visit_statements(std::string_view text, const Visit& visit) {
    if (text.find('\0') != std::string_view::npos) throw InputError("not ASCII or UTF-8 text");
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::string continued;
    for (std::size_t line_number = 1; !text.empty(); ++line_number) {
        std::string_view line = trim_text(take_line(text));
        if (line.starts_with('#')) continue;
        if (line.ends_with('\\') && !text.empty()) {
            continued.append(line, 0, line.size() - 1).push_back(' ');
            continue;
        }
        if (!continued.empty()) line = continued += line;
        try {
            const std::string_view keyword = take_word(line);
            visit(keyword, trim_text(line));
        } catch (const InputError& error) {
            throw InputError(fmt::format("line {}: {}", line_number, error.what()));
        }
        continued.clear();
    }
}

template <class Number>
Number parse_obj_number(std::string_view word, std::string_view expectation) {
    const std::string_view digits = word.substr(word.starts_with('+') ? 1 : 0);
    Number value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc{} || end != digits.data() + digits.size() || !std::isfinite(static_cast<float>(value)))
        throw InputError(fmt::format("expected {}, found \"{:.40}\"", expectation, word));
    return value;
}

class ObjReducer {
public:
    explicit ObjReducer(MeshFileReader& reader) : reader_(reader) {}

    MeshSource reduce(std::string_view text) {
        visit_statements(text, [&](std::string_view keyword, std::string_view arguments) {
            if (keyword == "v") add_vertex(arguments.substr(0, arguments.find('#')));
            if (keyword == "f") add_face(arguments.substr(0, arguments.find('#')));
            if (keyword == "p" || keyword == "l") source_.warn_of_points_and_lines();
            if (keyword == "usemtl") faces_ += fmt::format("usemtl {}\n", arguments);
            if (keyword == "mtllib") add_libraries(arguments);
        });
        if (max_index_ > vertex_count_) {
            throw InputError(
                fmt::format("a face uses vertex {}, but there are {} vertices", max_index_, vertex_count_));
        }
        source_.files["model.mtl"] = materials_ + "newmtl DefaultMaterial\n";
        source_.files[source_.root_name] = "mtllib model.mtl\n" + vertices_ + faces_;
        return std::move(source_);
    }

private:
    // A weight or a color may follow the position.
    void add_vertex(std::string_view arguments) {
        vertices_ += 'v';
        for (int axis = 0; axis < 3; ++axis) {
            const std::string_view word = take_word(arguments);
            parse_obj_number<double>(word, "a finite coordinate");
            vertices_.append(1, ' ').append(word.starts_with('.') ? "0" : "").append(word);
        }
        vertices_ += '\n';
        ++vertex_count_;
    }

    void add_face(std::string_view arguments) {
        std::string face = "f";
        std::size_t corner_count = 0;
        for (std::string_view word; !(word = take_word(arguments)).empty(); ++corner_count) {
            if (corner_count == max_face_vertex_count)
                throw InputError(fmt::format("a face has more than {} vertices", max_face_vertex_count));
            const auto written = parse_obj_number<std::int64_t>(word.substr(0, word.find('/')), "a vertex index");
            const std::int64_t index = written < 0 ? vertex_count_ + 1 + written : written;
            if (index < 1) throw InputError(fmt::format("there is no vertex {}", written));
            max_index_ = std::max(max_index_, index);
            face.append(1, ' ').append(fmt::format_int(index).c_str());
        }
        if (corner_count < 3) return source_.warn_of_points_and_lines();
        source_.add_triangles(corner_count - 2);
        faces_.append(face).push_back('\n');
    }

    // `names` is either one file name, which may contain spaces, or a list of them.
    void add_libraries(std::string_view names) {
        std::error_code ignored;
        const std::string_view single_name = trim_text(names, "\"");
        if (names.find(".mtl ") == std::string_view::npos ||
            std::filesystem::exists(reader_.resolve_name(std::string(single_name)), ignored))
            return add_library(single_name);
        for (std::string_view name; !(name = take_word(names)).empty();) add_library(name);
    }

    void add_library(std::string_view name) {
        if (!library_names_.emplace(name).second) return;
        const auto add_statement = [&](std::string_view keyword, std::string_view arguments) {
            if (keyword == "newmtl") materials_ += fmt::format("newmtl {}\n", arguments);
            if (keyword == "map_d") materials_ += "map_d texture\n";
            if (keyword != "d" && keyword != "Tr") return;
            const std::string_view last_word = arguments.substr(arguments.find_last_of(" \t") + 1);
            materials_ += fmt::format("{} {}\n", keyword, parse_obj_number<double>(last_word, "a number"));
        };
        try {
            visit_statements(reader_.read_contents(reader_.resolve_name(std::string(name))), add_statement);
        } catch (const InputError& error) {
            source_.warnings.push_back(fmt::format("{}: {}; unknown materials are opaque", name, error.what()));
        }
    }

    MeshFileReader& reader_;
    MeshSource source_{.root_name = "model.obj"};
    std::string vertices_, faces_, materials_;
    std::set<std::string> library_names_;
    std::int64_t vertex_count_ = 0, max_index_ = 0;
};

}  // namespace

MeshSource reduce_obj(std::string_view contents, MeshFileReader& reader) {
    return ObjReducer(reader).reduce(contents);
}

}  // namespace rayfuzz::importers
