#include "targets/optix/structures.h"

#include "base/internal_error.h"
#include "targets/optix/build_inputs.h"

namespace rayfuzz::optix {

using gpu::StructureType;

StructureBuilder::StructureBuilder(Context& context, MemoryManager& memory, gpu::Arena& arena)
    : context_(context), memory_(memory), arena_(arena) {
    build_placeholder_array();
}

/// The array has one transparent micromap of level 0.
void StructureBuilder::build_placeholder_array() {
    constexpr auto format = static_cast<std::uint16_t>(MicromapFormat::two_state);
    constexpr std::array<MicromapDescriptor, 2> descriptor_and_data{
        {{.byte_offset = sizeof(MicromapDescriptor), .format = format}, {}}};
    const MicromapUsage histogram{.count = 1, .format = format};
    const gpu::Address inputs = arena_.allocate(sizeof descriptor_and_data).get_address();
    context_.cuda.copy_to_device(inputs, &descriptor_and_data, sizeof descriptor_and_data, context_.stream);
    const gpu::BuildInput input{.type = StructureType::micromap_array,
                                .micromap_array = {{&histogram, 1}, inputs, inputs}};
    const gpu::BuildSizes sizes = get_build_sizes(input);
    placeholder_array_ = memory_.allocate(gpu::MemoryKind::structure, sizes.structure);
    const gpu::Structure array = create_structure(input.type, {placeholder_array_.get(), 0, sizes.structure});
    enqueue_build({&input, array, std::nullopt, arena_.allocate(sizes.build_scratch)}, 0, context_.stream);
    context_.synchronize();
}

gpu::BuildSizes StructureBuilder::get_build_sizes(const gpu::BuildInput& input) {
    if (input.type == StructureType::micromap_array) {
        const OptixOpacityMicromapArrayBuildInput converted = convert_micromap_array(input);
        OptixMicromapBufferSizes sizes{};
        RAYFUZZ_CALL_OPTIX(context_, optixOpacityMicromapArrayComputeMemoryUsage, context_.handle, &converted, &sizes);
        return {sizes.outputSizeInBytes, sizes.tempSizeInBytes};
    }
    // The instances are not read, so their unconverted address suffices.
    const AccelerationStructureInput converted(input, input.instance_count > 0 ? input.instances : 0,
                                               placeholder_array_->address);
    OptixAccelBufferSizes sizes{};
    RAYFUZZ_CALL_OPTIX(context_, optixAccelComputeMemoryUsage, context_.handle, &converted.options,
                       converted.inputs.data(), static_cast<unsigned>(converted.inputs.size()), &sizes);
    return {sizes.outputSizeInBytes, sizes.tempSizeInBytes, sizes.tempUpdateSizeInBytes};
}

gpu::Structure StructureBuilder::create_structure(StructureType type, const gpu::BufferRange& memory) {
    structures_[memory.get_address()] = {type};
    return {memory, memory.get_address()};
}

OptixTraversableHandle StructureBuilder::get_handle(gpu::Address address) const {
    return address == 0 ? 0 : structures_.at(address).handle;
}

/// Returns the address of each job's instances in OptiX's layout, or 0 if it has none.
std::vector<gpu::Address> StructureBuilder::upload_instances(std::span<const gpu::BuildJob> jobs) {
    std::size_t count = 0;
    for (const gpu::BuildJob& job : jobs) count += job.input->instance_count;
    const gpu::BufferRange range = arena_.allocate(count * sizeof(OptixInstance));
    std::vector<OptixInstance> converted;
    std::vector<gpu::Address> addresses(jobs.size());
    for (std::size_t i = 0; i < jobs.size(); ++i) {
        const gpu::BuildInput& input = *jobs[i].input;
        if (input.instance_count == 0) continue;
        addresses[i] = range.get_address() + converted.size() * sizeof(OptixInstance);
        const auto* first = reinterpret_cast<const gpu::InstanceInput*>(memory_.get_host_pointer(input.instances));
        for (const gpu::InstanceInput& instance : std::span(first, input.instance_count))
            converted.push_back(convert_instance(instance, get_handle(instance.blas)));
    }
    if (count > 0) context_.cuda.copy_to_device(range.get_address(), converted.data(), range.size, context_.stream);
    return addresses;
}

void StructureBuilder::build(std::span<const gpu::BuildJob> jobs) {
    // The first builds of a level are recorded together, after the inputs of their updates have been written too.
    if (jobs[0].input->type != StructureType::tlas && !jobs[0].source) memory_.flush_upload_buffers();
    const std::vector<gpu::Address> instances = upload_instances(jobs);
    context_.enqueue_concurrently(
        jobs.size(), [&](std::size_t i, CUstream stream) { enqueue_build(jobs[i], instances[i], stream); });
}

void StructureBuilder::enqueue_build(const gpu::BuildJob& job, gpu::Address instances, CUstream stream) {
    const gpu::Structure& output = job.destination;
    if (job.input->type == StructureType::micromap_array) {
        const OptixOpacityMicromapArrayBuildInput input = convert_micromap_array(*job.input);
        const OptixMicromapBuffers buffers{output.address, output.memory.size, job.scratch.get_address(),
                                           job.scratch.size};
        RAYFUZZ_CALL_OPTIX(context_, optixOpacityMicromapArrayBuild, context_.handle, stream, &input, &buffers);
        return;
    }
    // OptiX updates only in place.
    if (job.source && job.source->address != output.address) enqueue_relocation(*job.source, output, stream);
    AccelerationStructureInput input(*job.input, instances, placeholder_array_->address);
    if (job.source) input.options.operation = OPTIX_BUILD_OPERATION_UPDATE;
    RAYFUZZ_CALL_OPTIX(context_, optixAccelBuild, context_.handle, stream, &input.options, input.inputs.data(),
                       static_cast<unsigned>(input.inputs.size()), job.scratch.get_address(), job.scratch.size,
                       output.address, output.memory.size, &structures_.at(output.address).handle, nullptr, 0U);
}

void StructureBuilder::enqueue_relocation(const gpu::Structure& from, const gpu::Structure& to, CUstream stream) {
    const std::uint64_t size = from.memory.size;
    const StructureState& source = structures_.at(from.address);
    context_.cuda.copy_on_device(to.address, from.address, size, stream);
    OptixRelocationInfo info{};
    if (source.type == StructureType::micromap_array) {
        RAYFUZZ_CALL_OPTIX(context_, optixOpacityMicromapArrayGetRelocationInfo, context_.handle, from.address, &info);
        RAYFUZZ_CALL_OPTIX(context_, optixOpacityMicromapArrayRelocate, context_.handle, stream, &info, to.address,
                           size);
    } else if (source.handle != 0) {
        RAYFUZZ_CALL_OPTIX(context_, optixAccelGetRelocationInfo, context_.handle, source.handle, &info);
        RAYFUZZ_CALL_OPTIX(context_, optixAccelRelocate, context_.handle, stream, &info, nullptr, 0U, to.address, size,
                           &structures_.at(to.address).handle);
    }
}

// A structure without primitives may have the null handle, which its copies then have too.
void StructureBuilder::copy_structure(const gpu::Structure& from, const gpu::Structure& to, bool compact) {
    const OptixTraversableHandle source = get_handle(from.address);
    if (!compact) return enqueue_relocation(from, to, context_.stream);
    if (source == 0) return;
    RAYFUZZ_CALL_OPTIX(context_, optixAccelCompact, context_.handle, context_.stream, source, to.address,
                       to.memory.size, &structures_.at(to.address).handle);
}

void StructureBuilder::serialize(const gpu::Structure& /*from*/, const gpu::BufferRange& /*to*/) {
    throw InternalError("OptiX cannot serialize a structure");
}

void StructureBuilder::deserialize(const gpu::BufferRange& /*from*/, const gpu::Structure& /*to*/) {
    throw InternalError("OptiX cannot deserialize a structure");
}

void StructureBuilder::query_sizes(std::span<gpu::SizeQuery> queries) {
    for (gpu::SizeQuery& query : queries) {
        query.sizes.clear();
        for (const gpu::Structure& structure : query.structures) query.sizes.push_back(structure.memory.size);
        const gpu::BufferRange results = arena_.allocate(std::span(query.sizes).size_bytes());
        context_.cuda.copy_to_device(results.get_address(), query.sizes.data(), results.size, context_.stream);
        for (std::size_t i = 0; i < query.structures.size(); ++i) {
            const OptixTraversableHandle handle = get_handle(query.structures[i].address);
            const OptixAccelEmitDesc property{results.get_address() + i * sizeof(std::uint64_t),
                                              OPTIX_PROPERTY_TYPE_COMPACTED_SIZE};
            if (handle != 0)
                RAYFUZZ_CALL_OPTIX(context_, optixAccelEmitProperty, context_.handle, context_.stream, handle,
                                   &property);
        }
        context_.cuda.copy_to_host(query.sizes.data(), results.get_address(), results.size, context_.stream);
    }
    context_.synchronize();
}

}  // namespace rayfuzz::optix
