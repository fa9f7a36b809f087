#include "scene/micromap_arrays.h"

#include <map>
#include <utility>

namespace rayfuzz {
namespace {

void count_usage(std::vector<MicromapUsage>& histogram, const Micromap& micromap) {
    const auto format = static_cast<std::uint32_t>(micromap.format);
    const auto row = std::ranges::find_if(
        histogram, [&](const MicromapUsage& usage) { return usage.level == micromap.level && usage.format == format; });
    if (row == histogram.end())
        histogram.push_back({1, micromap.level, format});
    else
        ++row->count;
}

/// Each byte is filled from its lowest bit.
void append_array_entry(MicromapArray& array, const Micromap& micromap, bool is_inverted) {
    const std::size_t offset = array.data.size();
    const auto bit_count = static_cast<std::uint32_t>(micromap.format);
    array.descriptors.push_back({static_cast<std::uint32_t>(offset), static_cast<std::uint16_t>(micromap.level),
                                 static_cast<std::uint16_t>(bit_count)});
    count_usage(array.histogram, micromap);
    array.data.resize(offset + micromap.get_data_size());
    const std::span bytes = std::span(array.data).subspan(offset);

    // The bytes repeat with the period of the states, so only the first period is encoded.
    const std::size_t period = std::min(micromap.states.size(), bytes.size());
    const auto encoded_count =
        std::min(micromap.get_micro_triangle_count(), static_cast<std::uint32_t>(period) * 8 / bit_count);
    for (std::uint32_t i = 0; i < encoded_count; ++i) {
        const OpacityState state = is_inverted ? invert_opacity(micromap.get_state(i)) : micromap.get_state(i);
        bytes[i * bit_count / 8] |= static_cast<std::byte>(state) << i * bit_count % 8;
    }
    for (std::size_t filled = period; filled < bytes.size(); filled *= 2)
        std::ranges::copy(bytes.first(std::min(filled, bytes.size() - filled)), bytes.subspan(filled).begin());
}

class MicromapPacker {
public:
    explicit MicromapPacker(std::vector<MicromapArray>& arrays) : arrays_(arrays) {}

    MicromapBinding bind_geometry(const Geometry& geometry, bool is_inverted) {
        const MicromapLinkage& linkage = *geometry.linkage;
        const std::vector<MicromapIndex> entries = get_array_entries(geometry);
        MicromapBinding binding{.index_format = linkage.index_format};
        if (!entries.empty() || linkage.base > 0) {
            binding.array = select_array(linkage.shared_array && !is_inverted);
            MicromapArray& array = arrays_[*binding.array];
            // The unused entries cycle through the states, so that a wrong base location changes the result.
            for (std::uint32_t i = 0; i < linkage.base; ++i)
                append_array_entry(array, {.states = {static_cast<OpacityState>(i % 4)}}, false);
            binding.base_location = static_cast<std::uint32_t>(array.descriptors.size());
            for (const MicromapIndex entry : entries)
                append_array_entry(array, linkage.get_micromap(entry), is_inverted);
        }
        for (const Triangle& triangle : geometry.triangles) {
            if (!triangle.micromap.is_special()) count_usage(binding.usage, linkage.get_micromap(triangle.micromap));
            if (linkage.index_format == MicromapIndexFormat::none) continue;
            const auto index = static_cast<std::uint32_t>(get_buffer_index(triangle.micromap, entries, is_inverted));
            for (unsigned byte = 0; byte < static_cast<unsigned>(linkage.index_format); ++byte)
                binding.indices.push_back(static_cast<std::byte>(index >> 8 * byte));
        }
        return binding;
    }

private:
    static std::ptrdiff_t get_buffer_index(MicromapIndex index, std::span<const MicromapIndex> entries,
                                           bool is_inverted) {
        if (!index.is_special())
            return std::ranges::lower_bound(entries, index.value, {}, &MicromapIndex::value) - entries.begin();
        return is_inverted ? MicromapIndex::make_special(invert_opacity(index.get_special_state())).value : index.value;
    }

    std::uint32_t select_array(bool is_shared) {
        if (is_shared && shared_array_) return *shared_array_;
        const auto index = static_cast<std::uint32_t>(arrays_.size());
        arrays_.emplace_back();
        if (is_shared) shared_array_ = index;
        return index;
    }

    std::vector<MicromapArray>& arrays_;
    std::optional<std::uint32_t> shared_array_;
};

}  // namespace

void normalize_micromaps(Geometry& geometry) {
    if (!geometry.linkage) return;
    std::vector<Micromap> originals = std::exchange(geometry.linkage->micromaps, {});
    std::vector<std::optional<MicromapIndex>> new_indices(originals.size());
    std::map<Micromap, MicromapIndex> indices_by_value;
    for (Triangle& triangle : geometry.triangles) {
        if (triangle.micromap.is_special()) continue;
        const auto old_index = static_cast<std::size_t>(triangle.micromap.value);
        std::optional<MicromapIndex>& new_index = new_indices[old_index];
        if (!new_index) {
            const auto [row, is_new] = indices_by_value.try_emplace(std::move(originals[old_index]));
            if (is_new) row->second = geometry.linkage->add_micromap(row->first);
            new_index = row->second;
        }
        triangle.micromap = *new_index;
    }
}

void normalize_micromaps(Case& scene) {
    bool has_linkage = false;
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            if (!geometry.linkage) continue;
            has_linkage = true;
            geometry.linkage->updated &= blas.build.has_update();
            normalize_micromaps(geometry);
        }
    }
    if (!has_linkage) scene.micromap_build = {};
}

std::vector<MicromapIndex> get_used_micromaps(const Geometry& geometry) {
    std::vector<bool> is_used(geometry.linkage->micromaps.size());
    for (const Triangle& triangle : geometry.triangles) {
        if (!triangle.micromap.is_special()) is_used[static_cast<std::size_t>(triangle.micromap.value)] = true;
    }
    std::vector<MicromapIndex> used;
    for (std::size_t i = 0; i < is_used.size(); ++i) {
        if (is_used[i]) used.push_back({static_cast<std::int32_t>(i)});
    }
    return used;
}

std::vector<MicromapIndex> get_array_entries(const Geometry& geometry) {
    if (geometry.linkage->index_format != MicromapIndexFormat::none) return get_used_micromaps(geometry);
    std::vector<MicromapIndex> entries(geometry.triangles.size());
    std::ranges::transform(geometry.triangles, entries.begin(), &Triangle::micromap);
    return entries;
}

MicromapArrays pack_micromap_arrays(const Case& scene) {
    MicromapArrays result;
    MicromapPacker packer(result.arrays);
    for (const Blas& blas : scene.blas) {
        auto& blas_bindings = result.bindings.emplace_back();
        for (const Geometry& geometry : blas.geometries) {
            auto& bindings = blas_bindings.emplace_back();
            if (!geometry.linkage) continue;
            bindings.emplace().current = packer.bind_geometry(geometry, false);
            bindings->initial = geometry.linkage->updated ? packer.bind_geometry(geometry, true) : bindings->current;
        }
    }
    return result;
}

}  // namespace rayfuzz
