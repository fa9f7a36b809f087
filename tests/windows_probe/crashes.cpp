#include "tests/windows_probe/crashes.h"

#include <cstdlib>
#include <map>
#include <thread>

namespace {

int* volatile null_pointer = nullptr;
void (*volatile null_function)() = nullptr;
volatile bool is_recursing = true;

}  // namespace

// The names of these functions are the expected frames.
extern "C" {

[[gnu::noinline]] void write_through_null() {
    *null_pointer = 1;
}

[[gnu::noinline]] void call_abort() {
    std::abort();
}

[[gnu::noinline]] void call_null_function() {
    null_function();
    is_recursing = false;
}

[[gnu::noinline]] void recurse_forever() {
    if (is_recursing) recurse_forever();
    is_recursing = false;
}
}

namespace rayfuzz::test {

void cause_crash(std::string_view kind) {
    const std::map<std::string_view, void (*)()> crashes{{"write", write_through_null},
                                                         {"abort", call_abort},
                                                         {"call", call_null_function},
                                                         {"recursion", recurse_forever},
                                                         {"thread", [] { std::thread(write_through_null).join(); }}};
    crashes.at(kind)();
}

}  // namespace rayfuzz::test
