// The messages of the runner protocol, which docs/targets.md describes. Each is one line of JSON. Between two rayfuzz
// programs of one version, a line may instead give the size of a binary block that follows it.
#pragma once

#include <functional>

#include "targets/target.h"

namespace rayfuzz::protocol {

inline constexpr int version = 1;

struct Hello {
    TargetInfo info;
    bool binary = false;
    /// Features that the runner does not list and that do not affect results. They are removed from each case.
    Features removed_features;
};

/// Reads a binary block of the given size.
using ReadBytes = std::function<std::string(std::size_t)>;

// The writers end their text with a newline. The readers throw InputError for malformed input, and for an error message
// the exception that `write_error` was given: DeviceLostError, TargetError or InternalError.

std::string write_hello(const TargetInfo& info);
Hello read_hello(std::string_view line);

/// Any `error` that is not a TargetError is marked as internal.
std::string write_error(const std::exception& error);

struct Request {
    Batch cases;
    bool binary = false;
};

std::string write_request(std::span<const Case> cases, bool binary);
Request read_request(std::string_view line, const ReadBytes& read_bytes);

std::string write_reply(std::span<const Trace> traces, const TargetStatistics& statistics, bool binary);
/// Fills `traces`, and returns the statistics that the runner sent, if any.
TargetStatistics read_reply(std::string_view line, const ReadBytes& read_bytes, const Recording& recording,
                            std::span<const Case> cases, std::span<Trace> traces);

}  // namespace rayfuzz::protocol
