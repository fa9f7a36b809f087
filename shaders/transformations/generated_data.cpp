#include "shaders/transformations/generated_data.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/hash.h"

namespace rayfuzz::shaders {
namespace {

class TypeGenerator {
public:
    explicit TypeGenerator(RuleContext& context) : context_(context) {}

    Type generate(std::uint32_t max_scalar_count, int depth = 0) {
        if (max_scalar_count < 2 || depth == max_depth) return {choose_scalar_type()};
        // A large budget would be wasted on a scalar or a vector.
        const std::uint32_t first_option = max_scalar_count > 8 ? 2 : 0;
        switch (first_option + context_.choose_below(6 - first_option)) {
            case 0: return {choose_scalar_type()};
            case 1: return generate_vector_or_matrix(max_scalar_count);
            case 2:
            case 3: return generate_struct(max_scalar_count, depth);
            default: return generate_indexable(max_scalar_count, depth);
        }
    }

    Type generate_indexable(std::uint32_t max_scalar_count, int depth = 0) {
        if (!context_.choose_one_in(2)) return generate_vector_or_matrix(max_scalar_count);
        const std::uint32_t length = choose_length(std::min(max_scalar_count, 6U));
        return make_array_type(generate(max_scalar_count / length, depth + 1), length);
    }

private:
    static constexpr int max_depth = 3;

    std::uint32_t choose_length(std::uint32_t max_length) { return 2 + context_.choose_below(max_length - 1); }

    BaseType choose_scalar_type() {
        const std::vector<BaseType>& required = context_.required_scalar_types;
        const bool is_first = std::exchange(is_first_scalar_, false);
        if (!required.empty() && (is_first || !context_.choose_one_in(3))) return context_.choose_from(required);
        using enum BaseType;
        return context_.choose_from<BaseType>({uint32, float32, float32, int32, boolean});
    }

    Type generate_vector_or_matrix(std::uint32_t max_scalar_count) {
        const BaseType base = choose_scalar_type();
        Type type = make_vector_type(base, choose_length(std::min(max_scalar_count, 4U)));
        const std::uint32_t max_vector_count = std::min(max_scalar_count / type.component_count, 4U);
        if (is_floating_point(base) && max_vector_count > 1 && context_.choose_one_in(2))
            type.vector_count = static_cast<std::uint8_t>(choose_length(max_vector_count));
        return type;
    }

    Type generate_struct(std::uint32_t max_scalar_count, int depth) {
        Struct structure{context_.make_name("Data")};
        const std::uint32_t field_count = choose_length(std::min(max_scalar_count, 4U));
        for (std::uint32_t i = 0; i < field_count; ++i)
            structure.fields.push_back(
                {generate(max_scalar_count / field_count, depth + 1), fmt::format("field_{}", i)});
        context_.module.structs.push_back(structure);
        return make_struct_type(structure.name);
    }

