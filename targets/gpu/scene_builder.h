// Uploads the geometry of a batch, and records the builds of its micromap arrays and acceleration structures.
#pragma once

#include "shaders/program/script.h"
#include "targets/gpu/builder.h"
#include "targets/gpu/packing.h"

namespace rayfuzz::gpu {

class SceneBuilder {
public:
    SceneBuilder(Device& device, Arenas& arenas) : device_(device), arenas_(arenas) {}

    /// Uploads the input of every BLAS and micromap array of `scene`, which must outlive this object.
    /// `allow_position_fetch` is true if the scene's shaders contain a position fetch.
    void add_scene(const shaders::ScriptScene& scene, bool allow_position_fetch);

    /// Returns the TLAS of each added scene.
    std::vector<Structure> record_all_builds();

private:
    struct SceneInput {
        shaders::ScriptScene scene;
        MicromapArrays micromaps;
        std::size_t first_array = 0, first_blas = 0;
    };

    Address upload_bytes(std::span<const std::byte> bytes, std::uint64_t alignment);
    BuildInput upload_micromap_array(const MicromapArray& array, const Build& build);
    BuildInput upload_blas(const Blas& blas, const BlasOptIns& opt_ins, Contents contents);
    BuildInput upload_tlas(const shaders::ScriptScene& scene, std::span<const Address> blas, Contents contents);
    void link_micromaps(const SceneInput& input);

    Device& device_;
    Arenas& arenas_;
    std::vector<SceneInput> scenes_;
    std::vector<BuildTask> array_tasks_, blas_tasks_;
};

}  // namespace rayfuzz::gpu
