#pragma once

#include <string>
#include <string_view>

#include "scene/ambiguity.h"

namespace rayfuzz {

/// The revisions that every passage was read in.
inline constexpr std::string_view dxr_spec_revision = "v1.44";
inline constexpr std::string_view vulkan_spec_revision = "1.4.360";

/// The part of the DXR specification that an issue draft is about.
struct SpecPassage {
    std::string section;    ///< A heading of the specification.
    std::string statement;  ///< What the text says today.
    std::string wording;    ///< The proposed addition.
};

/// Returns the proposed addition that settles `ambiguity`.
std::string_view get_proposed_wording(Ambiguity ambiguity);

}  // namespace rayfuzz
