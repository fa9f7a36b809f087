add_executable(rayfuzz-probe EXCLUDE_FROM_ALL probe.cpp crashes.cpp)
target_link_libraries(rayfuzz-probe PRIVATE rayfuzz_generators rayfuzz_shaders rayfuzz_platform_crash)
rayfuzz_configure_windows_executable(rayfuzz-probe)
if(MINGW)
  # Wine's DbgHelp reads DWARF.
  set_source_files_properties(crashes.cpp PROPERTIES COMPILE_OPTIONS -gdwarf-4 SKIP_UNITY_BUILD_INCLUSION ON)
endif()
