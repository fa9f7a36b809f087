include(CMakePackageConfigHelpers)

# The libraries for embedding.
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/rayfuzz")
set(headers_dir "${CMAKE_INSTALL_INCLUDEDIR}/rayfuzz")
install(TARGETS rayfuzz_base rayfuzz_platform_core rayfuzz_scene rayfuzz_oracle rayfuzz_generators rayfuzz_target rayfuzz_reference rayfuzz_protocol EXPORT rayfuzz)
install(EXPORT rayfuzz NAMESPACE rayfuzz:: FILE rayfuzzTargets.cmake DESTINATION "${package_dir}")
install(DIRECTORY base scene oracle generators "${RAYFUZZ_GENERATED_DIR}/" DESTINATION "${headers_dir}" FILES_MATCHING PATTERN "*.h")
install(DIRECTORY targets/reference targets/protocol DESTINATION "${headers_dir}/targets" FILES_MATCHING PATTERN "*.h")
install(DIRECTORY platform/core DESTINATION "${headers_dir}/platform" FILES_MATCHING PATTERN "*.h")
install(FILES targets/target.h DESTINATION "${headers_dir}/targets")
write_basic_package_version_file(rayfuzzConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/rayfuzzConfig.cmake "${PROJECT_BINARY_DIR}/rayfuzzConfigVersion.cmake" DESTINATION "${package_dir}")

if(NOT TARGET rayfuzz)
  return()
endif()
set(bundle "${CMAKE_INSTALL_LIBDIR}/rayfuzz")
file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
# A search path that is rewritten at installation is padded with empty entries, which mean the working directory.
foreach(program rayfuzz rayfuzz-libfuzzer rayfuzz-runner)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}/rayfuzz;$ORIGIN/${libraries}"
                          BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program})
  endif()
endforeach()
install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)

# What ./run put inside the checkout goes along, lavapipe included, so that the checkout can be deleted.
cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${RAYFUZZ_LAVAPIPE}" NORMALIZE in_checkout)
if(in_checkout AND NOT WIN32)
  cmake_path(GET Vulkan_LIBRARY PARENT_PATH from)
  configure_file(cmake/Bundle.cmake.in Bundle.cmake @ONLY)
  install(SCRIPT "${PROJECT_BINARY_DIR}/Bundle.cmake")
endif()
