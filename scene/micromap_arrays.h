// The buffers in which D3D12, Vulkan and OptiX take the opacity micromaps of a case.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "scene/case.h"

namespace rayfuzz {

/// Has the layout of D3D12_RAYTRACING_OPACITY_MICROMAP_DESC, VkMicromapTriangleEXT and OptixOpacityMicromapDesc.
struct MicromapDescriptor {
    std::uint32_t byte_offset = 0;
    std::uint16_t level = 0, format = 0;

    friend bool operator==(const MicromapDescriptor&, const MicromapDescriptor&) = default;
};

/// One row of a histogram. Has the layout of D3D12_RAYTRACING_OPACITY_MICROMAP_HISTOGRAM_ENTRY and VkMicromapUsageEXT.
struct MicromapUsage {
    std::uint32_t count = 0, level = 0, format = 0;

    friend bool operator==(const MicromapUsage&, const MicromapUsage&) = default;
};

/// The input of one array build. It has at least one entry.
struct MicromapArray {
    std::vector<std::byte> data;
    std::vector<MicromapDescriptor> descriptors;
    std::vector<MicromapUsage> histogram;  ///< Counts `descriptors`.
};

/// The input that links one geometry to an array.
struct MicromapBinding {
    /// An index into `MicromapArrays::arrays`. It is absent if the geometry has only special indices and `base` is 0.
    std::optional<std::uint32_t> array;
    MicromapIndexFormat index_format = MicromapIndexFormat::none;
    std::vector<std::byte> indices;  ///< Tightly packed. Empty if `index_format` is `none`.
    std::uint32_t base_location = 0;
    std::vector<MicromapUsage> usage;  ///< Counts the triangles that have no special index.
};

struct MicromapArrays {
    struct GeometryBindings {
        MicromapBinding initial;  ///< For the first build and every update but the last.
        MicromapBinding current;  ///< For the last update. Equals `initial` unless the linkage is `updated`.
    };
    std::vector<MicromapArray> arrays;  ///< Each is built and copied as `Case::micromap_build` specifies.
    /// Indexed by BLAS and then by geometry. A geometry without a linkage has nullopt.
    std::vector<std::vector<std::optional<GeometryBindings>>> bindings;
};

/// `scene` must be valid.
MicromapArrays pack_micromap_arrays(const Case& scene);

/// Gives `geometry.linkage->micromaps` the form in which a saved case loads: distinct, used, and in the order of first
/// use. The array layout is then the same before and after saving.
void normalize_micromaps(Geometry& geometry);
/// Normalizes each geometry, and resets the options that lack the update or the linkage that they apply to.
void normalize_micromaps(Case& scene);

/// Returns the indices of the elements of `geometry.linkage->micromaps` that a triangle selects, in ascending order.
std::vector<MicromapIndex> get_used_micromaps(const Geometry& geometry);

/// Returns the micromaps that `geometry` adds to its array, in order. Without an index buffer, each triangle has its
/// own entry.
std::vector<MicromapIndex> get_array_entries(const Geometry& geometry);

}  // namespace rayfuzz
