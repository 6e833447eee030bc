cmake_minimum_required(VERSION 3.25)
project(outboxlab VERSION 0.1.0 LANGUAGES CXX)

option(OUTBOXLAB_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(OUTBOXLAB_BENCHMARKS "Build the benchmarks of the simulator" OFF)
option(OUTBOXLAB_MPI "Let check run under mpirun or srun" OFF)
find_package(PostgreSQL QUIET)
find_library(RABBITMQ_LIBRARY rabbitmq)
set(has_clients OFF)
if(PROJECT_IS_TOP_LEVEL AND PostgreSQL_FOUND AND RABBITMQ_LIBRARY)
  set(has_clients ON)
endif()
option(OUTBOXLAB_LIVE "Build live and calibrate, which need libpq and librabbitmq" ${has_clients})
option(OUTBOXLAB_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -fno-plt")

find_package(Boost 1.81 REQUIRED CONFIG GLOBAL)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-missing-field-initializers $<$<BOOL:${OUTBOXLAB_WERROR}>:-Werror>)
# g++ 12 takes a lambda in a coroutine's frame for a mistake when the file is included by another.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# Parsing Asio takes most of a file's compile time, so the files of a folder are compiled as one.
option(OUTBOXLAB_UNITY "Compile each folder as one translation unit" ON)
function(outboxlab_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${OUTBOXLAB_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# Declares the library of one folder from every source file below it.
function(outboxlab_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/(main\\.cpp|programs/.*)$")
  list(FILTER sources EXCLUDE REGEX "/(${name}/live|mpi)/[^/]*$")
  add_library(outboxlab_${name} STATIC ${sources})
  target_link_libraries(outboxlab_${name} PUBLIC ${ARGN})
  outboxlab_group_by_folder(outboxlab_${name} ${sources})
endfunction()

outboxlab_layer(sim Boost::headers Threads::Threads fmt::fmt ${XXHASH_LIBRARY})
target_include_directories(outboxlab_sim PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)

outboxlab_layer(model outboxlab_sim)

# Builds the files of a folder into a target, behind a function that scenarios/file/embedded.hpp declares.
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

outboxlab_layer(scenarios outboxlab_model tomlplusplus::tomlplusplus $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(outboxlab_scenarios PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
outboxlab_embed(outboxlab_scenarios catalog_files scenarios/catalog *.toml)
outboxlab_embed(outboxlab_scenarios preset_files scenarios/presets *.toml)

outboxlab_layer(bench outboxlab_scenarios)

outboxlab_layer(cli outboxlab_bench nlohmann_json::nlohmann_json)
target_sources(outboxlab_cli PRIVATE sim/search/mpi/cluster.cpp sim/search/mpi/serialisation.cpp)
outboxlab_embed(outboxlab_scenarios page_files scenarios/report/pages *)
if(OUTBOXLAB_LIVE)
  find_package(PostgreSQL 14 REQUIRED)
  find_library(RABBITMQ_LIBRARY rabbitmq REQUIRED)
  outboxlab_layer(live outboxlab_bench PostgreSQL::PostgreSQL ${RABBITMQ_LIBRARY})
  set(live_commands "${PROJECT_SOURCE_DIR}/cli/live/live.cpp" "${PROJECT_SOURCE_DIR}/cli/live/calibrate.cpp")
  add_library(outboxlab_live_commands STATIC ${live_commands})
  outboxlab_group_by_folder(outboxlab_live_commands ${live_commands})
  target_link_libraries(outboxlab_live_commands PUBLIC outboxlab_cli outboxlab_live)
else()
  add_library(outboxlab_live_commands STATIC EXCLUDE_FROM_ALL cli/live/absent.cpp)
  target_link_libraries(outboxlab_live_commands PUBLIC outboxlab_cli)
endif()
if(OUTBOXLAB_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  target_link_libraries(outboxlab_cli PRIVATE MPI::MPI_CXX)
  target_compile_definitions(outboxlab_cli PUBLIC OUTBOXLAB_HAS_MPI)
endif()

# A run is mostly small allocations, so the programs (never the library) use mimalloc where it is installed.
add_library(outboxlab_allocator INTERFACE)
find_library(MIMALLOC_LIBRARY mimalloc)
if(MIMALLOC_LIBRARY AND CMAKE_BUILD_TYPE STREQUAL "Release")
  target_link_libraries(outboxlab_allocator INTERFACE -Wl,--push-state,--no-as-needed ${MIMALLOC_LIBRARY} -Wl,--pop-state)
endif()

add_executable(outboxlab cli/main.cpp)
target_link_libraries(outboxlab PRIVATE outboxlab_allocator outboxlab_live_commands CLI11::CLI11)
target_compile_definitions(outboxlab PRIVATE OUTBOXLAB_VERSION="${PROJECT_VERSION}")

# A project that only links the library need not wait for the program.
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(outboxlab outboxlab_cli outboxlab_bench PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
include(cmake/package.cmake)

if(OUTBOXLAB_BENCHMARKS)
  find_package(benchmark REQUIRED)
  file(GLOB sources CONFIGURE_DEPENDS bench/programs/*.cpp)
  add_executable(outboxlab_benchmarks ${sources})
  outboxlab_group_by_folder(outboxlab_benchmarks ${sources})
  target_link_libraries(outboxlab_benchmarks PRIVATE outboxlab_allocator outboxlab_bench benchmark::benchmark_main)
  target_compile_definitions(outboxlab_benchmarks
                             PRIVATE OUTBOXLAB_SIMPY_SCRIPT="${PROJECT_SOURCE_DIR}/bench/programs/sleepers.py"
                                     OUTBOXLAB_PROGRAM="$<TARGET_FILE:outboxlab>")
  add_dependencies(outboxlab_benchmarks outboxlab)
endif()

if(OUTBOXLAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
