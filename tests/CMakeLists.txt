find_package(GTest REQUIRED)
find_package(magic_enum REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# The tests spend their time in the libraries and the command, so optimizing them would only slow the build.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(rayfuzz_test_support STATIC ${support_sources})
target_link_libraries(rayfuzz_test_support PUBLIC rayfuzz_scene rayfuzz_platform GTest::gtest_main rapidcheck)
target_compile_definitions(rayfuzz_test_support PUBLIC
  RAYFUZZ_SOURCE="${PROJECT_SOURCE_DIR}" RAYFUZZ_CXX="${CMAKE_CXX_COMPILER}" RAYFUZZ_DIRECTX="${DIRECTX_HEADERS_DIR}"
  RAYFUZZ_GLSLANG="${Vulkan_GLSLANG_VALIDATOR_EXECUTABLE}" RAYFUZZ_LAVAPIPE="${RAYFUZZ_LAVAPIPE}")

# Makes the executable MODULE-tests from tests/MODULE. The other arguments are the libraries that it links.
function(rayfuzz_tests module)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${module}/*.cpp)
  add_executable(${module}-tests ${sources})
  target_link_libraries(${module}-tests PRIVATE rayfuzz_test_support ${ARGN})
  gtest_discover_tests(${module}-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 240)
endfunction()

rayfuzz_tests(base rayfuzz_ambiguities magic_enum::magic_enum)
rayfuzz_tests(platform rayfuzz_platform_crash)
rayfuzz_tests(scene rayfuzz_ambiguities)
rayfuzz_tests(shaders rayfuzz_shaders rayfuzz_generators)
rayfuzz_tests(generators rayfuzz_generators rayfuzz_reference)
if(TARGET rayfuzz_importers)
  rayfuzz_tests(importers rayfuzz_importers rayfuzz_oracle)
endif()
rayfuzz_tests(oracle rayfuzz_oracle rayfuzz_generators rayfuzz_reference)
rayfuzz_tests(targets rayfuzz_registry)
target_include_directories(targets-tests SYSTEM PRIVATE $<TARGET_PROPERTY:rayfuzz_dxr,INCLUDE_DIRECTORIES>)
rayfuzz_tests(execution rayfuzz_execution)
rayfuzz_tests(triage rayfuzz_triage)
rayfuzz_tests(campaign rayfuzz_campaign)
rayfuzz_tests(fuzzers)
rayfuzz_tests(ambiguities rayfuzz_ambiguities)
rayfuzz_tests(reports rayfuzz_reports)
rayfuzz_tests(cli)
