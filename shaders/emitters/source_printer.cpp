#include "shaders/emitters/source_printer.h"

#include <cmath>

#include "base/names.h"
#include "base/text.h"

namespace rayfuzz::shaders {

SourcePrinter::SourcePrinter(const ShaderProgram& program, const std::vector<const Function*>& entry_points)
    : program_(program),
      usage_(get_usage(program.module, entry_points)),
      features_(get_used_features(program, entry_points)) {}

std::string SourcePrinter::format_source() const {
    std::string text = format_preamble();
    for (const Struct* structure : usage_.structs) text += format_struct(*structure);
    for (const Global* global : usage_.globals) text += format_global(*global) + '\n';
    text += format_support();
    bool was_single_line = false;
    for (const Function* function : usage_.functions) {
        const std::string definition = format_function(*function);
        const bool is_single_line = definition.find('\n') + 1 == definition.size();
        text += (is_single_line && was_single_line ? "" : "\n") + definition;
        was_single_line = is_single_line;
    }
    return text;
}

// The compilers have no literal for these floats or flush it to zero, and the most negative integer is not a literal.
std::string SourcePrinter::format_literal(const Expression& literal) const {
    const BaseType base = literal.type.base;
    if (base == BaseType::float32 && literal.bits != 0 &&
        !std::isnormal(static_cast<float>(get_floating_point_value(literal))))
        return format_call({ExpressionKind::call, "as_float", {make_literal(BaseType::uint32, literal.bits)}});
    if (is_signed_integer(base) && literal.bits == std::uint64_t{1} << (get_bit_count(base) - 1)) {
        const Expression bits =
            make_literal(base == BaseType::int64 ? BaseType::uint64 : BaseType::uint32, literal.bits);
        return format_construct({ExpressionKind::construct, "", {bits}, literal.type});
    }
    return (literal.name.empty() ? "" : "/* " + literal.name + " */ ") + format_finite_literal(literal);
}

std::string SourcePrinter::format_spelling_field(std::string_view field, const Expression& call) const {
    if (field[0] != 'F') return Printer::format_spelling_field(field, call);
    const Expression& argument = call.operands.at(parse_unsigned(field.substr(1)).value());
    const RayFlags flags = RayFlags::from_bits(static_cast<unsigned>(argument.bits));
    RayFlags named_flags = get_all_flags<RayFlag>().without(RayFlag::coherent_rays_hint);
    named_flags.set(RayFlag::force_omm_2_state, features_.has(ShaderFeature::micromaps));
    const bool has_names =
        argument.kind == ExpressionKind::literal && !flags.empty() && flags.without(named_flags).empty();
    return has_names ? format_ray_flags(flags) : format_expression(argument);
}

std::string SourcePrinter::format_global_variable(const Global& global) const {
    std::string declarator = format_variable({global.type, global.name});
    if (!global.initializer) return declarator;
    const bool is_supplied_by_host = global.storage == Storage::specialization &&
                                     !program_.has_specialization_defaults &&
                                     program_.target.profile == Profile::vulkan;
    return declarator + " = " +
           format_expression(is_supplied_by_host ? make_literal(global.type.base, 0) : *global.initializer);
}

std::size_t SourcePrinter::get_global_index(const Global& global, bool (*predicate)(Storage)) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(program_.module.globals.data(), &global, predicate, &Global::storage));
}

std::size_t SourcePrinter::get_constant_id(const Global& global) const {
    return get_global_index(global, [](Storage storage) { return storage == Storage::specialization; });
}

std::vector<ShaderSource> emit_sources(const ShaderProgram& program) {
    return program.target.language == Language::glsl ? emit_glsl(program) : emit_hlsl(program);
}

}  // namespace rayfuzz::shaders
