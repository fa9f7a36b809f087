# The part of platform/ that needs no third-party library. The embeddable libraries and rayfuzz-runner.exe use it.
if(WIN32)
  rayfuzz_module(platform_core USES base EXCLUDE posix.cpp)
else()
  rayfuzz_module(platform_core USES base LIBRARIES ${CMAKE_DL_LIBS} EXCLUDE windows.cpp)
endif()
