include("${CMAKE_CURRENT_LIST_DIR}/CheckIncludes.cmake")

# The layout of docs/architecture.md. A module may use only modules of its own or an earlier directory.
set(RAYFUZZ_LAYERS_IN_ORDER
    base platform scene shaders generators importers oracle targets execution triage campaign fuzzers ambiguities reports cli)
# Layers that are judged against each other, and so must share no code.
set(RAYFUZZ_HIDDEN_FROM_oracle generators)
set(RAYFUZZ_HIDDEN_FROM_targets generators oracle)

# rayfuzz_module(NAME [EXECUTABLE] [USES module...] [LIBRARIES target...] [SUBDIRECTORIES directory...]
#                [EXCLUDE file...] [OPTIONAL_HEADERS file...])
# Makes the library rayfuzz_NAME, or the executable NAME, from the sources in the calling directory and in
# SUBDIRECTORIES. They may include their own headers and those of the modules in USES, and no others except
# OPTIONAL_HEADERS, which belong to modules that this build leaves out.
function(rayfuzz_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EXECUTABLE" "" "USES;LIBRARIES;SUBDIRECTORIES;EXCLUDE;OPTIONAL_HEADERS")
  set(patterns *.cpp *.h)
  foreach(subdirectory IN LISTS arg_SUBDIRECTORIES)
    list(APPEND patterns ${subdirectory}/*.cpp ${subdirectory}/*.h)
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns})
  list(REMOVE_ITEM sources ${arg_EXCLUDE} "")

  if(arg_EXECUTABLE)
    set(target ${name})
    add_executable(${target} ${sources})
  else()
    set(target rayfuzz_${name})
    add_library(${target} STATIC ${sources})
    add_library(rayfuzz::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  endif()
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>" "$<BUILD_INTERFACE:${RAYFUZZ_GENERATED_DIR}>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/rayfuzz>")

  file(RELATIVE_PATH directory "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  list(TRANSFORM sources PREPEND "${directory}/")
  set(visible_files ${sources} ${arg_OPTIONAL_HEADERS})
  foreach(used IN LISTS arg_USES)
    target_link_libraries(${target} PUBLIC rayfuzz_${used})
    get_target_property(used_files rayfuzz_${used} RAYFUZZ_VISIBLE_FILES)
    list(APPEND visible_files ${used_files})
  endforeach()
  target_link_libraries(${target} PUBLIC ${arg_LIBRARIES})
  list(REMOVE_DUPLICATES visible_files)
  set_target_properties(${target} PROPERTIES RAYFUZZ_VISIBLE_FILES "${visible_files}")

  rayfuzz_check_layers("${directory}" "${visible_files}")
  # Editing a source does not rerun the configure step, so the build checks the includes again.
  rayfuzz_check_includes("${PROJECT_SOURCE_DIR}" "${sources}" "${visible_files}")
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${target}-includes.stamp")
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE source_paths)
  add_custom_command(OUTPUT "${stamp}" DEPENDS ${source_paths} VERBATIM COMMENT "Checking the includes of ${target}"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DSOURCES=${sources}" "-DVISIBLE_FILES=${visible_files}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}")
  target_sources(${target} PRIVATE "${stamp}")
endfunction()

# Fails if the module in DIRECTORY can see a file of a later or hidden layer.
function(rayfuzz_check_layers directory visible_files)
  string(REGEX REPLACE "/.*" "" layer "${directory}")
  list(FIND RAYFUZZ_LAYERS_IN_ORDER ${layer} layer_index)
  list(TRANSFORM visible_files REPLACE "/.*" "" OUTPUT_VARIABLE used_layers)
  list(REMOVE_DUPLICATES used_layers)
  foreach(used_layer IN LISTS used_layers)
    list(FIND RAYFUZZ_LAYERS_IN_ORDER ${used_layer} used_index)
    if(used_index GREATER layer_index OR used_layer IN_LIST RAYFUZZ_HIDDEN_FROM_${layer})
      message(FATAL_ERROR "${directory}/ may not use ${used_layer}/. See docs/architecture.md.")
    endif()
  endforeach()
endfunction()

# rayfuzz_embed(MODULE FUNCTION FILE... [RELATIVE directory]) compiles the files into the module, so that an installed
# binary needs no data. rayfuzz::FUNCTION() maps each file's name, or its path within the directory, to its contents.
function(rayfuzz_embed module function)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "RELATIVE" "")
  set(files ${arg_UNPARSED_ARGUMENTS})
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake")
  add_custom_command(OUTPUT "${source}" DEPENDS ${files} "${script}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${source}" "-DFUNCTION=${function}" "-DFILES=${files}"
            "-DRELATIVE=${arg_RELATIVE}" -P "${script}")
  target_sources(rayfuzz_${module} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
