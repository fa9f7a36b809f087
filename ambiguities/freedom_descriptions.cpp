#include "ambiguities/freedoms.h"

namespace rayfuzz {

const FreedomDescription& get_description(Freedom freedom) {
    using enum Freedom;
    static const std::map<Freedom, FreedomDescription> descriptions{
        {traversal_order,
         {"Any-hit shaders may run out of distance order",
          {"Any hit shaders", "The order of the any hit shaders along a ray is undefined.",
           "Any hit shaders are invoked in order of increasing t."}}},
        {rounding,
         {"A triangle's t need not be correctly rounded",
          {"Top-left rule", "Implementations need not give exactly the same results as each other.",
           "The t of a triangle intersection is the exact value, rounded to the nearest float."}}},
        {enlarged_aabb,
         {"An intersection shader may run for an AABB that the ray misses",
          {"AABB volume", "An implementation may replace an AABB by a larger volume.",
           "The intersection shader is invoked only for rays that intersect the AABB, to within rounding."}}},
        {distant_aabb,
         {"An intersection shader may run for an AABB outside the ray extents",
          {"TraceRay control flow", "A primitive outside the current ray extents may or may not be enumerated.",
           "An AABB outside the current ray extents is not enumerated, to within rounding."}}},
        {repeated_intersection,
         {"An intersection shader may run twice for one AABB",
          {"Minor intersection shader details", "An intersection shader may run redundantly for a ray and a primitive.",
           "An intersection shader is invoked at most once for each ray and primitive."}}},
        {repeated_any_hit,
         {"An any-hit shader may run twice for one triangle",
          {"Preservation of triangle set",
           "Without NO_DUPLICATE_ANYHIT_INVOCATION, any hit may be invoked several times for a ray and a primitive.",
           "An any hit shader is invoked at most once for each ray and triangle."}}},
        {unrepeatable_order,
         {"Identical rays may run their shaders in different orders in Vulkan",
          {"Determinism based on fixed acceleration structure build input",
           "DXR requires the same order for identical rays. Vulkan gives no guarantee of order between candidates.",
           "Identical rays that are traced against the same acceleration structure find their intersection candidates "
           "in the same order."},
          false}},
        {barycentric_range,
         {"Barycentrics may lie outside the triangle",
          {"Intersection attributes structure",
           "The barycentrics are the weights of the second and third vertices. No range is stated, although shaders "
           "index textures and micromaps with them.",
           "Both barycentrics are at least 0, and their sum in 32-bit floating point is at most 1."},
          false}},
    };
    return descriptions.at(freedom);
}

}  // namespace rayfuzz
