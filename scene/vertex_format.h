#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/name_table.h"
#include "base/vector.h"

namespace rayfuzz {

/// The first six formats are those of DXR tier 1.0, which Vulkan also requires.
enum class VertexFormat : std::uint8_t {
    r32g32b32_float,
    r32g32_float,
    r16g16b16a16_float,
    r16g16_float,
    r16g16b16a16_snorm,
    r16g16_snorm,
    r16g16b16a16_unorm,
    r16g16_unorm,
    r10g10b10a2_unorm,
    r8g8b8a8_unorm,
    r8g8_unorm,
    r8g8b8a8_snorm,
    r8g8_snorm,
};
NameTable<VertexFormat> get_name_table(VertexFormat);

inline constexpr std::size_t vertex_format_count = 13;
inline constexpr std::size_t tier_1_0_vertex_formats = 6;

struct VertexEncoding {
    enum class Number : std::uint8_t { floating, snorm, unorm };
    Number number;
    std::uint32_t bits;        ///< Of x, y and z each.
    std::uint32_t components;  ///< 2, 3 or 4; a missing z is 0 and the fourth is ignored.

    std::uint32_t alignment() const { return bits == 10 ? 4 : bits / 8; }
    std::uint32_t size() const { return bits == 10 ? 4 : components * alignment(); }
    bool is_normalized() const { return number != Number::floating; }
};

VertexEncoding get_vertex_encoding(VertexFormat format);

/// Returns the nearest position that `format` can represent.
Vec3 quantize(VertexFormat format, Vec3 position);

/// Returns whether every implementation decodes the component `value` of `format` to the same float. The conversion of
/// a normalized format may round, except at 0 and at the ends of its range.
bool is_decoded_exactly(VertexFormat format, float value);

/// Writes x, y and z to `out`. The bits of a fourth component are left unchanged.
void encode_vertex(VertexFormat format, Vec3 position, std::span<std::byte> out);

}  // namespace rayfuzz
