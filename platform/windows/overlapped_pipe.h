#pragma once

#include <optional>

#include "platform/windows/handle.h"

namespace rayfuzz {

/// The parent's end of a pipe to a child. It is a named pipe, because anonymous ones support no asynchronous I/O. At
/// most one transfer is in progress.
class OverlappedPipe {
public:
    enum class Direction : std::uint8_t { to_child, from_child };

    /// Throws std::system_error.
    explicit OverlappedPipe(Direction direction);
    OverlappedPipe(const OverlappedPipe&) = delete;
    OverlappedPipe& operator=(const OverlappedPipe&) = delete;
    ~OverlappedPipe();

    /// Returns the other end, which is synchronous and inheritable.
    Handle take_child_end() { return std::move(child_end_); }

    /// Returns an event that is signaled when `read` or `write` can make progress, or would report a broken pipe.
    HANDLE prepare_wait();
    /// These behave like the methods of NativeProcess.
    bool read(std::string& destination);
    std::optional<std::size_t> write(std::string_view bytes);

private:
    void start_transfer();
    /// Returns the size of the transfer if it has completed, 0 if it is in progress, and nothing if the pipe is broken.
    std::optional<std::size_t> finish_transfer();

    Direction direction_;
    Handle pipe_, child_end_, event_;
    OVERLAPPED overlapped_{};
    std::string buffer_;  ///< The system uses it until the transfer completes.
    bool is_in_progress_ = false;
    bool is_broken_ = false;
};

}  // namespace rayfuzz
