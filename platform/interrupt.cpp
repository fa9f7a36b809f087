#include "platform/interrupt.h"

#include <atomic>
#include <thread>

namespace rayfuzz {
namespace {

std::atomic<bool> is_interrupt_requested{false};
std::atomic<Instant> interrupt_deadline{Instant::max()};

}  // namespace

void request_interrupt() {
    is_interrupt_requested = true;
}

bool is_interrupted() {
    return is_interrupt_requested || now() > interrupt_deadline.load();
}

void sleep_unless_interrupted(Seconds duration) {
    for (const Instant end = now() + duration; now() < end;
         std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
        if (is_interrupted()) throw Interrupted();
    }
}

InterruptDeadline::InterruptDeadline(Instant deadline) {
    interrupt_deadline = deadline;
}

InterruptDeadline::~InterruptDeadline() {
    interrupt_deadline = Instant::max();
}

}  // namespace rayfuzz
