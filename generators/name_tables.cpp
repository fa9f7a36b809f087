// These names are stored in users' files, so a released name never changes.
#include <array>

#include "generators/relations.h"

namespace rayfuzz {

NameTable<Relation> get_name_table(Relation /*tag*/) {
    using enum Relation;
    static constexpr auto table = std::to_array<NamedValue<Relation>>({
        {repeat, "repeat"},
        {inactive_primitive, "inactive_primitive"},
        {masked_instance, "masked_instance"},
        {compaction, "compaction"},
        {coherence_hint, "coherence_hint"},
        {winding, "winding"},
    });
    return table;
}

}  // namespace rayfuzz
