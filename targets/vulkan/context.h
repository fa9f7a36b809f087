// A Vulkan device that supports ray tracing, and its capabilities.
#pragma once

#include "targets/vulkan/device_features.h"
#include "targets/vulkan/entry_points.h"

namespace rayfuzz::vulkan {

struct Settings {
    Api api = Api::pipeline;
    std::optional<std::string> driver;  ///< An ICD manifest.
    std::optional<std::uint32_t> device;
    bool validate = false;
    std::vector<std::string> disabled_extensions;
};

vk::Format to_vulkan_format(VertexFormat format);

class Context {
public:
    /// Selects a GPU that supports ray tracing, preferably a discrete one, or else the bundled lavapipe. Throws
    /// TargetError.
    explicit Context(const Settings& settings);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    static bool has_ray_tracing_gpu(Api api);

    /// Throws TargetError if the validation layer has reported a message.
    void require_no_debug_messages() const;

    // The members are declared in creation order.
    std::vector<std::string> debug_messages;
    vk::raii::Context loader{load_entry_points()};
    vk::raii::Instance instance = nullptr;
    vk::raii::DebugUtilsMessengerEXT messenger = nullptr;
    vk::raii::PhysicalDevice physical = nullptr;
    vk::raii::Device device = nullptr;
    std::uint32_t queue_family = 0;
    std::uint32_t timestamp_bit_count = 0;  ///< 0 if the queue has no timestamps.
    DeviceSupport support;
    TargetInfo info;

private:
    Context() = default;
    void create_instance(const Settings& settings);
    /// Sets `physical`. If no device is suitable, returns what each one lacks.
    std::optional<std::string> select_device(const Settings& settings);
    void create_device(const Settings& settings);
    void fill_target_info(Api api);
};

}  // namespace rayfuzz::vulkan
