# An instrumented driver that is loaded at run time imports these from the executable.
set(export_coverage_hooks LINKER:--export-dynamic-symbol=__sanitizer_cov_*,--export-dynamic-symbol=__sancov_lowest_stack)

add_subdirectory(round)
add_subdirectory(libfuzzer)
if(RAYFUZZ_LIBFUZZER)
  return()
endif()

find_package(rapidcheck QUIET)
if(rapidcheck_FOUND)
  rayfuzz_module(fuzzers USES campaign guided_round LIBRARIES PRIVATE rapidcheck EXCLUDE builtin_search.cpp)
else()
  rayfuzz_module(fuzzers USES campaign guided_round EXCLUDE rapidcheck_search.cpp)
endif()

if(NOT WIN32)
  add_library(rayfuzz_coverage_hooks OBJECT coverage_hooks/coverage_hooks.cpp)
  target_link_libraries(rayfuzz_fuzzers INTERFACE $<TARGET_OBJECTS:rayfuzz_coverage_hooks>)
  target_link_options(rayfuzz_fuzzers INTERFACE "${export_coverage_hooks}")
  add_dependencies(rayfuzz_fuzzers rayfuzz_coverage_hooks)
endif()
