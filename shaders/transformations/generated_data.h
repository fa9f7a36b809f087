// Data of generated types that checks itself. Each scalar holds a function of a `uint` key, which is exact in its type.
#pragma once

#include <span>

#include "shaders/transformations/rule_context.h"

namespace rayfuzz::shaders {

struct DataScalar {
    BaseType base = BaseType::uint32;
    std::string path;         ///< The text after the variable's name, such as ".field_0[2].y".
    std::uint32_t index = 0;  ///< Makes the scalars of one value differ.
};

struct DataType {
    Type type;
    std::vector<DataScalar> scalars;  ///< In declaration order.
};

/// Returns a type of at most `max_scalar_count` scalars, and declares its structs.
DataType generate_data_type(RuleContext& context, std::uint32_t max_scalar_count);
/// The same with the number of scalars that the transformation's `size` allows.
DataType generate_data_type(RuleContext& context);
/// Returns an array, a matrix or a vector of at least two elements.
DataType generate_indexable_type(RuleContext& context);

/// Returns the statements that write the values for `key` to `scalars` of `variable`, one at a time.
std::string format_scalar_stores(const RuleContext& context, std::span<const DataScalar> scalars,
                                 std::string_view variable, std::string_view key);
/// The same for a whole value. The seed decides whether it is assembled in a local variable and stored at once.
std::string format_store(RuleContext& context, const DataType& data, std::string_view variable, std::string_view key);
/// Returns the statement that checks that `scalars` of `variable` have the values for `key`.
std::string format_check(const RuleContext& context, std::span<const DataScalar> scalars, std::string_view variable,
                         std::string_view key);
/// The same, where `get_expected` returns the text of each scalar's value.
std::string format_check(const RuleContext& context, std::span<const DataScalar> scalars, std::string_view variable,
                         const std::function<std::string(const DataScalar&)>& get_expected);

}  // namespace rayfuzz::shaders
