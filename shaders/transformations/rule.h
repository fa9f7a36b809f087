// A rule implements one transformation type: a precondition, and an edit that keeps every logged value.
#pragma once

#include "shaders/transformations/sites.h"

namespace rayfuzz::shaders {

// In bytes. The first is the limit of both APIs.
inline constexpr std::uint32_t max_attribute_size = 32, max_payload_size = 1024, max_record_size = 128;

struct Rule {
    TransformationType type;
    /// Returns false, and changes nothing, if the precondition does not hold.
    std::function<bool(RuleContext&)> apply;
};

/// The rule edits one of the sites that `find_candidates` returns, and so applies if there are any.
Rule make_site_rule(TransformationType type, std::vector<Site> (*find_candidates)(RuleContext&),
                    void (*edit)(RuleContext&, const Site&));
/// A null `is_applicable` means that the rule always applies.
Rule make_program_rule(TransformationType type, bool (*is_applicable)(const RuleContext&), void (*edit)(RuleContext&));

/// Every type but `specialize` has a rule.
const Rule& get_rule(TransformationType type);

// `get_NAME_rules` is defined in NAME_rules.cpp.
std::vector<Rule> get_payload_rules();
std::vector<Rule> get_attribute_rules();
std::vector<Rule> get_callable_rules();
std::vector<Rule> get_data_rules();
std::vector<Rule> get_liveness_rules();
std::vector<Rule> get_builtin_rules();
std::vector<Rule> get_auxiliary_call_rules();
std::vector<Rule> get_control_flow_rules();
std::vector<Rule> get_restructuring_rules();
std::vector<Rule> get_query_storage_rules();
std::vector<Rule> get_auxiliary_query_rules();
std::vector<Rule> get_launch_rules();
std::vector<Rule> get_constant_rules();
std::vector<Rule> get_pipeline_rules();
std::vector<Rule> get_hit_object_rules();
std::vector<Rule> get_hit_object_accessor_rules();

}  // namespace rayfuzz::shaders
