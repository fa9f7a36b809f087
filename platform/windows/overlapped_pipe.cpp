#include "platform/windows/overlapped_pipe.h"

#include "platform/pipes.h"

namespace rayfuzz {

OverlappedPipe::OverlappedPipe(Direction direction)
    : direction_(direction), event_(adopt_handle(CreateEventW(nullptr, TRUE, TRUE, nullptr))) {
    const bool is_to_child = direction == Direction::to_child;
    const std::wstring name = convert_to_utf16(make_unique_name(R"(\\.\pipe\rayfuzz-)"));
    const DWORD open_mode = (is_to_child ? PIPE_ACCESS_OUTBOUND : PIPE_ACCESS_INBOUND) | FILE_FLAG_OVERLAPPED |
                            FILE_FLAG_FIRST_PIPE_INSTANCE;
    pipe_ = adopt_handle(CreateNamedPipeW(name.c_str(), open_mode, PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1,
                                          pipe_buffer_size, pipe_buffer_size, 0, nullptr));
    SECURITY_ATTRIBUTES inheritable{sizeof inheritable, nullptr, TRUE};
    const DWORD access = is_to_child ? GENERIC_READ | FILE_WRITE_ATTRIBUTES : GENERIC_WRITE | FILE_READ_ATTRIBUTES;
    child_end_ = adopt_handle(CreateFileW(name.c_str(), access, 0, &inheritable, OPEN_EXISTING, 0, nullptr));
    if (!is_to_child) buffer_.resize(pipe_buffer_size);
}

OverlappedPipe::~OverlappedPipe() {
    if (!is_in_progress_) return;
    CancelIoEx(pipe_.get(), &overlapped_);
    DWORD size = 0;
    GetOverlappedResult(pipe_.get(), &overlapped_, &size, TRUE);
}

// The event is unsignaled only while a transfer is in progress.
void OverlappedPipe::start_transfer() {
    overlapped_ = {};
    overlapped_.hEvent = event_.get();
    const auto size = static_cast<DWORD>(buffer_.size());
    const BOOL is_complete = direction_ == Direction::to_child
                                 ? WriteFile(pipe_.get(), buffer_.data(), size, nullptr, &overlapped_)
                                 : ReadFile(pipe_.get(), buffer_.data(), size, nullptr, &overlapped_);
    const bool is_pending = is_complete == FALSE && GetLastError() == ERROR_IO_PENDING;
    if (!is_pending) SetEvent(event_.get());
    is_in_progress_ = is_complete != FALSE || is_pending;
    is_broken_ = !is_in_progress_;
}

std::optional<std::size_t> OverlappedPipe::finish_transfer() {
    if (is_broken_) return std::nullopt;
    DWORD size = 0;
    const DWORD error = GetOverlappedResult(pipe_.get(), &overlapped_, &size, FALSE) ? ERROR_SUCCESS : GetLastError();
    if (error == ERROR_IO_INCOMPLETE) return 0;
    is_in_progress_ = false;
    // Windows cancels a read when the thread that started it exits. The next thread then starts another.
    if (error == ERROR_OPERATION_ABORTED) return 0;
    is_broken_ = error != ERROR_SUCCESS;
    return is_broken_ ? std::nullopt : std::optional<std::size_t>(size);
}

HANDLE OverlappedPipe::prepare_wait() {
    if (direction_ == Direction::from_child && !is_in_progress_ && !is_broken_) start_transfer();
    return event_.get();
}

bool OverlappedPipe::read(std::string& destination) {
    prepare_wait();
    const std::optional<std::size_t> size = finish_transfer();
    destination.append(buffer_.data(), size.value_or(0));
    return size.has_value();
}

std::optional<std::size_t> OverlappedPipe::write(std::string_view bytes) {
    if (!is_in_progress_ && !is_broken_) {
        buffer_ = bytes.substr(0, pipe_buffer_size);
        start_transfer();
    }
    return finish_transfer();
}

}  // namespace rayfuzz
