#pragma once

namespace rayfuzz {

/// The `api_call` of an error that Vulkan's validation layer or D3D12's debug layer reported. Such an error is about
/// rayfuzz's use of the API, and not about the driver.
inline constexpr const char* validation_layer_call = "the validation layer";

}  // namespace rayfuzz
