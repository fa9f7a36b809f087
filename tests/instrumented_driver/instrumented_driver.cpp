// A driver with coverage instrumentation and a bug. It is preloaded, and wraps one function of Embree.
#include <cstdlib>

#include <dlfcn.h>

namespace {

volatile int matched_bit_count = 0;

/// Each further bit that matches reaches a new edge.
template <int Bit>
void match_bits(unsigned mask, unsigned expected) {
    if constexpr (Bit < 8) {
        if (((mask ^ expected) >> Bit & 1) != 0) return;
        matched_bit_count = Bit + 1;
        match_bits<Bit + 1>(mask, expected);
    }
}

}  // namespace

extern "C" void rtcSetGeometryMask(void* geometry, unsigned mask) {  // NOLINT(*-identifier-naming)
    static const auto set_mask = reinterpret_cast<void (*)(void*, unsigned)>(dlsym(RTLD_NEXT, "rtcSetGeometryMask"));
    constexpr unsigned crashing_mask = 0x5A;
    matched_bit_count = 0;
    match_bits<0>(mask, crashing_mask);
    if (matched_bit_count == 8) std::abort();
    set_mask(geometry, mask);
}
