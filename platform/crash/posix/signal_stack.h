// Lets a signal handler run on any thread, even after a stack overflow.
#pragma once

#include <array>
#include <csignal>

namespace rayfuzz {

inline constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

sigset_t get_fatal_signal_set();

/// Gives this thread, and every thread that is created later, an alternate signal stack, and unblocks `fatal_signals`
/// on them. Mesa creates its threads with most signals blocked, and a blocked fault bypasses the handler.
void enable_signal_stacks();

}  // namespace rayfuzz
