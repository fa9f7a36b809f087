# The build target `precompiled-dxil` regenerates the checked-in DXIL.
rayfuzz_module(rayfuzz-write-dxil EXECUTABLE USES shaders)
set_target_properties(rayfuzz-write-dxil PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(precompiled-dxil rayfuzz-write-dxil "${PROJECT_SOURCE_DIR}/shaders/precompiled" VERBATIM)
