#include "targets/reference/reference.h"

#include <ranges>

#include <fmt/format.h>

#include "base/input_error.h"
#include "base/names.h"
#include "platform/core/api_call.h"

namespace rayfuzz {
namespace {

using reference::Behaviour;
using reference::Fault;

std::string format_device_name(std::span<const Fault* const> faults) {
    std::string name = "rayfuzz reference traverser";
    for (const Fault* fault : faults)
        name += fmt::format("{}{}", fault == faults[0] ? " with the fault " : "+", fault->name);
    return name;
}

class ReferenceTarget final : public Target {
public:
    ReferenceTarget(const Behaviour& behaviour, std::uint32_t seed)
        : behaviour_(behaviour),
          chooser_(seed),
          info_{.device = format_device_name(behaviour.faults),
                .driver = "rayfuzz " RAYFUZZ_VERSION,
                // Differently seeded traversers count as independent implementations in tests.
                .implementation = fmt::format("reference {}", seed),
                .capabilities = Capabilities::of({.profile = behaviour.profile, .api = behaviour.api}),

                .memory_limit_bytes = std::uint64_t{512} << 20} {
        // A planted hang is detected with a shorter timeout than the default.
        if (std::ranges::count(behaviour.faults, reference::Effect::hang, &Fault::effect) > 0)
            info_.timeout = std::chrono::milliseconds(1500);
        info_.capabilities.supported |= get_extended_input_features(behaviour.profile) | get_micromap_features() |
                                        Features{Feature::position_fetch};
        // There are no shaders to transform, so a transformation only activates planted faults.
        for (const TransformationType type : get_all_values<TransformationType>()) {
            if (applies_to(type, behaviour.api)) info_.capabilities.supported.add(get_feature(type));
        }
    }

    const TargetInfo& info() const override { return info_; }

    void run(std::span<const Case> cases, std::span<Trace> traces) override {
        for (std::size_t i = 0; i < cases.size(); ++i) {
            const ApiCallScope scope("TraceRay");
            start_phase();
            reference::Traverser traverser(cases[i], behaviour_);
            end_phase(&PhaseTimes::build);
            traces[i].reset(info_.capabilities.recording);
            for (std::size_t ray = 0; ray < cases[i].rays.size(); ++ray) {
                traverser.trace(ray, chooser_, traces[i].events);
                traces[i].end_ray();
            }
            end_phase(&PhaseTimes::trace);
        }
    }

private:
    Behaviour behaviour_;
    reference::RandomChooser chooser_;
    TargetInfo info_;
};

const Fault& get_fault_by_name(const std::string& name) {
    std::vector<std::string_view> names;
    for (const Fault& fault : reference::get_planted_faults()) {
        if (fault.name == to_lower(name)) return fault;
        names.push_back(fault.name);
    }
    throw InputError(fmt::format("unknown fault \"{}\"{}", name, format_suggestion(name, names)));
}

}  // namespace

std::unique_ptr<Target> make_reference_target(const Behaviour& behaviour, std::uint32_t seed) {
    return std::make_unique<ReferenceTarget>(behaviour, seed);
}

std::unique_ptr<Target> open_reference_target(std::string_view options) {
    const TargetOptions parsed_options(options, {"fault", "api", "profile", "other", "seed"});
    Behaviour behaviour;
    if (const auto names = parsed_options.get_text("fault")) {
        if (names->empty()) throw InputError("write fault=NAME, or fault=NAME+NAME for several");
        for (const auto name : std::views::split(*names, '+'))
            behaviour.faults.push_back(&get_fault_by_name({name.begin(), name.end()}));
        behaviour.api = behaviour.faults.back()->api;
    }
    if (const auto api = parsed_options.get_text("api")) behaviour.api = parse_name<Api>(*api);
    if (const auto profile = parsed_options.get_text("profile")) behaviour.profile = parse_name<Profile>(*profile);
    const std::string ambiguity_names = parsed_options.get_text("other").value_or("");
    for (const auto name : std::views::split(ambiguity_names, '+'))
        behaviour.other_interpretations.add(parse_name<Ambiguity>({name.begin(), name.end()}));
    return make_reference_target(behaviour, parsed_options.get_number("seed").value_or(0));
}

bool for_each_legal_trace(const Case& scene, std::size_t ray_index, const Behaviour& behaviour,
                          std::uint32_t max_repeat_count, const std::function<bool(std::span<const Event>)>& visit) {
    reference::Traverser traverser(scene, behaviour);
    reference::ExhaustiveChooser chooser(max_repeat_count);
    std::vector<Event> events;
    do {
        events.clear();
        traverser.trace(ray_index, chooser, events);
        if (!visit(events)) return false;
    } while (chooser.advance());
    return true;
}

}  // namespace rayfuzz
