#pragma once

#include <span>
#include <string>
#include <vector>

#include "platform/crash/crash_record.h"

namespace rayfuzz {

/// Names the `frames` of a process that ran this executable, innermost first. The names do not depend on install paths
/// or load addresses.
///
/// - A frame is its function's name without parameters, or else "LIBRARY+0xOFFSET", "<jit code>" or
///   "<invalid address>".
/// - Frames of the C and C++ runtime libraries, such as `abort` and `memcpy`, are dropped, and so are direct repeats.
/// - A stack that starts outside the executable ends before its first frame in the executable.
/// - If `is_truncated` is set and the frames show a recursion, the result is "<stack overflow>" followed by the sorted
///   functions of that recursion, because the frame at which the stack runs out varies between runs.
std::vector<std::string> symbolize_stack(std::span<const RawFrame> frames, bool is_truncated);

}  // namespace rayfuzz
