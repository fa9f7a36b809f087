// Before GCC 12.3, std::filesystem::path encodes narrow strings as UTF-8 but decodes them with mbrtowc, which
// msvcrt.dll cannot switch to UTF-8. The linker option --wrap=mbrtowc substitutes this function.
#include <algorithm>
#include <array>
#include <bit>
#include <cwchar>

#include <windows.h>

// It keeps no state. A sequence of four bytes is decoded in two calls, each of which consumes two bytes and yields one
// surrogate.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* destination, const char* bytes, std::size_t size, std::mbstate_t*) {
    if (bytes == nullptr) return 0;
    if (size == 0) return static_cast<std::size_t>(-2);
    const auto prefix_length = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(bytes[0])));
    const bool is_second_half = prefix_length == 1;
    const std::size_t length = is_second_half ? 2 : std::max<std::size_t>(prefix_length, 1);
    if (length > size) return static_cast<std::size_t>(-2);

    std::array<wchar_t, 2> units{};
    if (is_second_half)
        units[0] = static_cast<wchar_t>(0xDC00 | (bytes[0] & 0xF) << 6 | (bytes[1] & 0x3F));
    else if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes, static_cast<int>(length), units.data(), 2) == 0)
        return static_cast<std::size_t>(-1);
    if (destination != nullptr) *destination = units[0];
    return units[0] == 0 ? 0 : length == 4 ? 2 : length;
}
