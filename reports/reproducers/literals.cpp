#include "reports/reproducers/literals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rayfuzz::reproducers {

std::string format_float_literal(float value) {
    if (std::isnan(value)) return "NAN";
    if (std::isinf(value)) return value > 0 ? "INFINITY" : "-INFINITY";
    const std::string digits = fmt::format("{}", value);
    return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string format_float_literals(std::span<const float> values) {
    std::vector<std::string> literals(values.size());
    std::ranges::transform(values, literals.begin(), format_float_literal);
    return fmt::format("{}", fmt::join(literals, ", "));
}

std::string format_float_literals(Vec3 vector) {
    return format_float_literals(std::array{vector.x, vector.y, vector.z});
}

}  // namespace rayfuzz::reproducers
