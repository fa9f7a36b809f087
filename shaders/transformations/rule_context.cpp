#include "shaders/transformations/rule_context.h"

#include <fmt/format.h>

#include "base/hash.h"

namespace rayfuzz::shaders {

RuleContext::RuleContext(ShaderProgram& edited_program, std::size_t index)
    : program(edited_program),
      module(program.module),
      shape(program.shape),
      parameters(program.request.program.transformations[index]),
      call_graph(module),
      index_(index) {}

std::uint32_t RuleContext::choose_below(std::size_t count) {
    return parameters.seed == 0 ? 0 : static_cast<std::uint32_t>(mix_hash(parameters.seed, choice_count_++) % count);
}

std::string RuleContext::make_name(const std::string& stem) {
    const std::uint32_t count = name_counts_[stem]++;
    return count == 0 ? fmt::format("{}_{}", stem, index_) : fmt::format("{}_{}_{}", stem, index_, count);
}

std::string RuleContext::expand(std::string_view text, Placeholders placeholders) const {
    const std::string key = fmt::format("get_invocation_number() + {}u", parameters.seed % 251 + 1);
    placeholders.insert({{"id", index_},
                         {"key", "(" + key + ")"},
                         {"zero", "get_runtime_zero()"},
                         {"opaque_key", "(" + key + " + get_runtime_zero())"}});
    return expand_placeholders(text, placeholders);
}

Block RuleContext::parse(std::string_view text, Placeholders placeholders) const {
    return parse_block(expand(text, std::move(placeholders)));
}

void RuleContext::declare(std::string_view text, Placeholders placeholders) {
    Module added;
    add_declarations(added, expand(text, std::move(placeholders)));
    std::ranges::move(added.structs, std::back_inserter(module.structs));
    std::ranges::move(added.globals, std::back_inserter(module.globals));
    std::ranges::move(added.functions, std::back_inserter(pending_functions_));
}

void RuleContext::add_pending_functions() {
    std::ranges::move(pending_functions_, std::back_inserter(module.functions));
    pending_functions_.clear();
}

}  // namespace rayfuzz::shaders
