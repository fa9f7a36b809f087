# The loader is opened at run time, so a machine without Vulkan still runs the other targets.
rayfuzz_module(vulkan USES gpu platform LIBRARIES Vulkan::Headers)
target_compile_definitions(rayfuzz_vulkan PRIVATE VULKAN_HPP_NO_CONSTRUCTORS VULKAN_HPP_NO_SETTERS VULKAN_HPP_NO_SPACESHIP_OPERATOR
                           VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL=0)

find_file(RAYFUZZ_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATH_SUFFIXES share/vulkan/icd.d
          DOC "The lavapipe to fall back on where no GPU does ray tracing")
file(RELATIVE_PATH bundle "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/rayfuzz")
target_compile_definitions(rayfuzz_vulkan PRIVATE
  "RAYFUZZ_LAVAPIPE=\"${RAYFUZZ_LAVAPIPE}\";RAYFUZZ_INSTALLED_LAVAPIPE=\"${bundle}/lvp_icd.json\";RAYFUZZ_PROCESSOR=\"${CMAKE_SYSTEM_PROCESSOR}\"")

find_path(RAYFUZZ_LAYERS VkLayer_khronos_validation.json PATH_SUFFIXES share/vulkan/explicit_layer.d)
target_compile_definitions(rayfuzz_vulkan PRIVATE "RAYFUZZ_LAYERS=\"${RAYFUZZ_LAYERS}\"")
