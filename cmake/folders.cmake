# Declares the source folders as libraries.

# Parsing Asio takes most of a file's compile time, so the files of a folder are compiled as one.
option(OUTBOXLAB_UNITY "Compile each folder as one translation unit" ON)
function(outboxlab_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${OUTBOXLAB_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    # Folders that lie deeper than four levels are small, and go with their parent.
    string(REGEX REPLACE "^([^/]+/[^/]+/[^/]+/[^/]+)/.*" "\\1" folder "${folder}")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# For a library that would otherwise have no source file.
set(empty_source "${PROJECT_BINARY_DIR}/generated/empty.cpp")
file(CONFIGURE OUTPUT "${empty_source}" CONTENT "")

# The linker keeps the first copy of each inline function, so a program links this to get the simulator's copies first.
add_library(outboxlab_hot_code INTERFACE)

# The headers of other people's libraries are parsed once, for all folders.
function(outboxlab_precompile target header)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${empty_source}")
  target_precompile_headers(${target} PRIVATE "${PROJECT_SOURCE_DIR}/${header}")
  target_link_libraries(${target} PRIVATE ${ARGN})
endfunction()

# outboxlab_folder(sim/net USES sim/kernel LIBRARIES fmt::fmt) makes the library outboxlab_sim_net from the source files
# below that folder, less those that match the pattern EXCEPT. They may include headers only of the folders that it
# uses, directly or not. With BUILD_IF, it declares the folder either way, and builds it only if the variable is true.
# A HOT folder has code that runs for each event or byte. The others are optimised less, as that compiles much faster.
function(outboxlab_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 given "HOT" "EXCEPT;BUILD_IF" "USES;LIBRARIES")
  set(reachable ${given_USES})
  foreach(used IN LISTS given_USES)
    get_property(further GLOBAL PROPERTY outboxlab_uses_${used})
    list(APPEND reachable ${further})
  endforeach()
  list(REMOVE_DUPLICATES reachable)
  set_property(GLOBAL PROPERTY outboxlab_uses_${folder} ${reachable})
  set_property(GLOBAL APPEND_STRING PROPERTY outboxlab_graph
                                             "list(APPEND folders ${folder})\nset(uses_${folder} \"${reachable}\")\n")
  if(given_BUILD_IF AND NOT ${given_BUILD_IF})
    return()
  endif()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.[ch]pp")
  if(given_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/${folder}/(${given_EXCEPT})")
  endif()
  set_property(GLOBAL APPEND PROPERTY outboxlab_sources ${sources})
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  if(NOT sources)
    set(sources "${empty_source}")
  endif()
  outboxlab_targets_of(target ${folder})
  outboxlab_targets_of(used ${given_USES})

  add_library(${target} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(${target} PUBLIC ${used} ${given_LIBRARIES})
  target_precompile_headers(${target} REUSE_FROM outboxlab_headers)
  outboxlab_group_by_folder(${target} ${sources})
  add_dependencies(${target} outboxlab_include_check)
  if(NOT given_HOT)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  elseif(folder MATCHES "^(sim|model)/")
    target_link_libraries(outboxlab_hot_code INTERFACE $<TARGET_OBJECTS:${target}>)
  endif()
endfunction()

function(outboxlab_targets_of result)
  list(TRANSFORM ARGN REPLACE "/" "_" OUTPUT_VARIABLE targets)
  list(TRANSFORM targets PREPEND outboxlab_)
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# Call it after the last folder. Every build then begins by checking the includes against what the folders use.
function(outboxlab_check_includes)
  get_property(graph GLOBAL PROPERTY outboxlab_graph)
  get_property(sources GLOBAL PROPERTY outboxlab_sources)
  set(folders "${PROJECT_BINARY_DIR}/generated/folders.cmake")
  file(CONFIGURE OUTPUT "${folders}" CONTENT "@graph@" @ONLY)
  add_custom_command(
    OUTPUT generated/includes.checked
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFOLDERS=${folders}" -P
            "${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake"
    COMMAND "${CMAKE_COMMAND}" -E touch generated/includes.checked
    DEPENDS ${sources} "${folders}" cmake/check_includes.cmake
    COMMENT "Checking that dependencies run one way"
    VERBATIM)
  add_custom_target(outboxlab_include_check DEPENDS generated/includes.checked)
endfunction()

# Builds the files below a folder into a target, behind a function that scenarios/file/embedded.hpp declares.
function(outboxlab_embed target name folder pattern)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/${pattern}")
  set(output "${PROJECT_BINARY_DIR}/generated/${name}.cpp")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DFOLDER=${PROJECT_SOURCE_DIR}/${folder}" "-DPATTERN=${pattern}"
            "-DOUTPUT=${output}" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS ${files} cmake/embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
