// These names are stored in users' files, so a released name never changes.
#include <array>

#include "campaign/run.h"

namespace rayfuzz {

NameTable<Mode> get_name_table(Mode /*tag*/) {
    using enum Mode;
    static constexpr auto table = std::to_array<NamedValue<Mode>>({
        {fuzz, "fuzz"},
        {sweep, "sweep"},
        {guided, "guided"},
        {merge, "merge"},
    });
    return table;
}

NameTable<EntryState> get_name_table(EntryState /*tag*/) {
    using enum EntryState;
    static constexpr auto table = std::to_array<NamedValue<EntryState>>({
        {reproduced, "reproduced"},
        {gone, "gone"},
        {not_seen, "not_seen"},
    });
    return table;
}

NameTable<Activity> get_name_table(Activity /*tag*/) {
    using enum Activity;
    static constexpr auto table = std::to_array<NamedValue<Activity>>({
        {generating, "generating"},
        {compiling, "compiling"},
        {building, "building"},
        {tracing, "tracing"},
        {checking, "checking"},
        {replaying, "replaying"},
        {triage, "triage"},
        {other, "other"},
    });
    return table;
}

}  // namespace rayfuzz
