// The statements that rules edit, and the edits that many rules share.
#pragma once

#include <algorithm>

#include "shaders/transformations/rule_context.h"

namespace rayfuzz::shaders {

/// Returns the call of a statement of the form `f(...);`, `x = f(...);` or `T x = f(...);`, and otherwise null.
const Expression* find_statement_call(const Statement& statement);
Expression* find_statement_call(Statement& statement);
/// Returns the call at a site that has one.
inline Expression& get_call(const Site& site) {
    return *find_statement_call(site.get_statement());
}

ShaderStages get_site_stages(const RuleContext& context, const Site& site);

/// Returns the statements that satisfy `predicate` and that a shader reaches.
std::vector<Site> find_reachable_sites(RuleContext& context, const std::function<bool(const Statement&)>& predicate);
/// Returns the calls of ray tracing intrinsics, and of the functions that reach one.
std::vector<Site> find_ray_tracing_calls(RuleContext& context);
/// The same without IgnoreHit and AcceptHitAndEndSearch.
std::vector<Site> find_returning_calls(RuleContext& context);
/// Returns the calls of `callees` that serve the case's rays. Rules label the calls that they add `@auxiliary`.
std::vector<Site> find_primary_calls(RuleContext& context, const std::vector<std::string_view>& callees);
/// Returns the loops that call Proceed for the case's rays.
std::vector<Site> find_traversal_loops(RuleContext& context);
/// Returns the statements before which a rule can insert code that is valid in `stages`. None is in a miss shader that
/// a rule added, so inserted traces do not nest.
std::vector<Site> find_insertion_points(RuleContext& context, ShaderStages stages);

/// Selects a candidate by the transformation's `stage` and `site`. The selection is the same if other candidates are
/// removed, so the minimizer can drop an unrelated transformation without moving this one.
std::optional<Site> choose_site(const RuleContext& context, std::vector<Site> candidates);

/// Returns the statements that replace the call statement `statement`: a block of `text`, in which `$call` is the call.
Block wrap_call(const RuleContext& context, Statement statement, std::string_view text, Placeholders placeholders = {});
void wrap_call(const RuleContext& context, const Site& site, std::string_view text, Placeholders placeholders = {});

/// Calls `edit` for each site, in the order that keeps the remaining ones valid.
void edit_sites(const std::vector<Site>& sites, const std::function<void(const Site&)>& edit);

void prepend_statements(Function& function, Block statements);
void append_statements(Function& function, Block statements);

}  // namespace rayfuzz::shaders
