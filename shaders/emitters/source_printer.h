// What the GLSL and the HLSL emitter share.
#pragma once

#include "shaders/emitters/emit.h"
#include "shaders/ir/printer.h"
#include "shaders/ir/visit.h"

namespace rayfuzz::shaders {

/// Prints one compilation unit.
class SourcePrinter : public Printer {
public:
    SourcePrinter(const ShaderProgram& program, const std::vector<const Function*>& entry_points);

    /// Returns the preamble, the structs, the globals and the functions that the entry points use.
    std::string format_source() const;

protected:
    virtual std::string format_preamble() const = 0;
    virtual std::string format_global(const Global& global) const = 0;
    /// Returns the declarations that the spellings of the used intrinsics need.
    virtual std::string format_support() const = 0;
    virtual std::string format_finite_literal(const Expression& literal) const = 0;
    virtual std::string format_ray_flags(RayFlags flags) const = 0;

    std::string format_literal(const Expression& literal) const final;
    std::string format_label(const std::string&) const final { return {}; }
    std::string format_spelling_field(std::string_view field, const Expression& call) const override;

    /// Returns "type name" or "type name = value". A specialization constant gets its default value.
    std::string format_global_variable(const Global& global) const;
    /// Returns the index of `global` among the globals whose storage satisfies `predicate`.
    std::size_t get_global_index(const Global& global, bool (*predicate)(Storage)) const;
    std::size_t get_constant_id(const Global& global) const;

    const ShaderProgram& program_;
    const Usage usage_;
    const ShaderFeatures features_;
};

std::vector<ShaderSource> emit_glsl(const ShaderProgram& program);
std::vector<ShaderSource> emit_hlsl(ShaderProgram program);

}  // namespace rayfuzz::shaders
