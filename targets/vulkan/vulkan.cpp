#include "targets/vulkan/vulkan.h"

#include <ranges>

#include <fmt/format.h>

#include "base/input_error.h"
#include "base/names.h"
#include "targets/gpu/driver_environment.h"
#include "targets/vulkan/acceleration_structures.h"
#include "targets/vulkan/buffer.h"
#include "targets/vulkan/ext_micromaps.h"
#include "targets/vulkan/pipeline.h"
#include "targets/vulkan/resources.h"

namespace rayfuzz {
namespace vulkan {
namespace {

class VulkanDevice final : public gpu::Device {
public:
    explicit VulkanDevice(const Settings& settings) : context_(settings) {
        if (context_.timestamp_bit_count > 0)
            timestamps_ = context_.device.createQueryPool({.queryType = vk::QueryType::eTimestamp, .queryCount = 2});
    }

    const TargetInfo& info() const override { return context_.info; }
    gpu::ProgramSupport get_program_support() const override { return context_.support.programs; }

    std::unique_ptr<gpu::Buffer> allocate(gpu::MemoryKind memory, std::uint64_t size) override {
        return allocate_buffer(context_, memory, size);
    }

    gpu::StructureCommands& get_structure_commands(gpu::StructureType type) override {
        if (type == gpu::StructureType::micromap_array && context_.support.micromap_extension == MicromapExtension::ext)
            return micromaps_;
        return structures_;
    }

    void fill(const gpu::BufferRange& range, std::uint32_t word) override {
        queue_.get_commands().fillBuffer(get_buffer_handle(range), range.offset, range.size, word);
    }

    void copy(const gpu::BufferRange& from, const gpu::BufferRange& to) override {
        queue_.get_commands().copyBuffer(get_buffer_handle(from), get_buffer_handle(to),
                                         vk::BufferCopy{from.offset, to.offset, from.size});
    }

    void record_barrier() override { queue_.record_barrier(); }

    std::unique_ptr<gpu::Pipeline> create_pipeline(const shaders::CompiledProgram& program,
                                                   bool allow_micromaps) override {
        const vk::PipelineLayout layout = resources_.get_layout(program.shape.tlas_binding);
        std::unique_ptr<Pipeline> pipeline =
            program.shape.launch_stage == ShaderStage::ray_generation
                ? create_ray_tracing_pipeline(context_, program, layout, allow_micromaps)
                : create_query_pipeline(context_, program, layout);
        context_.require_no_debug_messages();
        return pipeline;
    }

    std::uint64_t get_shader_handle(const gpu::Structure& tlas) override { return tlas.address; }

    void launch(const gpu::Bindings& bindings, std::span<const gpu::Launch> launches) override {
        const vk::raii::CommandBuffer& commands = queue_.get_commands();
        resources_.begin_launches(bindings, launches);
        if (*timestamps_) commands.resetQueryPool(*timestamps_, 0, 2);
        write_timestamp(0);
        for (const gpu::Launch& next_launch : launches) {
            // All launches increment the same event counter.
            if (&next_launch != launches.data()) record_barrier();
            const auto& pipeline = *static_cast<const Pipeline*>(next_launch.pipeline);
            commands.bindPipeline(pipeline.bind_point, *pipeline.handle);
            resources_.bind(commands, pipeline.bind_point, next_launch);
            pipeline.record_launch(commands, next_launch);
        }
        write_timestamp(1);
    }

    void submit() override { queue_.submit(); }

    std::span<const std::byte> read(const gpu::BufferRange& range) override { return range.get_bytes(); }

    std::optional<Seconds> get_launch_time() override {
        if (!*timestamps_) return std::nullopt;
        const auto ticks = timestamps_.getResult<std::array<std::uint64_t, 2>>(0, 2, sizeof(std::uint64_t),
                                                                               vk::QueryResultFlagBits::e64);
        if (ticks.result != vk::Result::eSuccess) return std::nullopt;
        const std::uint64_t tick_count =
            (ticks.value[1] - ticks.value[0]) & UINT64_MAX >> (64 - context_.timestamp_bit_count);
        return Seconds(1e-9 * context_.physical.getProperties().limits.timestampPeriod *
                       static_cast<double>(tick_count));
    }

    void end_batch() override {
        structures_.destroy_all();
        micromaps_.destroy_all();
    }

private:
    void write_timestamp(std::uint32_t index) {
        if (*timestamps_)
            queue_.get_commands().writeTimestamp(vk::PipelineStageFlagBits::eBottomOfPipe, *timestamps_, index);
    }

    Context context_;
    Queue queue_{context_};
    ShaderResources resources_{context_};
    ExtMicromaps micromaps_{context_, queue_};
    AccelerationStructures structures_{context_, queue_};
    vk::raii::QueryPool timestamps_ = nullptr;
};

shaders::Compiler parse_compiler(const std::string& name) {
    const std::optional<shaders::Compiler> compiler = find_by_name<shaders::Compiler>(name);
    if (!compiler) throw InputError(fmt::format("compiler={} is not one of glslang, dxc and slang", name));
    if (!is_compiler_available(*compiler))
        throw TargetError(fmt::format("the shader compiler {} is not on the PATH", get_name(*compiler)));
    return *compiler;
}

std::vector<std::string> parse_extension_names(std::string_view text) {
    std::vector<std::string> names;
    for (const auto name : std::views::split(text, '+')) {
        if (!names.emplace_back(name.begin(), name.end()).starts_with("VK_"))
            throw InputError(fmt::format("disable={} must list extension names that start with VK_", text));
    }
    return names;
}

}  // namespace
}  // namespace vulkan

std::unique_ptr<Target> open_vulkan_target(Api api, std::string_view options) {
    const TargetOptions parsed_options(options,
                                       {"driver", "device", "validate", "compile_only", "compiler", "disable"});
    const vulkan::Settings settings{api, parsed_options.get_text("driver"), parsed_options.get_number("device"),
                                    parsed_options.get_flag("validate"),
                                    vulkan::parse_extension_names(parsed_options.get_text("disable").value_or(""))};
    const gpu::TargetSettings target_settings{
        .compile_only = parsed_options.get_flag("compile_only"),
        .compiler = vulkan::parse_compiler(parsed_options.get_text("compiler").value_or("glslang"))};
    gpu::set_lavapipe_defaults();
    return gpu::make_target(std::make_unique<vulkan::VulkanDevice>(settings), target_settings);
}

}  // namespace rayfuzz
