// The shader IR: a syntax tree with value semantics, in which declarations are referred to by name. docs/shaders.md
// describes its text form.
#pragma once

#include <stdexcept>

#include "scene/transformation.h"
#include "shaders/ir/type.h"

namespace rayfuzz::shaders {

using ShaderStages = EnumSet<ShaderStage, static_cast<std::size_t>(ShaderStage::fragment) + 1>;

constexpr bool is_ray_tracing_stage(ShaderStage stage) {
    return stage <= ShaderStage::callable;
}

/// Invalid IR. It is a defect of rayfuzz, and never a finding.
struct IrError : std::logic_error {
    using std::logic_error::logic_error;
};

enum class ExpressionKind : std::uint8_t {
    literal,    ///< A scalar with `type` and `bits`. `name` is an optional comment.
    variable,   ///< `name`
    member,     ///< `operands[0].name`, which is a struct field or a swizzle.
    index,      ///< `operands[0][operands[1]]`
    unary,      ///< `name` is the operator: - ! ~
    binary,     ///< `name` is the operator, as in C.
    select,     ///< `operands[0] ? operands[1] : operands[2]`
    construct,  ///< `type(operands)`: a conversion, or a vector, matrix, struct or array made of its elements.
    call,       ///< `name(operands)`, where `name` is a function or an intrinsic.
};

struct Expression {
    ExpressionKind kind = ExpressionKind::literal;
    std::string name;
    std::vector<Expression> operands;
    Type type;               ///< The parser sets it for `literal` and `construct`, and `check_module` for the rest.
    std::uint64_t bits = 0;  ///< Zero-extended. A `float16_t` literal holds the bits of the equal `float`.

    bool is_call_of(std::string_view callee) const { return kind == ExpressionKind::call && name == callee; }
    bool is_variable(std::string_view variable) const { return kind == ExpressionKind::variable && name == variable; }

    friend bool operator==(const Expression&, const Expression&) = default;
};

/// Truncates `bits` to the width of `base`.
Expression make_literal(BaseType base, std::uint64_t bits);
Expression make_uint(std::uint32_t value);
Expression make_float(float value);
Expression make_bool(bool value);
Expression make_variable(std::string name);

std::int64_t get_signed_value(const Expression& literal);
double get_floating_point_value(const Expression& literal);

/// `out` and `inout` parameters are copied in and out, except that opaque ones are references.
enum class Qualifier : std::uint8_t { none, out, inout, precise };

/// A local variable, a parameter or a struct field.
struct Variable {
    Type type;
    std::string name;
    Qualifier qualifier = Qualifier::none;

    bool is_output() const { return qualifier == Qualifier::out || qualifier == Qualifier::inout; }

    friend bool operator==(const Variable&, const Variable&) = default;
};

enum class StatementKind : std::uint8_t {
    declare,        ///< `variable`, with the initializer `expressions[0]` if there is one.
    assign,         ///< `expressions[0] operation= expressions[1]`
    call,           ///< `expressions[0]`, whose result is discarded.
    block,          ///< `blocks[0]`
    if_else,        ///< `if (expressions[0]) blocks[0] else blocks[1]`
    loop,           ///< `for (blocks[1]; expressions[0]; blocks[2]) blocks[0]`, with at most one statement in 1 and 2.
    do_while,       ///< `do blocks[0] while (expressions[0])`
    switch_cases,   ///< `blocks[i]` has the label `expressions[i + 1]`, and the last block is the default.
    break_out,      ///< Leaves a loop or a switch. Without it a case falls through, as in C.
    continue_loop,  ///< `continue`
    return_value,   ///< With `expressions[0]` unless the function returns void.
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
    StatementKind kind = StatementKind::block;
    std::vector<Expression> expressions;
    std::vector<Block> blocks;
    Variable variable;
    std::string operation;  ///< The binary operator of a compound assignment, or empty.
    std::string label;      ///< Written `@label` before the statement, so that transformations can find it.

    friend bool operator==(const Statement&, const Statement&) = default;
};

struct Function {
    std::string name;
    Type return_type;
    std::vector<Variable> parameters;
    Block body;
    std::optional<ShaderStage> stage;  ///< Set for an entry point, which returns void and has no parameters.
    /// An accessor reads the script or writes the log. Specialization replaces its body, so transformations leave it
    /// unchanged.
    bool is_accessor = false;

    friend bool operator==(const Function&, const Function&) = default;
};

/// The names of the enumerators are the keywords of the text form.
enum class Storage : std::uint8_t {
    constant,
    specialization,  ///< A 32-bit scalar specialization constant. Its initializer is the value that the host supplies.
    invocation,      ///< Private to one shader invocation.
    shared,          ///< Shared by a compute workgroup.
    // The rest up to `launch_constants` have struct types. An entry point may use at most one global of each of the
    // storage classes `incoming_payload`, `incoming_callable_data`, `hit_attributes` and `shader_record`.
    payload,
    incoming_payload,
    callable_data,
    incoming_callable_data,
    hit_attributes,     ///< Written by an intersection shader, and read by any-hit and closest-hit shaders.
    object_attributes,  ///< The attributes that go into or come out of a hit object.
    shader_record,
    launch_constants,
    input_buffer,
    output_buffer,
    coherent_buffer,
};
NameTable<Storage> get_name_table(Storage);

constexpr bool is_buffer(Storage storage) {
    return storage >= Storage::input_buffer;
}

constexpr bool is_read_only(Storage storage) {
    return storage <= Storage::specialization ||
           (storage >= Storage::shader_record && storage <= Storage::input_buffer);
}

struct Global {
    Storage storage = Storage::invocation;
    Type type;
    std::string name;
    std::optional<Expression> initializer;
    std::uint32_t binding = 0;  ///< Of a buffer.

    friend bool operator==(const Global&, const Global&) = default;
};

struct Struct {
    std::string name;  ///< Starts with an upper-case letter.
    std::vector<Variable> fields;

    friend bool operator==(const Struct&, const Struct&) = default;
};

/// All shaders of one pipeline. Functions and structs may be in any order. A global follows those that its
/// initializer uses.
struct Module {
    std::vector<Struct> structs;
    std::vector<Global> globals;
    std::vector<Function> functions;

    // `find_` returns null for an unknown name, and `get_` throws IrError.
    const Struct* find_struct(std::string_view name) const;
    const Global* find_global(std::string_view name) const;
    const Function* find_function(std::string_view name) const;
    const Struct& get_struct(std::string_view name) const;
    const Global& get_global(std::string_view name) const;
    const Function& get_function(std::string_view name) const;
    Struct& get_struct(std::string_view name);
    Global& get_global(std::string_view name);
    Function& get_function(std::string_view name);

    friend bool operator==(const Module&, const Module&) = default;
};

}  // namespace rayfuzz::shaders