    RuleContext& context_;
    bool is_first_scalar_ = true;
};

void list_scalars(const Module& module, const Type& type, const std::string& path, std::vector<DataScalar>& scalars) {
    if (type.is_scalar()) return scalars.push_back({type.base, path, static_cast<std::uint32_t>(scalars.size())});
    if (type.is_struct()) {
        for (const Variable& field : module.get_struct(type.struct_name).fields)
            list_scalars(module, field.type, path + "." + field.name, scalars);
        return;
    }
    for (std::uint32_t i = 0; i < type.get_element_count(); ++i)
        list_scalars(module, type.get_element_type(), fmt::format("{}[{}]", path, i), scalars);
}

DataType make_data_type(const Module& module, const Type& type) {
    DataType data{type};
    list_scalars(module, type, "", data.scalars);
    return data;
}

std::uint32_t get_max_scalar_count(const RuleContext& context) {
    return 4 + 2 * context.parameters.size;
}

/// Returns the value of `scalar` for the key in the variable `key_$id`. Every conversion is exact.
std::string format_scalar_value(const DataScalar& scalar) {
    const std::string word = fmt::format("(key_$id + {}u)", scalar.index == 0 ? 0 : mix_hash(scalar.index) % 100'000);
    const std::string type = format_type({scalar.base});
    switch (scalar.base) {
        case BaseType::boolean: return fmt::format("(({} & 1u) != 0u)", word);
        case BaseType::uint32: return fmt::format("({} * 0x10001u)", word);
        case BaseType::uint16: return fmt::format("uint16_t({} & 0xFFFFu)", word);
        case BaseType::uint64: return fmt::format("(uint64_t({}) * 0x300000001ul)", word);
        case BaseType::int16:
        case BaseType::int32:
        case BaseType::int64: return fmt::format("{}(int({} & 0x7FFFu) - 0x4000)", type, word);
        case BaseType::float32: return fmt::format("float({} & 0xFFFFFFu)", word);
        default: return fmt::format("{}(float({} & 0x7FFu))", type, word);
    }
}

/// Returns a `uint` that depends on every bit of `value` that `format_scalar_value` can set.
std::string format_scalar_word(BaseType base, const std::string& value) {
    if (base == BaseType::uint32) return value;
    if (base == BaseType::float32) return fmt::format("as_uint({})", value);
    if (is_floating_point(base)) return fmt::format("as_uint(float({}))", value);
    if (get_bit_count(base) == 64) return fmt::format("(uint(uint64_t({0}) >> 32ul) + uint(uint64_t({0})))", value);
    return fmt::format(fmt::runtime(base == BaseType::int16 ? "uint(int({}))" : "uint({})"), value);
}

std::string format_checksum(std::span<const DataScalar> scalars,
                            const std::function<std::string(const DataScalar&)>& get_value) {
    std::string sum;
    for (const DataScalar& scalar : scalars) {
        sum += (sum.empty() ? "" : " + ") + format_scalar_word(scalar.base, get_value(scalar));
        if (scalar.index > 0) sum += fmt::format(" * {}u", 2 * scalar.index + 1);
    }
    return sum;
}

std::string format_keyed_block(const RuleContext& context, std::string_view key, std::string_view statements) {
    return context.expand(fmt::format("{{ uint key_$id = {}; {} }}", key, statements));
}

}  // namespace

DataType generate_data_type(RuleContext& context, std::uint32_t max_scalar_count) {
    return make_data_type(context.module, TypeGenerator(context).generate(max_scalar_count));
}

DataType generate_data_type(RuleContext& context) {
    return generate_data_type(context, get_max_scalar_count(context));
}

DataType generate_indexable_type(RuleContext& context) {
    return make_data_type(context.module, TypeGenerator(context).generate_indexable(get_max_scalar_count(context)));
}

std::string format_scalar_stores(const RuleContext& context, std::span<const DataScalar> scalars,
                                 std::string_view variable, std::string_view key) {
    std::string statements;
    for (const DataScalar& scalar : scalars)
        statements += fmt::format("{}{} = {}; ", variable, scalar.path, format_scalar_value(scalar));
    return format_keyed_block(context, key, statements);
}

std::string format_store(RuleContext& context, const DataType& data, std::string_view variable, std::string_view key) {
    if (!context.choose_one_in(2)) return format_scalar_stores(context, data.scalars, variable, key);
    return context.expand("{ $type staged_$id; $stores $variable = staged_$id; }",
                          {{"type", data.type},
                           {"stores", format_scalar_stores(context, data.scalars, "staged_$id", key)},
                           {"variable", context.expand(variable)}});
}

std::string format_check(const RuleContext& context, std::span<const DataScalar> scalars, std::string_view variable,
                         std::string_view key) {
    return format_keyed_block(context, key, format_check(context, scalars, variable, format_scalar_value));
}

std::string format_check(const RuleContext& context, std::span<const DataScalar> scalars, std::string_view variable,
                         const std::function<std::string(const DataScalar&)>& get_expected) {
    const auto get_actual = [&](const DataScalar& scalar) { return std::string(variable) + scalar.path; };
    return context.expand(fmt::format("check_word(${{id}}u, {}, {});", format_checksum(scalars, get_expected),
                                      format_checksum(scalars, get_actual)));
}

}  // namespace rayfuzz::shaders
