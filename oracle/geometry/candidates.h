// The list of the triangles, boxes and reports that one ray may intersect.
#pragma once

#include <vector>

#include "oracle/geometry/candidate.h"
#include "oracle/geometry/intersection.h"

namespace rayfuzz {

/// The reports of a box directly follow it in the list. CandidateCollector fills the list.
class Candidates {
public:
    /// Empties the list, and assigns it to `ray`.
    void reset(const PreparedScene& scene, const Ray& ray, Api api, const AllowedInterpretations& interpretations);

    /// Each classifies a primitive that is not in the list yet, and appends it. `surface` is the result of
    /// `Classifier::get_surface`.
    const Candidate& add_triangle(PrimitiveId id, const PreparedPrimitive& triangle, const TriangleHit& hit,
                                  const SurfaceProperties& surface);
    void add_box(PrimitiveId id, const PreparedPrimitive& box, const BoxHit& hit, const SurfaceProperties& surface);

    /// Returns `hit` if `shape` allows it, and otherwise a miss or an undefined hit.
    TriangleHit apply_triangle_shape(const TriangleHit& hit, Shape shape);

    /// Each returns whether a hit is within the initial extents of the ray. A report counts as a box of no depth.
    Tristate is_triangle_in_range(Interval t) const {
        return logical_and(less(Interval::exactly(extents_.lo), t), less(t, Interval::exactly(extents_.hi)));
    }
    Tristate is_box_in_range(Interval enter, Interval leave) const {
        return logical_and(less_equal(Interval::exactly(extents_.lo), leave),
                           less_equal(enter, Interval::exactly(extents_.hi)));
    }

    /// Returns the index of primitive `id`, adding it to the list if necessary, or `no_candidate` if it does not exist.
    CandidateIndex find(PrimitiveId id) {
        const CandidateIndex index = get_slot(id);
        return index != no_candidate ? index : add_primitive(id);
    }

    /// Narrows `t` to an exact value, and `leave` for a box.
    void set_exact_t(Candidate& candidate, Interval t, Interval leave = {}) const;

    /// Returns the possible results of the micromap lookup. The set is empty if `triangle` has no micromap.
    OpacityStates get_opacity_states(const Candidate& triangle) const;

    const PreparedScene& scene() const { return *scene_; }
    const Ray& ray() const { return *ray_; }
    const Classifier& classifier() const { return classifier_; }
    InterpretationTracker& interpretations() { return interpretations_; }

    CandidateIndex size() const { return size_; }
    Candidate& operator[](CandidateIndex i) { return list_[static_cast<std::size_t>(i)]; }
    const Candidate& operator[](CandidateIndex i) const { return list_[static_cast<std::size_t>(i)]; }
    auto begin() { return list_.begin(); }
    auto end() { return list_.begin() + size_; }
    auto begin() const { return list_.begin(); }
    auto end() const { return list_.begin() + size_; }

    std::span<const Candidate> get_reports(CandidateIndex box) const {
        return std::span(list_).subspan(static_cast<std::size_t>(box) + 1, (*this)[box].report_count);
    }

private:
    /// Returns the slot of `index_` that has the index of `id`, or else the empty slot where it belongs.
    CandidateIndex& get_slot(PrimitiveId id) {
        const std::uint32_t hash = id.instance * 0x9E3779B1 + id.geometry * 0x85EBCA77 + id.primitive * 0xC2B2AE3D;
        std::size_t slot = hash >> index_shift_;
        while (index_[slot] != no_candidate && (*this)[index_[slot]].id != id) slot = (slot + 1) & (index_.size() - 1);
        return index_[slot];
    }

    /// Reserves the elements of a primitive and its reports, and returns the index of the first.
    CandidateIndex append(PrimitiveId id, std::size_t report_count);
    void grow(std::size_t min_capacity);
    CandidateIndex add_primitive(PrimitiveId id);

    const PreparedScene* scene_ = nullptr;
    const Ray* ray_ = nullptr;
    InterpretationTracker interpretations_;
    Classifier classifier_;
    Interval extents_;
    std::vector<Candidate> list_;  ///< The elements past `size_` are kept, so that each is initialized only once.
    CandidateIndex size_ = 0;
    std::size_t capacity_ = 0;  ///< Half the size of `index_`.
    /// A hash table with open addressing. Every event is looked up, and a standard map would allocate for each entry.
    std::vector<CandidateIndex> index_;
    int index_shift_ = 0;  ///< 32 minus the base-2 logarithm of the size of `index_`.
};

}  // namespace rayfuzz
