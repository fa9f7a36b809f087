#pragma once

#include <cstring>

#include "targets/gpu/device.h"

namespace rayfuzz::gpu {

/// A device in host memory that runs no shaders. It executes copies while `is_executing` is set.
class FakeDevice final : public Device, public StructureCommands {
public:
    const TargetInfo& info() const override { return target_info; }
    ProgramSupport get_program_support() const override { return support; }
    StructureCommands& get_structure_commands(StructureType /*type*/) override { return *this; }

    std::unique_ptr<Buffer> allocate(MemoryKind /*memory*/, std::uint64_t size) override {
        auto buffer = std::make_unique<HostBuffer>();
        buffer->storage.resize(size);
        buffer->size = size;
        buffer->mapped = buffer->storage.data();
        buffer->address = reinterpret_cast<Address>(buffer->mapped);
        return buffer;
    }

    void copy(const BufferRange& from, const BufferRange& to) override {
        if (is_executing) std::memcpy(to.get_bytes().data(), from.get_bytes().data(), from.size);
    }

    std::unique_ptr<Pipeline> create_pipeline(const shaders::CompiledProgram& program,
                                              bool /*allow_micromaps*/) override {
        pipeline_shapes.push_back(program.shape);
        return std::make_unique<Pipeline>(program);
    }

    void launch(const Bindings& /*bindings*/, std::span<const Launch> launches) override {
        launch_counts.push_back(launches.size());
    }

    void build(std::span<const BuildJob> jobs) override {
        for (const BuildJob& job : jobs) builds.push_back({*job.input, job.destination});
    }

    void query_sizes(std::span<SizeQuery> queries) override {
        ++size_submission_count;
        for (SizeQuery& query : queries) query.sizes.assign(query.structures.size(), 256);
    }

    Structure create_structure(StructureType /*type*/, const BufferRange& memory) override {
        return {memory, memory.get_address()};
    }

    void copy_structure(const Structure& /*from*/, const Structure& to, bool /*compact*/) override {
        copy_destinations.push_back(to.address);
    }

    std::span<const std::byte> read(const BufferRange& range) override { return range.get_bytes(); }
    BuildSizes get_build_sizes(const BuildInput& /*input*/) override { return {}; }
    void serialize(const Structure& /*from*/, const BufferRange& /*to*/) override {}
    void deserialize(const BufferRange& /*from*/, const Structure& /*to*/) override {}
    void fill(const BufferRange& /*range*/, std::uint32_t /*word*/) override {}
    void record_barrier() override {}
    std::uint64_t get_shader_handle(const Structure& /*tlas*/) override { return 0; }
    void submit() override {}
    std::optional<Seconds> get_launch_time() override { return std::nullopt; }
    void end_batch() override {}

    struct RecordedBuild {
        BuildInput input;
        Structure destination;
    };

    TargetInfo target_info{.capabilities = Capabilities::of({.profile = Profile::vulkan})};
    ProgramSupport support{{shaders::ShaderFeature::ray_pipeline, shaders::ShaderFeature::geometry_index,
                            shaders::ShaderFeature::micromaps}};
    bool is_executing = true;
    int size_submission_count = 0;
    std::vector<std::size_t> launch_counts;  ///< For each submission that launches.
    std::vector<shaders::PipelineShape> pipeline_shapes;
    std::vector<RecordedBuild> builds;
    std::vector<Address> copy_destinations;

private:
    struct HostBuffer final : Buffer {
        std::vector<std::byte> storage;
    };
};

}  // namespace rayfuzz::gpu
