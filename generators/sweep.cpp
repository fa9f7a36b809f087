#include "generators/sweep.h"

#include "base/names.h"

namespace rayfuzz {
namespace {

constexpr std::array verdicts = {AnyHit::accept, AnyHit::ignore, AnyHit::end_search, AnyHit::none};
constexpr std::size_t mirror_combination_count = 4;

// The rays are in the plane x = 0, so they still intersect their primitives after mirroring x.
constexpr Transform mirror{{{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {}};

/// Lays out one primitive for each surface and each combination of geometry flags. Column i is at y = 8 i.
class SweepBuilder {
public:
    SweepBuilder(std::size_t index, const Capabilities& capabilities)
        : capabilities_(capabilities),
          index_(index),
          verdict_(verdicts[index / mirror_combination_count % verdicts.size()]) {}

    /// Adds instances with `instance_flags`, and a ray through each of their primitives with each of `ray_flags`.
    void add_section(InstanceFlags instance_flags, std::span<const RayFlags> ray_flags, bool has_micromaps) {
        const std::size_t first_column = column_count_;
        for (const PrimitiveKind kind : {PrimitiveKind::triangle, PrimitiveKind::box}) {
            const Feature feature = kind == PrimitiveKind::box ? Feature::boxes : Feature::triangles;
            if (capabilities_.get_unsupported_features().has(feature)) continue;
            scene_.instances.push_back({.blas = static_cast<std::uint32_t>(scene_.blas.size()),
                                        .flags = instance_flags,
                                        .transform = index_ % 2 != 0 ? mirror : Transform{}});
            std::vector<Geometry>& geometries = scene_.blas.emplace_back().geometries;
            for (const GeometryFlags flags : get_legal_geometry_flags()) {
                geometries.push_back(kind == PrimitiveKind::box ? make_box_geometry(flags)
                                                                : make_plain_geometry(flags));
                if (kind == PrimitiveKind::triangle && has_micromaps)
                    geometries.push_back(make_micromap_geometry(flags));
            }
        }
        const RayFlags refused = capabilities_.get_refused_ray_flags();
        for (const RayFlags flags : ray_flags) {
            for (std::size_t column = first_column; column < column_count_ && !flags.has(refused); ++column) {
                scene_.rays.push_back({.origin = {0, 8 * static_cast<float>(column), 0},
                                       .direction = {0, 0, 1},
                                       .flags = flags,
                                       .reads = Read::ray_flags | Read::record | Read::payload | Read::report_result});
            }
        }
    }

    Case take_case() { return std::move(scene_); }

private:
    float add_column() { return 8 * static_cast<float>(column_count_++); }

    Geometry make_box_geometry(GeometryFlags flags) {
        const float y = add_column();
        return {.kind = PrimitiveKind::box,
                .flags = flags,
                .boxes = {{{-1, y - 1, 1}, {2, y + 1, 3}, verdict_, {{Report::Placement::along, 0.5F, 5}}}}};
    }

    Geometry make_empty_geometry(GeometryFlags flags) const {
        return {.flags = flags, .transform = index_ / 2 % 2 != 0 ? std::optional(mirror) : std::nullopt};
    }

    /// The rays hit both triangles at the barycentrics (1/8, 1/8), inside micro-triangle 0 of level 1.
    void add_both_windings(Geometry& geometry, MicromapIndex micromap = {}) {
        for (const bool is_reversed : {false, true}) {
            const float y = add_column();
            Triangle triangle{{{{-1, y - 1, 1}, {-1, y + 7, 1}, {7, y - 1, 1}}}, verdict_, micromap};
            if (is_reversed) std::swap(triangle.vertices[1], triangle.vertices[2]);
            geometry.triangles.push_back(triangle);
        }
    }

    Geometry make_plain_geometry(GeometryFlags flags) {
        Geometry geometry = make_empty_geometry(flags);
        add_both_windings(geometry);
        return geometry;
    }

    /// From case to case, a state is stored as a special index, at level 0 or at level 1, in either format.
    Geometry make_micromap_geometry(GeometryFlags flags) {
        const Features generated = capabilities_.get_generated_features();
        Geometry geometry = make_empty_geometry(flags);
        geometry.linkage.emplace();
        for (const OpacityState state : get_all_values<OpacityState>()) {
            const std::size_t encoding = (index_ + flags.bits() + static_cast<std::size_t>(state)) % 6;
            if (is_unknown(state) && !generated.has(Feature::micromap_unknown_state)) continue;
            if (encoding < 2 && generated.has(Feature::micromap_special_index)) {
                add_both_windings(geometry, MicromapIndex::make_special(state));
                continue;
            }
            Micromap micromap{.states = {state}};
            if (encoding % 2 != 0 && !is_unknown(state) && generated.has(Feature::micromap_2_state_format))
                micromap.format = MicromapFormat::two_state;
            if (encoding >= 4 && generated.has(Feature::micromap_subdivision)) {
                micromap.level = 1;
                micromap.states.resize(4, invert_opacity(state));
            }
            add_both_windings(geometry, geometry.linkage->add_micromap(std::move(micromap)));
        }
        return geometry;
    }

    const Capabilities& capabilities_;
    std::size_t index_;
    AnyHit verdict_;
    std::size_t column_count_ = 0;
    Case scene_;
};

}  // namespace

std::size_t get_sweep_size() {
    return get_legal_instance_flags().size() * verdicts.size() * mirror_combination_count;
}

Case generate_sweep_case(std::size_t index, const Capabilities& capabilities) {
    const InstanceFlags instance_flags = get_legal_instance_flags()[index / mirror_combination_count / verdicts.size()];
    SweepBuilder builder(index, capabilities);
    // A Latin square: each of the four combinations of micromap flags meets every verdict and every mirroring once.
    const auto micromap_flags =
        InstanceFlags::from_bits(static_cast<unsigned>((index + index / mirror_combination_count) % 4) *
                                 static_cast<unsigned>(InstanceFlag::force_omm_2_state));
    const bool has_micromaps = capabilities.get_generated_features().has(Feature::micromaps);
    if (has_micromaps)
        builder.add_section(instance_flags | micromap_flags, get_legal_ray_flags(RaytracingTier::tier_1_2), true);
    if (!has_micromaps || !micromap_flags.empty()) builder.add_section(instance_flags, get_legal_ray_flags(), false);

    // Most sweep cases have these features, so they would be skipped on a target that lacks one.
    using enum Feature;
    const Features removable{opaque_geometry, no_duplicate, report_hit_kind, instance_force_omm_2_state,
                             instance_disable_omms};
    Case scene = builder.take_case();
    for (const Feature feature : (capabilities.get_unsupported_features() & removable).values())
        remove_feature(scene, feature);
    return scene;
}

}  // namespace rayfuzz
