#include "targets/vulkan/pipeline.h"

namespace rayfuzz::vulkan {

ShaderModules::ShaderModules(const Context& context, const shaders::CompiledProgram& program) : program_(program) {
    constexpr std::uint32_t word_size = sizeof(std::uint32_t);
    for (const shaders::CompiledShader& shader : program.shaders) {
        modules_.push_back(context.device.createShaderModule(
            {.codeSize = shader.code.size() * word_size, .pCode = shader.code.data()}));
    }
    const std::vector<std::uint32_t>& values = program.host_interface.specialization_values;
    const auto constant_count = static_cast<std::uint32_t>(values.size());
    for (std::uint32_t id = 0; id < constant_count; ++id) constants_.push_back({id, id * word_size, word_size});
    specialization_ =
        vk::SpecializationInfo{constant_count, constants_.data(), values.size() * word_size, values.data()};
}

vk::PipelineShaderStageCreateInfo ShaderModules::get_stage_info(const std::string& entry_point) const {
    using enum vk::ShaderStageFlagBits;
    // In the order of ShaderStage.
    constexpr std::array stages{eRaygenKHR,   eIntersectionKHR, eAnyHitKHR, eClosestHitKHR, eMissKHR,
                                eCallableKHR, eCompute,         eVertex,    eFragment};
    const shaders::CompiledEntryPoint& compiled = program_.entry_points.at(entry_point);
    return {.stage = stages[static_cast<std::size_t>(compiled.stage)],
            .module = *modules_[compiled.shader_index],
            .pName = compiled.symbol.c_str(),
            .pSpecializationInfo = constants_.empty() ? nullptr : &specialization_};
}

}  // namespace rayfuzz::vulkan
