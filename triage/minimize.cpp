#include "triage/minimize.h"

#include <bit>
#include <set>

#include "base/json.h"
#include "generators/reduction_steps.h"
#include "scene/features.h"
#include "scene/io/case_io.h"

namespace rayfuzz {
namespace {

std::size_t get_case_size(const Case& scene) {
    return scene.get_primitive_count() + scene.instances.size() + scene.rays.size();
}

bool is_small(const Case& scene) {
    return get_case_size(scene) <= 48;
}

// Detects steps that change nothing or undo each other. For a large case, only the counts and features are compared.
std::string get_fingerprint(const Case& scene) {
    if (is_small(scene)) return format_json_line(case_to_json(scene));
    std::size_t parts = scene.tlas_build.steps.size();
    for (const Blas& blas : scene.blas) {
        parts += blas.geometries.size() + blas.build.steps.size();
        for (const Geometry& geometry : blas.geometries) {
            for (const Box& box : geometry.boxes) parts += box.reports.size();
        }
    }
    return format_json_line({scene.get_primitive_count(), scene.instances.size(), scene.rays.size(), parts,
                             names_to_json(get_features(scene).values())});
}

class Minimizer {
public:
    Minimizer(Batch& batch, const InterestingnessTest& is_interesting, Instant deadline)
        : batch_(batch), is_interesting_(is_interesting), deadline_(deadline) {}

    bool run() {
        for (bool progress = true; progress && !is_past_deadline();) {
            progress = remove_scenes();
            for (std::size_t scene = batch_.size(); scene-- > 0;) progress |= reduce_scene(scene);
        }
        return !is_past_deadline();
    }

private:
    using Attempt = std::tuple<std::size_t, std::size_t, std::string>;

    bool is_past_deadline() const { return now() > deadline_; }

    bool try_candidate(Batch candidate) {
        if (!is_interesting_(candidate)) return false;
        batch_ = std::move(candidate);
        return true;
    }

    bool remove_scenes() {
        const std::size_t before = batch_.size();
        for (std::size_t chunk_size = std::bit_floor(before - 1); chunk_size > 0; chunk_size /= 2) {
            for (std::size_t first = 0; first < batch_.size() && chunk_size < batch_.size() && !is_past_deadline();) {
                Batch rest = batch_;
                rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(first),
                           rest.begin() + static_cast<std::ptrdiff_t>(std::min(first + chunk_size, rest.size())));
                if (!try_candidate(std::move(rest))) first += chunk_size;
            }
        }
        return batch_.size() < before;
    }

    bool try_step(std::size_t scene, const ReductionStep& step) {
        std::optional<Case> edited = rayfuzz::apply_reduction_step(step, batch_[scene]);
        if (!edited) return false;
        // Ray flags come only in exchange for constant or pipeline flags, and build flags are left over from a step.
        const Features allowed_additions = ordinary_features() |
                                           Features{Feature::build_flags, Feature::force_omm_2_state} |
                                           Features::between(Feature::force_opaque, Feature::skip_procedural);
        if (!(features_ | allowed_additions).includes(get_features(*edited))) return false;
        const Attempt attempt{batch_.size(), scene, get_fingerprint(*edited)};
        if (tried_.contains(attempt)) return false;
        // The two halves of a large case have the same fingerprint, so only adopted ones are recorded.
        if (is_small(*edited)) tried_.insert(attempt);
        Batch candidate;
        for (std::size_t i = 0; i < batch_.size(); ++i) candidate.push_back(i == scene ? Case{} : batch_[i]);
        candidate[scene] = std::move(*edited);
        return try_candidate(std::move(candidate));
    }

    // After a successful step, the list of steps is rebuilt and continued from the same index.
    bool reduce_scene(std::size_t scene) {
        bool progress = false;
        std::vector<ReductionStep> steps;
        const auto rebuild_steps = [&] {
            steps = get_reduction_steps(batch_[scene]);
            features_ = get_features(batch_[scene]);
            tried_.emplace(batch_.size(), scene, get_fingerprint(batch_[scene]));
        };
        rebuild_steps();
        for (std::size_t next = 0; next < steps.size() && !is_past_deadline();) {
            const std::size_t size = get_case_size(batch_[scene]);
            if (!try_step(scene, steps[next])) {
                ++next;
                continue;
            }
            progress = true;
            rebuild_steps();
            // After a large reduction, the earlier and coarser steps may succeed again.
            if (4 * get_case_size(batch_[scene]) < 3 * size && size > 16) next = 0;
        }
        return progress;
    }

    Batch& batch_;
    const InterestingnessTest& is_interesting_;
    Instant deadline_;
    Features features_;
    std::set<Attempt> tried_;
};

}  // namespace

bool minimize(Batch& batch, const InterestingnessTest& is_interesting, Instant deadline) {
    return Minimizer(batch, is_interesting, deadline).run();
}

}  // namespace rayfuzz
