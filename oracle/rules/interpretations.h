// Each ambiguity has two interpretations. The oracle accepts the allowed ones, and a pin restricts it to one.
#pragma once

#include <array>
#include <string_view>

#include "scene/ambiguity.h"
#include "scene/trace.h"

namespace rayfuzz {

/// The usual interpretation is the one that the specification requires or, if it is open, the likelier one.
enum class InterpretationKind : std::uint8_t { usual, other };

struct Interpretation {
    std::string_view name;
    std::string_view statement;
    std::string_view source;  ///< A heading of the DXR spec, or else the title of another document.
    bool in_dxr_spec = true;
};

enum class AmbiguityStatus : std::uint8_t {
    open,
    partly_settled,
    settled,              ///< The DXR specification requires the usual interpretation.
    not_a_spec_question,  ///< The doubt comes from a reference page, or from a difference between DXR and Vulkan.
};

NameTable<AmbiguityStatus> get_name_table(AmbiguityStatus);

struct AmbiguityDescription {
    Ambiguity ambiguity;
    std::string_view title;
    std::array<Interpretation, 2> interpretations;
    AmbiguityStatus status = AmbiguityStatus::open;
    std::string_view ruling;  ///< What the specifications require, and in which sections.
    /// Whether the other interpretation is accepted by default. Otherwise only a pin allows it. For a partly settled
    /// ambiguity, this applies only to the part that `ruling` leaves open.
    bool open_in_dxr = false;
    bool open_in_vulkan = false;

    /// Returns whether the specification leaves at least a part of the question open.
    bool is_open() const { return status <= AmbiguityStatus::partly_settled; }

    const Interpretation& get_interpretation(InterpretationKind kind) const {
        return interpretations[static_cast<std::size_t>(kind)];
    }
};

const AmbiguityDescription& get_description(Ambiguity ambiguity);

struct Pins {
    Ambiguities usual, other;

    /// Parses "QUESTION=READING". Throws InputError.
    void add(std::string_view pin);
    void add(Ambiguity ambiguity, InterpretationKind kind);
};

class AllowedInterpretations {
public:
    AllowedInterpretations() = default;
    AllowedInterpretations(const Recording& recording, const Pins& pins);

    bool allows(Ambiguity ambiguity, InterpretationKind kind) const {
        return (kind == InterpretationKind::usual ? usual_ : other_).has(ambiguity);
    }
    bool requires_other(Ambiguity ambiguity) const { return !usual_.has(ambiguity); }
    /// Returns the ambiguities for which both interpretations are allowed.
    Ambiguities get_open() const { return usual_ & other_; }

    AllowedInterpretations with_pin(Ambiguity ambiguity, InterpretationKind kind) const;
    /// Pins each open ambiguity to its usual interpretation.
    AllowedInterpretations with_usual_pins() const;

private:
    Ambiguities usual_ = Ambiguities::all();
    Ambiguities other_;
};

/// Wraps AllowedInterpretations, and records the ambiguities that a check consulted.
class InterpretationTracker {
public:
    explicit InterpretationTracker(const AllowedInterpretations& interpretations = {})
        : interpretations_(interpretations) {}

    const AllowedInterpretations& get_allowed() const { return interpretations_; }
    Ambiguities get_consulted() const { return consulted_; }

    bool allows(Ambiguity ambiguity, InterpretationKind kind) {
        consulted_.add(ambiguity);
        return interpretations_.allows(ambiguity, kind);
    }

    bool requires_other(Ambiguity ambiguity) const { return interpretations_.requires_other(ambiguity); }

private:
    AllowedInterpretations interpretations_;
    Ambiguities consulted_;
};

}  // namespace rayfuzz
