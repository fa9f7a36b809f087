// Graceful shutdown on Ctrl-C and SIGTERM.
#pragma once

#include <stdexcept>

#include "base/clock.h"

namespace rayfuzz {

/// Thrown by every wait for a child process once `is_interrupted` is true.
struct Interrupted : std::runtime_error {
    Interrupted() : std::runtime_error("interrupted") {}
};

/// Makes SIGINT, SIGTERM and SIGHUP, or the console events of Windows, call `request_interrupt`.
void install_interrupt_handlers();
void request_interrupt();
/// Returns whether an interrupt was requested, or the time of an `InterruptDeadline` has passed.
bool is_interrupted();

/// Throws Interrupted as soon as `is_interrupted` is true.
void sleep_unless_interrupted(Seconds duration);

/// While it exists, the process counts as interrupted after `deadline`. Only one may exist at a time.
class InterruptDeadline {
public:
    explicit InterruptDeadline(Instant deadline);
    InterruptDeadline(const InterruptDeadline&) = delete;
    InterruptDeadline& operator=(const InterruptDeadline&) = delete;
    ~InterruptDeadline();
};

}  // namespace rayfuzz
