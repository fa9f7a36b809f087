// The layout of the shader tables of a case.
//
// Each instance has a block of hit records that is as long as the rays of the case require. Record j of the block has
// the hit group of geometry j modulo the geometry count, so with the default ray arguments each geometry uses its own
// hit group. The data of a record is its index. The miss table has `limits::miss_records` records and one null record.
#pragma once

#include <vector>

#include "scene/case.h"
#include "scene/limits.h"

namespace rayfuzz {

struct HitGroup {
    PrimitiveKind kind = PrimitiveKind::triangle;
    bool null = true;
    bool any_hit = false;
    bool closest_hit = false;
    bool partial_any_hit = false;  ///< Only some primitives have AnyHit::none, which a real table cannot express.
};

HitGroup get_hit_group(const Geometry& geometry);

/// Returns the MissShaderIndex argument of TraceRay.
inline std::uint32_t get_miss_index_argument(const Ray& ray) {
    return ray.miss_shader ? ray.miss_index : (ray.miss_index & ~0xFFFFU) | limits::miss_records;
}

class ShaderTable {
public:
    explicit ShaderTable(const Case& scene);

    std::size_t size() const { return size_; }
    /// Returns the InstanceContributionToHitGroupIndex of `instance`.
    std::uint32_t get_first_record(std::size_t instance) const { return blocks_[instance].first; }
    std::uint32_t get_record_count(std::size_t instance) const { return blocks_[instance].count; }

    /// Returns the hit group of `record`, which must be in the block of `instance`.
    const HitGroup& get_record_group(std::size_t instance, std::uint32_t record) const {
        const Block& block = blocks_[instance];
        const std::uint32_t j = record - block.first;
        return groups_[block.first_group + (j < block.group_count ? j : j % block.group_count)];
    }

    /// Returns the verdict for a non-opaque hit whose primitive specifies `scripted`, given the hit group of `record`.
    AnyHit resolve_any_hit(std::size_t instance, std::uint32_t geometry, std::uint32_t record, AnyHit scripted) const {
        if (!get_record_group(instance, record).any_hit) return AnyHit::none;
        if (scripted != AnyHit::none) return scripted;
        return groups_[blocks_[instance].first_group + geometry].partial_any_hit ? AnyHit::none : AnyHit::accept;
    }

private:
    struct Block {
        std::uint32_t first = 0, count = 0;
        std::uint32_t first_group = 0, group_count = 0;
    };
    std::vector<Block> blocks_;
    std::vector<HitGroup> groups_;
    std::size_t size_ = 0;
};

}  // namespace rayfuzz
