#include "targets/gpu/scene_builder.h"

namespace rayfuzz::gpu {
namespace {

constexpr std::uint64_t geometry_alignment = 16;

template <class Upload>
BuildTask make_build_task(const Build& build, const Upload& upload) {
    return {&build, upload(Contents::final),
            build.has_update() ? std::optional(upload(Contents::initial)) : std::nullopt};
}

}  // namespace

void SceneBuilder::add_scene(const shaders::ScriptScene& scene, bool allow_position_fetch) {
    const Case& source = *scene.source;
    scenes_.push_back({scene, pack_micromap_arrays(source), array_tasks_.size(), blas_tasks_.size()});
    for (const MicromapArray& array : scenes_.back().micromaps.arrays)
        array_tasks_.push_back({&source.micromap_build, upload_micromap_array(array, source.micromap_build)});
    std::vector<BlasOptIns> opt_ins = get_blas_opt_ins(source);
    for (std::size_t i = 0; i < source.blas.size(); ++i) {
        opt_ins[i].data_access = allow_position_fetch;
        blas_tasks_.push_back(make_build_task(source.blas[i].build, [&](Contents contents) {
            return upload_blas(source.blas[i], opt_ins[i], contents);
        }));
    }
}

std::vector<Structure> SceneBuilder::record_all_builds() {
    record_builds(device_, arenas_, array_tasks_);
    for (const SceneInput& input : scenes_) link_micromaps(input);
    record_builds(device_, arenas_, blas_tasks_);

    std::vector<Address> addresses;
    addresses.reserve(blas_tasks_.size());
    for (const BuildTask& task : blas_tasks_) addresses.push_back(task.result.address);
    std::vector<BuildTask> tlas_tasks;
    tlas_tasks.reserve(scenes_.size());
    for (const SceneInput& input : scenes_) {
        tlas_tasks.push_back(make_build_task(input.scene.source->tlas_build, [&](Contents contents) {
            return upload_tlas(input.scene, std::span(addresses).subspan(input.first_blas), contents);
        }));
    }
    record_builds(device_, arenas_, tlas_tasks);
    std::vector<Structure> structures(tlas_tasks.size());
    std::ranges::transform(tlas_tasks, structures.begin(), &BuildTask::result);
    return structures;
}

Address SceneBuilder::upload_bytes(std::span<const std::byte> bytes, std::uint64_t alignment) {
    return bytes.empty() ? 0 : arenas_.upload.upload(bytes, alignment).get_address();
}

BuildInput SceneBuilder::upload_micromap_array(const MicromapArray& array, const Build& build) {
    return {.type = StructureType::micromap_array,
            .flags = build.flags,
            .micromap_array = {array.histogram, upload_bytes(array.data, Arena::alignment),
                               upload_bytes(std::as_bytes(std::span(array.descriptors)), Arena::alignment)}};
}

BuildInput SceneBuilder::upload_blas(const Blas& blas, const BlasOptIns& opt_ins, Contents contents) {
    BuildInput input{.flags = blas.build.flags, .opt_ins = opt_ins};
    for (const Geometry& geometry : blas.geometries) {
        PackedGeometry packed = pack_geometry(geometry, blas.build, contents);
        packed.input.elements = upload_bytes(packed.elements, geometry_alignment);
        packed.input.indices = upload_bytes(packed.indices, geometry_alignment);
        packed.input.transform = upload_bytes(packed.transform, geometry_alignment);
        input.geometries.push_back(packed.input);
    }
    return input;
}

BuildInput SceneBuilder::upload_tlas(const shaders::ScriptScene& scene, std::span<const Address> blas,
                                     Contents contents) {
    const std::vector<InstanceInput> instances =
        pack_instances(*scene.source, *scene.table, scene.first_record, blas, contents);
    return {.type = StructureType::tlas,
            .flags = scene.source->tlas_build.flags,
            .instances = arenas_.upload.upload(std::span(instances), sizeof(InstanceInput)).get_address(),
            .instance_count = static_cast<std::uint32_t>(instances.size())};
}

void SceneBuilder::link_micromaps(const SceneInput& input) {
    const auto upload_linkage = [&](const MicromapBinding& binding) {
        // An index buffer needs a valid address even if the geometry is empty.
        const Address indices =
            binding.index_format == MicromapIndexFormat::none
                ? 0
                : arenas_.upload.upload(std::span(binding.indices), geometry_alignment).get_address();
        return MicromapLinkageInput{
            &binding, indices, binding.array ? array_tasks_[input.first_array + *binding.array].result : Structure{}};
    };
    for (std::size_t b = 0; b < input.micromaps.bindings.size(); ++b) {
        BuildTask& task = blas_tasks_[input.first_blas + b];
        for (std::size_t g = 0; g < input.micromaps.bindings[b].size(); ++g) {
            const auto& bindings = input.micromaps.bindings[b][g];
            // Vulkan forbids a linkage with neither indices nor an array, which only an empty geometry can have.
            if (!bindings || (!bindings->current.array && bindings->current.index_format == MicromapIndexFormat::none))
                continue;
            task.final.geometries[g].linkage = upload_linkage(bindings->current);
            if (!task.initial) continue;
            // An update that does not change the linkage must pass the original one.
            task.initial->geometries[g].linkage = input.scene.source->blas[b].geometries[g].linkage->updated
                                                      ? upload_linkage(bindings->initial)
                                                      : task.final.geometries[g].linkage;
        }
    }
}

}  // namespace rayfuzz::gpu
