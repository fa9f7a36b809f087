# The runtime is opened at run time. Vulkan's headers are used only to identify the device that vkd3d-proton runs on.
rayfuzz_module(dxr USES gpu)
target_include_directories(rayfuzz_dxr SYSTEM PRIVATE "${DIRECTX_HEADERS_DIR}" "${DIRECTX_HEADERS_DIR}/directx" ${Vulkan_INCLUDE_DIR})
if(WIN32)
  target_link_libraries(rayfuzz_dxr PRIVATE dxgi)
else()
  target_include_directories(rayfuzz_dxr SYSTEM PRIVATE "${DIRECTX_HEADERS_DIR}/wsl/stubs")
endif()
