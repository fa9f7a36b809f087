// Floating-point literals that have the same meaning in C++, GLSL and HLSL.
#pragma once

#include <span>
#include <string>

#include "base/vector.h"

namespace rayfuzz::reproducers {

/// The literal reads back bit for bit. The generated code must define the macros NAN and INFINITY.
std::string format_float_literal(float value);

/// The literals are separated by commas.
std::string format_float_literals(std::span<const float> values);
std::string format_float_literals(Vec3 vector);

}  // namespace rayfuzz::reproducers
