#include "shaders/transformations/hit_objects.h"

#include <fmt/format.h>

namespace rayfuzz::shaders {
namespace {

bool uses_intrinsic(const Module& module, const std::function<bool(const Intrinsic&)>& predicate) {
    return std::ranges::any_of(get_usage(module, get_entry_points(module)).intrinsics,
                               [&](const std::string& name) { return predicate(*find_intrinsic(name)); });
}

}  // namespace

bool can_use_ext_hit_objects(const RuleContext& context) {
    return context.program.target.features.has(ShaderFeature::hit_objects_ext) &&
           !uses_intrinsic(context.module, [](const Intrinsic& used) { return used.signature.name.ends_with("_nv"); });
}

bool can_use_nv_hit_objects(const RuleContext& context) {
    return !uses_intrinsic(context.module,
                           [](const Intrinsic& used) { return used.feature == ShaderFeature::hit_objects_ext; });
}

std::string format_hit_object_state(const std::string& object) {
    return fmt::format(
        "(uint(is_hit_object_hit({0})) + 2u * uint(is_hit_object_miss({0})) + 4u * uint(is_hit_object_nop({0})))",
        object);
}

void trace_with_hit_objects(RuleContext& context) {
    edit_sites(find_primary_calls(context, {"trace_ray"}), [&](const Site& site) {
        Expression& call = get_call(site);
        const Placeholders placeholders = {{"flags", call.operands[1]},
                                           {"payload", call.operands.back()},
                                           {"is_probe", context.program.request.is_transformed_probe},
                                           {"skip", RayFlags(RayFlag::skip_closest_hit_shader).bits()}};
        call.name = "trace_hit_object";
        call.operands.insert(call.operands.begin(), make_variable(context.expand("traced_$id")));
        // No specification says whether an invocation honors the trace's SKIP_CLOSEST_HIT_SHADER flag.
        wrap_call(context, site, R"(
            HitObject traced_$id;
            $call
#if !is_probe
            if (!is_hit_object_hit(traced_$id) || ($flags & ${skip}u) == 0u)
#endif
                invoke_hit_object(traced_$id, $payload);)",
                  placeholders);
    });
}

}  // namespace rayfuzz::shaders
