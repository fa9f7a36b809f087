find_package(inja 3.4 REQUIRED)
rayfuzz_module(reports USES ambiguities shaders SUBDIRECTORIES reproducers LIBRARIES PRIVATE pantor::inja)
file(GLOB templates CONFIGURE_DEPENDS templates/*)
rayfuzz_embed(reports template_files ${templates})

# Reproducers are built with these where the environment names no others.
target_compile_definitions(rayfuzz_reports PRIVATE
  "RAYFUZZ_BUILD_COMPILER=\"${CMAKE_CXX_COMPILER}\"" "RAYFUZZ_BUILD_DIRECTX_HEADERS=\"${DIRECTX_HEADERS_DIR}\"")
