#include "platform/windows/command_line.h"

#include "platform/core/environment.h"
#include "platform/files.h"
#include "platform/windows/handle.h"

namespace rayfuzz {
namespace {

/// Backslashes are literal unless they precede a quotation mark.
std::string quote_argument(std::string_view argument) {
    if (!argument.empty() && argument.find_first_of(" \t\n\v\"") == std::string_view::npos)
        return std::string(argument);
    std::string quoted = "\"";
    std::size_t backslash_count = 0;
    for (const char character : argument) {
        if (character == '"') quoted.append(backslash_count + 1, '\\');
        backslash_count = character == '\\' ? backslash_count + 1 : 0;
        quoted += character;
    }
    return quoted.append(backslash_count, '\\') + '"';
}

/// The order that Windows requires of an environment block.
struct VariableNameOrder {
    bool operator()(const std::wstring& a, const std::wstring& b) const {
        return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_LESS_THAN;
    }
};

}  // namespace

std::vector<std::string> make_shell_command(std::string_view command_line) {
    return {get_environment_variable("ComSpec").value_or("cmd.exe"), "/d", "/s", "/c", std::string(command_line)};
}

std::wstring find_executable_file(const std::string& program) {
    const std::wstring directories = convert_to_utf16(get_executable_path().parent_path().string() + ';' +
                                                      get_environment_variable("PATH").value_or(""));
    std::filesystem::path name = convert_to_utf16(program);
    if (name.has_parent_path()) name = std::filesystem::absolute(name);
    std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
    path.resize(
        SearchPathW(directories.c_str(), name.c_str(), L".exe", UNICODE_STRING_MAX_CHARS, path.data(), nullptr));
    require_success(!path.empty());
    return path;
}

std::wstring format_command_line(const std::vector<std::string>& command) {
    // With /s, cmd.exe removes the outer quotation marks and does not know escaped ones.
    const bool is_shell_command = command == make_shell_command(command.back());
    std::string line;
    for (const std::string& argument : command) {
        if (!line.empty()) line += ' ';
        line += is_shell_command && &argument == &command.back() ? '"' + argument + '"' : quote_argument(argument);
    }
    return convert_to_utf16(line);
}

std::wstring make_environment_block(const Environment& overrides) {
    std::map<std::wstring, std::wstring, VariableNameOrder> variables;
    for (const auto& [name, value] : overrides) variables.emplace(convert_to_utf16(name), convert_to_utf16(value));
    const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> own_block(GetEnvironmentStringsW(),
                                                                                 FreeEnvironmentStringsW);
    require_success(own_block != nullptr);
    for (std::wstring_view entry = own_block.get(); !entry.empty(); entry = entry.data() + entry.size() + 1) {
        // The names that hold each drive's working directory start with an equals sign.
        const std::size_t equals = entry.find(L'=', 1);
        if (equals != std::wstring_view::npos) variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
    }
    std::wstring block;
    for (const auto& [name, value] : variables) block += name + L'=' + value + L'\0';
    return block + L'\0';
}

}  // namespace rayfuzz
