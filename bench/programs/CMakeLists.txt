add_executable(rayfuzz-compile-programs main.cpp)
target_link_libraries(rayfuzz-compile-programs PRIVATE rayfuzz_generators rayfuzz_shaders)
