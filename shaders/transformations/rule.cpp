#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {

Rule make_site_rule(TransformationType type, std::vector<Site> (*find_candidates)(RuleContext&),
                    void (*edit)(RuleContext&, const Site&)) {
    return {type, [=](RuleContext& context) {
                const std::optional<Site> site = choose_site(context, find_candidates(context));
                if (site) edit(context, *site);
                return site.has_value();
            }};
}

Rule make_program_rule(TransformationType type, bool (*is_applicable)(const RuleContext&), void (*edit)(RuleContext&)) {
    return {type, [=](RuleContext& context) {
                if (is_applicable != nullptr && !is_applicable(context)) return false;
                edit(context);
                return true;
            }};
}

const Rule& get_rule(TransformationType type) {
    static const std::map<TransformationType, Rule> rules = [] {
        std::map<TransformationType, Rule> by_type;
        for (const auto get_rules :
             {get_payload_rules, get_attribute_rules, get_callable_rules, get_data_rules, get_liveness_rules,
              get_builtin_rules, get_auxiliary_call_rules, get_control_flow_rules, get_restructuring_rules,
              get_query_storage_rules, get_auxiliary_query_rules, get_launch_rules, get_constant_rules,
              get_pipeline_rules, get_hit_object_rules, get_hit_object_accessor_rules}) {
            for (const Rule& rule : get_rules()) by_type.emplace(rule.type, rule);
        }
        return by_type;
    }();
    return rules.at(type);
}

}  // namespace rayfuzz::shaders
