#include "platform/crash/symbolizer.h"

#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include <fmt/format.h>

#include "platform/crash/symbols.h"
#include "platform/files.h"

namespace rayfuzz {
namespace {

std::filesystem::path get_object_path(const RawFrame& frame) {
    if (frame.location == CodeLocation::executable) return get_executable_path();
    return std::string(frame.library_path.data(), strnlen(frame.library_path.data(), frame.library_path.size()));
}

bool is_runtime_frame(const RawFrame& frame) {
    return frame.location == CodeLocation::library && is_runtime_library(get_object_path(frame).filename().string());
}

std::string resolve_function_name(const std::filesystem::path& object_path, std::uintptr_t offset) {
    std::string name = find_function_name(object_path, offset);
    return name.empty() ? fmt::format("{}+{:#x}", object_path.filename().string(), offset) : name;
}

std::string get_frame_name(const RawFrame& frame) {
    if (frame.location == CodeLocation::jit) return "<jit code>";
    if (frame.location == CodeLocation::invalid_address) return "<invalid address>";
    // Minimization repeats one crash hundreds of times.
    static std::map<std::pair<std::filesystem::path, std::uintptr_t>, std::string> cache;
    static std::mutex cache_mutex;
    const std::scoped_lock lock(cache_mutex);
    const auto [entry, is_new] = cache.try_emplace({get_object_path(frame), frame.offset});
    if (is_new) entry->second = resolve_function_name(entry->first.first, frame.offset);
    return entry->second;
}

/// Returns the sorted names that repeat in the outer half of `frames`.
std::vector<std::string> find_recursive_functions(std::span<const RawFrame> frames) {
    std::map<std::string, int> counts;
    for (const RawFrame& frame : frames.subspan(frames.size() / 2)) ++counts[get_frame_name(frame)];
    std::vector<std::string> names;
    for (const auto& [name, count] : counts) {
        if (count > 1) names.push_back(name);
    }
    return names;
}

}  // namespace

std::vector<std::string> symbolize_stack(std::span<const RawFrame> frames, bool is_truncated) {
    std::vector<std::string> names;
    if (is_truncated) names = find_recursive_functions(frames);
    if (!names.empty()) {
        names.insert(names.begin(), "<stack overflow>");
        return names;
    }
    std::optional<bool> starts_in_executable;
    for (const RawFrame& frame : frames) {
        if (is_runtime_frame(frame)) continue;
        const bool is_in_executable = frame.location == CodeLocation::executable;
        if (!starts_in_executable && frame.location != CodeLocation::invalid_address)
            starts_in_executable = is_in_executable;
        if (is_in_executable && starts_in_executable == false) break;
        std::string name = get_frame_name(frame);
        if (names.empty() || names.back() != name) names.push_back(std::move(name));
    }
    return names;
}

}  // namespace rayfuzz
