// The types of the shader IR.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rayfuzz::shaders {

enum class BaseType : std::uint8_t {
    none,  ///< `void`, or the type of an expression that has not been checked.
    boolean,
    int16,
    uint16,
    int32,
    uint32,
    int64,
    uint64,
    float16,
    float32,
    float64,
    structure,
    ray_query,
    hit_object,
    acceleration_structure,
};

bool is_integer(BaseType base);
bool is_signed_integer(BaseType base);
bool is_floating_point(BaseType base);
/// Returns the width of a scalar type. A `bool` is stored in 32 bits.
std::uint32_t get_bit_count(BaseType base);
/// Returns the suffix of a literal in the text form and in GLSL, such as "us" for `uint16_t`.
std::string_view get_literal_suffix(BaseType base);

/// The text form has HLSL's names: `uint16_t`, `float3`, `float4x3`, `Payload[2][3]`, `RayQuery<4>`, `HitObject`.
struct Type {
    BaseType base = BaseType::none;
    std::uint8_t component_count = 1;  ///< Of a vector, or of each vector of a matrix.
    std::uint8_t vector_count = 1;     ///< Above 1 for a matrix. A `float4x3` has 4, and indexing it gives a `float3`.
    std::string struct_name;
    std::uint32_t query_flags = 0;          ///< Ray flags that every use of a ray query of this type has.
    std::vector<std::uint32_t> dimensions;  ///< Array lengths, outermost first. A buffer has the length 0.

    bool is_array() const { return !dimensions.empty(); }
    bool is_struct() const { return !is_array() && base == BaseType::structure; }
    bool is_scalar() const { return is_scalar_or_vector() && component_count == 1; }
    bool is_vector() const { return is_scalar_or_vector() && component_count > 1; }
    bool is_matrix() const { return !is_array() && vector_count > 1; }
    bool is_scalar_or_vector() const {
        return !is_array() && vector_count == 1 && base != BaseType::none && base < BaseType::structure;
    }
    /// Values of an opaque type cannot be copied or stored in memory.
    bool is_opaque() const { return base > BaseType::structure; }

    /// These two describe the result of indexing an array, a matrix or a vector.
    Type get_element_type() const;
    std::uint32_t get_element_count() const;
    /// Returns the type without its array dimensions.
    Type get_innermost_type() const { return {base, component_count, vector_count, struct_name, query_flags}; }

    friend bool operator==(const Type&, const Type&) = default;
};

inline Type make_vector_type(BaseType base, std::size_t component_count) {
    return {.base = base, .component_count = static_cast<std::uint8_t>(component_count)};
}
inline Type make_struct_type(std::string name) {
    return {.base = BaseType::structure, .struct_name = std::move(name)};
}
Type make_array_type(Type element, std::uint32_t length);

/// Returns the type that has the built-in name `name`, such as "uint3".
std::optional<Type> find_builtin_type(std::string_view name);
/// Returns the text form of `type`.
std::string format_type(const Type& type);

}  // namespace rayfuzz::shaders
