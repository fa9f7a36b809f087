// The identity of a bug: its symptom and its trigger. With the target's name, it is the same for every seed and path.
#pragma once

#include "base/name_table.h"
#include "execution/failure.h"

namespace rayfuzz {

/// What is wrong. Triage prefers the earlier values, because they describe a bug more exactly.
enum class Symptom : std::uint8_t {
    wrong_instance_index,
    wrong_geometry_index,
    wrong_primitive_index,
    wrong_value,  ///< The rule says which value.
    lost_hit,
    extra_invocation,
    wrong_history,  ///< Any other illegal sequence of events. The rule says which.
    crash,
    hang,
};
NameTable<Symptom> get_name_table(Symptom);

enum class Reproducibility : std::uint8_t { always, sometimes, never };
NameTable<Reproducibility> get_name_table(Reproducibility);

struct Signature {
    FailureKind kind = FailureKind::wrong_result;
    Rule rule = Rule::trace_sound;
    Symptom symptom = Symptom::extra_invocation;
    /// The features that the minimized case cannot lose, without the ordinary ones.
    Features trigger;
    /// Other triggers, whose cases still failed after they were rewritten to have `trigger`, or the other way round.
    std::vector<Features> variants;
    /// Rules of other symptoms that cases with the same trigger have shown.
    Rules other_rules;
    /// Set if the bug affects only this type of primitive.
    std::optional<PrimitiveKind> primitive_type;
    /// Set if a wrong value was seen only in this stage of `api`.
    std::optional<Stage> stage;
    Api api = Api::pipeline;
    std::string api_call;                 ///< In progress at a crash or hang.
    std::vector<std::string> top_frames;  ///< Of a crash, without what changes between builds of a driver.
    std::string assertion;                ///< The check that the driver printed before a crash, likewise.
    Reproducibility reproducibility = Reproducibility::always;
    /// The result depends on the contents of memory that the driver should not read.
    bool reads_undefined_memory = false;

    /// False for a stored signature that has only a rule. Its symptom is then derived from that rule.
    bool is_symptom_known = true;

    static constexpr std::size_t top_frame_count = 3;

    bool is_fatal() const { return kind == FailureKind::crash || kind == FailureKind::hang; }
    /// An unstable bug has no fixed symptom: the same trigger loses a hit in one run and crashes in the next.
    bool is_unstable() const { return reads_undefined_memory || reproducibility == Reproducibility::sometimes; }

    /// Returns `trigger` followed by its variants.
    std::vector<Features> get_trigger_sets() const;
    void add_variant(Features variant);
    /// Takes from `earlier` what a single failure cannot show: variants, other rules and stability.
    void copy_history(const Signature& earlier);

    /// Returns a name for directories and baseline entries. Only the name in `target_spec` contributes.
    std::string get_id(std::string_view target_spec) const;
    /// Returns a title such as "InstanceID() is wrong in closest hit, given a mirrored instance".
    std::string get_title() const;
};

/// Returns the symptom that a violation of `rule` shows, unless a wrong index caused it.
Symptom get_symptom(Rule rule);

/// Returns whether the symptom concerns which hits are found, or a value that follows from that.
bool is_about_traversal(const Signature& signature);

/// Returns whether two crashes or hangs happen at the same place. It is true for two wrong results.
bool has_same_crash_site(const Signature& a, const Signature& b);

/// Ignores the stage, the primitive type, and the difference between a wrong result and a precision failure.
bool has_same_symptom(const Signature& a, const Signature& b);
bool shares_trigger(const Signature& a, const Signature& b);

/// Returns whether the two belong in one finding. They have the same trigger, and symptoms that one bug can have.
bool is_same_bug(const Signature& a, const Signature& b);
/// Returns whether `other` has the trigger of `known`, and a symptom, stage and primitive type that `known` includes. A
/// superset of the known trigger does not match, except between precision failures.
bool matches_signature(const Signature& known, const Signature& other);
/// Returns whether `other` contains the trigger of `known`, and so could minimize to it. This is not proof.
bool may_minimize_to(const Signature& other, const Signature& known);

/// The order in which triage chooses among the signatures of one bug.
bool is_simpler(const Signature& a, const Signature& b);

}  // namespace rayfuzz
