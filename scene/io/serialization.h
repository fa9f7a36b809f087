// The members of cases, traces and feature filters, for base/serialization.h.
#pragma once

#include "base/serialization.h"
#include "scene/case.h"
#include "scene/feature_groups.h"
#include "scene/trace.h"

namespace rayfuzz {

auto tie_members(Is<Box> auto& b) {
    return std::tie(b.min, b.max, b.any_hit, b.reports);
}
auto tie_members(Is<Micromap> auto& m) {
    return std::tie(m.level, m.format, m.states);
}
auto tie_members(Is<MicromapLinkage> auto& l) {
    return std::tie(l.micromaps, l.index_format, l.base, l.shared_array, l.updated);
}
auto tie_members(Is<Geometry> auto& g) {
    return std::tie(g.kind, g.flags, g.transform, g.triangles, g.boxes, g.layout, g.closest_hit, g.null_hit_group,
                    g.linkage);
}
auto tie_members(Is<Build> auto& b) {
    return std::tie(b.flags, b.steps, b.initial_scale, b.dirty_memory);
}
auto tie_members(Is<Blas> auto& b) {
    return std::tie(b.geometries, b.build);
}
auto tie_members(Is<Program> auto& p) {
    return std::tie(p.pipeline_flags, p.constant_flags, p.deep, p.library, p.shared_intersection, p.transformations);
}
auto tie_members(Is<Case> auto& c) {
    return std::tie(c.blas, c.instances, c.rays, c.tlas_build, c.program, c.dispatch, c.probe, c.micromap_build);
}
auto tie_members(Is<FeatureFilter> auto& f) {
    return std::tie(f.required, f.excluded);
}
auto tie_members(Is<Trace> auto& t) {
    return std::tie(t.recording, t.events, t.ends);
}

}  // namespace rayfuzz
