cmake_minimum_required(VERSION 3.25)
project(rayfuzz VERSION 0.1.0 DESCRIPTION "Fuzzing and differential testing for DirectX Raytracing" LANGUAGES CXX)

option(RAYFUZZ_TOOLS "Build the command and its targets; off leaves the libraries for embedding" ${PROJECT_IS_TOP_LEVEL})
option(RAYFUZZ_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(RAYFUZZ_LIBFUZZER "Build rayfuzz-libfuzzer alone, instrumented for coverage (Clang)" OFF)
set(RAYFUZZ_SANITIZERS "address,undefined" CACHE STRING "The sanitizers of rayfuzz-libfuzzer; may be empty")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(RAYFUZZ_GENERATED_DIR "${PROJECT_BINARY_DIR}/generated")

# Without contraction a seed gives the same cases on every processor.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wno-missing-field-initializers)

if(RAYFUZZ_LIBFUZZER)
  set(sanitize "$<$<BOOL:${RAYFUZZ_SANITIZERS}>:-fsanitize=${RAYFUZZ_SANITIZERS}>")
  # The inputs are choices and not a file format, so tracing comparisons would only cost time. D3D12's objects have no
  # C++ type information to check.
  add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls
                      ${sanitize} -fno-sanitize=vptr,function -fno-sanitize-recover=all)
  add_link_options(${sanitize})
endif()

include(GNUInstallDirs)
include(cmake/DirectXHeaders.cmake)
include(cmake/Modules.cmake)

find_package(fmt REQUIRED)
find_package(magic_enum REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
set(RAYFUZZ_FMT fmt::fmt)
add_compile_definitions(RAYFUZZ_VERSION="${PROJECT_VERSION}")

if(RAYFUZZ_TOOLS AND NOT WIN32)
  find_package(embree 4)
  find_package(Vulkan 1.3 REQUIRED COMPONENTS glslangValidator)
  add_subdirectory(support)
endif()
add_subdirectory(scene)
add_subdirectory(oracle)
add_subdirectory(generators)
add_subdirectory(targets)
if(RAYFUZZ_TOOLS AND NOT WIN32 AND NOT RAYFUZZ_LIBFUZZER)
  add_subdirectory(campaign)
  add_subdirectory(ambiguities)
  add_subdirectory(reports)
endif()
if(RAYFUZZ_TOOLS AND NOT RAYFUZZ_LIBFUZZER)
  add_subdirectory(cli)
endif()
