// Queries and settings of the current process.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>

#include "platform/core/environment.h"

namespace rayfuzz {

std::uint32_t get_process_id();
unsigned count_usable_cores();
bool is_stderr_terminal();

/// Makes a write past the file size limit fail with an error instead of ending the process. On Windows, makes the
/// console accept UTF-8 and escape sequences, and redirected output keep its line endings.
void configure_output();
/// Makes the allocator keep freed memory, so that each batch does not fault the same pages in again.
void retain_freed_memory();
/// Returns freed memory to the system, after a peak that later batches do not repeat.
void release_freed_memory();

/// Makes Ctrl-C reach only the parent, and disables core dumps and crash dialogs. The process and its children are
/// killed when the parent exits or private memory exceeds `memory_limit_bytes`, which must have static storage
/// duration.
void isolate_worker_process(const std::atomic<std::uint64_t>& memory_limit_bytes);

/// Calls `predicate` in a forked process and returns its result, or nothing if that process does not exit normally.
/// Windows cannot fork, so there it runs in this process.
std::optional<bool> evaluate_in_forked_process(const std::function<bool()>& predicate);
/// Calls `function` in a forked process and waits for it.
inline void run_in_forked_process(const std::function<void()>& function) {
    evaluate_in_forked_process([&] {
        function();
        return true;
    });
}

}  // namespace rayfuzz
