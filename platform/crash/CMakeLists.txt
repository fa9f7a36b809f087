# This is a library of its own because it replaces pthread_create in every program that links it.
if(WIN32)
  rayfuzz_module(platform_crash USES platform SUBDIRECTORIES windows LIBRARIES PRIVATE dbghelp)
else()
  find_package(cpptrace 1.0 REQUIRED)
  rayfuzz_module(platform_crash USES platform SUBDIRECTORIES posix LIBRARIES PRIVATE cpptrace::cpptrace)
endif()
