// Runs scalar code on several elements at once, through the compiler's loop vectorizer.
//
// The arithmetic is the same IEEE operations in the same order, so the results do not depend on the compiler or on the
// processor. Clang on x86-64 also generates an AVX2 version of each loop. Any other compiler gets a plain loop.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "oracle/inlining.h"

namespace rayfuzz {

/// A packet is a group of rays whose candidates are collected together. A mask has a bit for each of them.
using RayMask = std::uint64_t;
inline constexpr std::size_t max_packet_size = 64;

/// Calls `visit(index)` for each set bit of `mask`, in ascending order.
RAYFUZZ_INLINE void for_each_bit(std::uint64_t mask, const auto& visit) {
    for (; mask != 0; mask &= mask - 1) visit(static_cast<std::uint32_t>(std::countr_zero(mask)));
}

/// An array of a `Struct` for each ray of a packet, stored as one array for each member. Every member is a `Scalar`.
template <class Struct, class Scalar>
class PacketArray {  // NOLINT(*-member-init): an element is stored before it is loaded
public:
    RAYFUZZ_INLINE Struct load(std::size_t index) const { return load(index, Members{}); }
    RAYFUZZ_INLINE void store(std::size_t index, const Struct& value) { store(index, value, Members{}); }

private:
    using Row = std::array<Scalar, sizeof(Struct) / sizeof(Scalar)>;
    using Members = std::make_index_sequence<std::tuple_size_v<Row>>;

    template <std::size_t... Member>
    RAYFUZZ_INLINE Struct load(std::size_t index, std::index_sequence<Member...> /*members*/) const {
        return std::bit_cast<Struct>(Row{columns_[Member][index]...});
    }
    template <std::size_t... Member>
    RAYFUZZ_INLINE void store(std::size_t index, const Struct& value, std::index_sequence<Member...> /*members*/) {
        const auto row = std::bit_cast<Row>(value);
        ((columns_[Member][index] = row[Member]), ...);
    }

    std::array<std::array<Scalar, max_packet_size>, std::tuple_size_v<Row>> columns_;
};

#if defined(__clang__) && defined(__GNUC__) && defined(__x86_64__)

[[gnu::target("avx2,bmi"), gnu::flatten]] void run_with_avx2(const auto& function) {
    function();
}

/// Calls `function()`, compiled for AVX2 if the processor has it. That covers only the calls that are inlined.
void run_with_simd(const auto& function) {
    __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") ? run_with_avx2(function) : function();
}

/// Precedes a loop of eight independent iterations on floats, inside `run_with_simd`.
#define RAYFUZZ_LANE_LOOP _Pragma("clang loop vectorize(assume_safety) vectorize_width(8) unroll(disable)")

// A build with sanitizers or without optimization cannot vectorize, which is no error.
#pragma clang diagnostic ignored "-Wpass-failed"

/// Calls `body(index)` for each index below `count`. No call may read what another writes.
void for_each_vectorized(std::size_t count, const auto& body) {
    run_with_simd([count, &body] {
        // The copies cannot be aliased by what the loop stores.
        const auto local_body = body;
        const std::size_t local_count = count;
#pragma clang loop vectorize(assume_safety) vectorize_width(4) interleave_count(1)
        for (std::size_t index = 0; index < local_count; ++index) [[clang::always_inline]]
            local_body(index);
    });
}

#else

#define RAYFUZZ_LANE_LOOP

void run_with_simd(const auto& function) {
    function();
}

void for_each_vectorized(std::size_t count, const auto& body) {
    for (std::size_t index = 0; index < count; ++index) body(index);
}

#endif

}  // namespace rayfuzz
