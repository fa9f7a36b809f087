# Without RAYFUZZ_LIBFUZZER, this links the same uninstrumented libraries as rayfuzz does. The sanitizers' runtime then
# checks only the calls to the C library, such as malloc and memcpy, and the code of a driver that was built for it.
include(CheckSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=fuzzer)
check_source_compiles(CXX [[extern "C" int LLVMFuzzerTestOneInput(const unsigned char*, decltype(sizeof 0)) { return 0; }]]
                      RAYFUZZ_HAS_LIBFUZZER)
if(NOT RAYFUZZ_HAS_LIBFUZZER)
  if(RAYFUZZ_LIBFUZZER)
    message(FATAL_ERROR "RAYFUZZ_LIBFUZZER needs a compiler that supports -fsanitize=fuzzer.")
  endif()
  message(STATUS "The compiler does not support -fsanitize=fuzzer, so the command `guided` will not work.")
  return()
endif()

rayfuzz_module(rayfuzz-libfuzzer EXECUTABLE USES guided_round registry platform)
if(MSVC)
  # The compiler names the runtime library in the object file.
  target_compile_options(rayfuzz-libfuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_link_options(rayfuzz-libfuzzer PRIVATE -fsanitize=fuzzer ${RAYFUZZ_SANITIZER_OPTION})
endif()
if(WIN32)
  rayfuzz_configure_windows_executable(rayfuzz-libfuzzer)
else()
  target_link_options(rayfuzz-libfuzzer PRIVATE "${export_coverage_hooks}")
endif()
