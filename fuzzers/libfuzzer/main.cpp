// RAYFUZZ_HARNESS names a target, or one of the parsers: case, trace or protocol.
#include <cstdlib>

#include <fmt/format.h>

#include "fuzzers/libfuzzer/harness.h"
#include "platform/process.h"

namespace {

rayfuzz::Harness& get_harness() {
    // Never destroyed, because a driver may already be gone at exit.
    static auto* instance = new rayfuzz::Harness;
    return *instance;
}

}  // namespace

// NOLINTBEGIN(*-identifier-naming, *-reserved-identifier)

// Drivers keep memory until the process ends. GPU drivers reserve addresses in the gap of ASan's shadow memory, and
// handle a failed allocation themselves.
extern "C" const char* __asan_default_options() {
    return "detect_leaks=0:protect_shadow_gap=0:allocator_may_return_null=1";
}

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const std::string name = rayfuzz::get_environment_variable("RAYFUZZ_HARNESS").value_or("reference");
    try {
        get_harness() = rayfuzz::make_parser_harness(name);
        if (!get_harness()) get_harness() = rayfuzz::make_target_harness(name);
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}: {}\n", name, error.what());
        std::exit(3);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    get_harness()({data, size});
    return 0;
}

// NOLINTEND(*-identifier-naming, *-reserved-identifier)
