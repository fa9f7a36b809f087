// These names are stored in users' files, so a released name never changes.
#include <array>

#include "execution/failure.h"

namespace rayfuzz {

NameTable<FailureKind> get_name_table(FailureKind /*tag*/) {
    using enum FailureKind;
    static constexpr auto table = std::to_array<NamedValue<FailureKind>>({
        {wrong_result, "wrong_result"},
        {precision, "precision"},
        {crash, "crash"},
        {hang, "hang"},
    });
    return table;
}

}  // namespace rayfuzz
