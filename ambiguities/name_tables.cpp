// These names are stored in users' files, so a released name never changes.
#include <array>

#include "ambiguities/matrix.h"
#include "ambiguities/separation.h"

namespace rayfuzz {

NameTable<ObservedInterpretation> get_name_table(ObservedInterpretation /*tag*/) {
    using enum ObservedInterpretation;
    static constexpr auto table = std::to_array<NamedValue<ObservedInterpretation>>({
        {usual, "usual"},
        {other, "other"},
        {either, "either"},
        {neither, "neither"},
        {inconsistent, "inconsistent"},
        {cannot_run, "cannot_run"},
    });
    return table;
}

NameTable<Discovery::Type> get_name_table(Discovery::Type /*tag*/) {
    using enum Discovery::Type;
    static constexpr auto table = std::to_array<NamedValue<Discovery::Type>>({
        {shared_violation, "shared_violation"},
        {divergence, "divergence"},
        {silence, "silence"},
        {unused_freedom, "unused_freedom"},
    });
    return table;
}

NameTable<Freedom> get_name_table(Freedom /*tag*/) {
    using enum Freedom;
    static constexpr auto table = std::to_array<NamedValue<Freedom>>({
        {traversal_order, "traversal_order"},
        {rounding, "rounding"},
        {enlarged_aabb, "enlarged_aabb"},
        {distant_aabb, "distant_aabb"},
        {repeated_intersection, "repeated_intersection"},
        {repeated_any_hit, "repeated_any_hit"},
        {unrepeatable_order, "unrepeatable_order"},
        {barycentric_range, "barycentric_range"},
    });
    return table;
}

}  // namespace rayfuzz
