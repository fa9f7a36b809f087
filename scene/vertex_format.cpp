#include "scene/vertex_format.h"

#include <bit>
#include <cstring>
#include <limits>

namespace rayfuzz {
namespace {

using enum VertexEncoding::Number;

constexpr std::array<VertexEncoding, vertex_format_count> encodings = {{
    {floating, 32, 3},
    {floating, 32, 2},
    {floating, 16, 4},
    {floating, 16, 2},
    {snorm, 16, 4},
    {snorm, 16, 2},
    {unorm, 16, 4},
    {unorm, 16, 2},
    {unorm, 10, 4},
    {unorm, 8, 4},
    {unorm, 8, 2},
    {snorm, 8, 4},
    {snorm, 8, 2},
}};

// Subnormal halves become zero, because a device may flush them.
float round_to_half(float value) {
    constexpr float largest = 65504;
    if (std::isnan(value)) return value;
    if (std::abs(value) < 0x1p-14F) return std::copysign(0.0F, value);
    const int shift = 10 - std::ilogb(std::min(std::abs(value), largest));
    return std::ldexp(std::rint(std::ldexp(std::clamp(value, -largest, largest), shift)), -shift);
}

std::uint32_t encode_half(float value) {
    if (std::isnan(value)) return 0x7E00;
    const auto bits = std::bit_cast<std::uint32_t>(round_to_half(value));
    const std::uint32_t sign = bits >> 16 & 0x8000;
    const std::uint32_t rest = bits << 1 >> 14;
    return rest == 0 ? sign : sign | (rest - ((127 - 15) << 10));
}

float get_max_code(VertexEncoding encoding) {
    return static_cast<float>((1 << (encoding.bits - (encoding.number == snorm ? 1 : 0))) - 1);
}

int encode_normalized(VertexEncoding encoding, float value) {
    if (std::isnan(value)) return 0;
    const float lowest = encoding.number == snorm ? -1 : 0;
    return static_cast<int>(std::lround(std::clamp(value, lowest, 1.0F) * get_max_code(encoding)));
}

std::uint32_t encode_component(VertexEncoding encoding, float value) {
    if (encoding.is_normalized()) return static_cast<std::uint32_t>(encode_normalized(encoding, value));
    return encoding.bits == 16 ? encode_half(value) : std::bit_cast<std::uint32_t>(value);
}

}  // namespace

VertexEncoding get_vertex_encoding(VertexFormat format) {
    return encodings[static_cast<std::size_t>(format)];
}

Vec3 quantize(VertexFormat format, Vec3 position) {
    const VertexEncoding encoding = get_vertex_encoding(format);
    if (encoding.components == 2) position.z = 0;
    if (encoding.bits == 32) return position;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        float& value = position[axis];
        value = encoding.is_normalized()
                    ? static_cast<float>(encode_normalized(encoding, value)) / get_max_code(encoding)
                    : round_to_half(value);
    }
    return position;
}

bool is_decoded_exactly(VertexFormat format, float value) {
    return !get_vertex_encoding(format).is_normalized() || value == 0 || std::abs(value) == 1;
}

void encode_vertex(VertexFormat format, Vec3 position, std::span<std::byte> out) {
    static_assert(std::endian::native == std::endian::little);
    const VertexEncoding encoding = get_vertex_encoding(format);
    if (format == VertexFormat::r10g10b10a2_unorm) {
        std::uint32_t word = std::to_integer<std::uint32_t>(out[3]) >> 6 << 30;
        for (std::size_t axis = 0; axis < 3; ++axis) word |= encode_component(encoding, position[axis]) << (10 * axis);
        std::memcpy(out.data(), &word, sizeof word);
        return;
    }
    for (std::size_t axis = 0; axis < std::min(encoding.components, 3U); ++axis) {
        const std::uint32_t code = encode_component(encoding, position[axis]);
        std::memcpy(&out[axis * encoding.alignment()], &code, encoding.alignment());
    }
}

}  // namespace rayfuzz
