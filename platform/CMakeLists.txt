add_subdirectory(core)
if(NOT RAYFUZZ_TOOLS OR WIN32)
  return()
endif()

find_package(reproc++ REQUIRED)
rayfuzz_module(platform USES platform_core LIBRARIES reproc++)
add_subdirectory(crash)
