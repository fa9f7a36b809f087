# A version argument would accept only that major version.
find_package(assimp QUIET)
if(assimp_FOUND AND assimp_VERSION VERSION_GREATER_EQUAL 5.2)
  rayfuzz_module(importers USES generators platform LIBRARIES assimp::assimp)
  target_compile_definitions(rayfuzz_importers PUBLIC RAYFUZZ_HAS_ASSIMP)
else()
  message(WARNING "assimp 5.2 or later was not found. The command `import` is left out.")
endif()
