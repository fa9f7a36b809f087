// The state of one application of a rule.
#pragma once

#include "shaders/ir/parser.h"
#include "shaders/program/program.h"
#include "shaders/transformations/call_graph.h"

namespace rayfuzz::shaders {

class RuleContext {
public:
    /// `index` selects the transformation in the list of `edited_program`.
    RuleContext(ShaderProgram& edited_program, std::size_t index);

    /// Returns a number below `count` that depends on the transformation's seed. The seed 0 always gives 0, so the
    /// first option of a choice is the simplest.
    std::uint32_t choose_below(std::size_t count);
    bool choose_one_in(std::size_t count) { return choose_below(count) == count - 1; }

    template <class T>
    T choose_from(const std::vector<T>& options) {
        return options[choose_below(options.size())];
    }

    /// Returns `stem` with the transformation's index, and with a count if this context returned that name before.
    std::string make_name(const std::string& stem);

    /// These three add to `placeholders`:
    /// - `$id`, the transformation's index, for `check_word` and for unique names;
    /// - `$key`, a `uint` that differs between launched rays and is the same in all shaders of one ray;
    /// - `$zero`, a `uint` that is 0, which no compiler can know;
    /// - `$opaque_key`, their sum. A check of data from `$opaque_key` against `$key` cannot be folded.
    std::string expand(std::string_view text, Placeholders placeholders = {}) const;
    Block parse(std::string_view text, Placeholders placeholders = {}) const;
    /// Adds structs and globals at once. Functions are pending, so that sites stay valid.
    void declare(std::string_view text, Placeholders placeholders = {});

    void declare(Function function) { pending_functions_.push_back(std::move(function)); }
    void add_pending_functions();

    ShaderProgram& program;
    Module& module;
    PipelineShape& shape;
    const Transformation parameters;
    const CallGraph call_graph;  ///< Of the module before this rule's edits.
    /// If there are any, each generated type has at least one scalar of these types.
    std::vector<BaseType> required_scalar_types;

private:
    std::size_t index_;
    std::uint64_t choice_count_ = 0;
    std::map<std::string, std::uint32_t> name_counts_;
    std::vector<Function> pending_functions_;
};

}  // namespace rayfuzz::shaders
