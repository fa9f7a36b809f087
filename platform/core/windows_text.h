// Conversions between rayfuzz's UTF-8 and the UTF-16 of Windows. They exist only on Windows.
#pragma once

#include <string>
#include <string_view>

namespace rayfuzz {

/// Invalid sequences become U+FFFD.
std::wstring convert_to_utf16(std::string_view text);

}  // namespace rayfuzz
