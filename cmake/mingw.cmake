# A toolchain file that cross-compiles for Windows. It uses the host's header-only libraries.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
find_program(CMAKE_CXX_COMPILER NAMES x86_64-w64-mingw32-g++-posix x86_64-w64-mingw32-g++)
if(NOT CMAKE_CXX_COMPILER)
  message(FATAL_ERROR "Install MinGW-w64 (Debian: g++-mingw-w64-x86-64-posix).")
endif()

# The host's builds of these cannot be linked.
foreach(package assimp embree glslang rapidcheck SPIRV-Tools SPIRV-Tools-opt)
  set(CMAKE_DISABLE_FIND_PACKAGE_${package} ON)
endforeach()
