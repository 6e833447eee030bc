cmake_minimum_required(VERSION 3.25)
project(outboxlab VERSION 0.1.0 LANGUAGES CXX)

option(OUTBOXLAB_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(OUTBOXLAB_BENCHMARKS "Build the benchmarks of the simulator" OFF)
option(OUTBOXLAB_MPI "Let check run under mpirun or srun" OFF)
find_package(PostgreSQL QUIET)
find_library(RABBITMQ_LIBRARY rabbitmq)
find_library(PG_QUERY_LIBRARY pg_query)
find_library(RDKAFKA_LIBRARY rdkafka)
find_library(YAML_LIBRARY yaml-cpp)
set(has_clients OFF)
if(PROJECT_IS_TOP_LEVEL AND PostgreSQL_FOUND AND RABBITMQ_LIBRARY AND PG_QUERY_LIBRARY AND RDKAFKA_LIBRARY AND YAML_LIBRARY)
  set(has_clients ON)
endif()
option(OUTBOXLAB_LIVE "Build drill, live and calibrate, which need the servers' client libraries" ${has_clients})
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

# Asio recycles coroutine frames only under an io_context. Elsewhere its allocator is just a slower `operator new`.
add_compile_definitions(BOOST_ASIO_DISABLE_AWAITABLE_FRAME_RECYCLING)

# What the library needs is above. The program needs these too, but a project that only links the library does not.
find_library(CCTZ_LIBRARY cctz)
find_library(Z_LIBRARY z)
if(PROJECT_IS_TOP_LEVEL AND NOT (CCTZ_LIBRARY AND Z_LIBRARY))
  message(FATAL_ERROR "cctz or zlib is not installed; on Debian, install libcctz-dev and zlib1g-dev")
endif()
if(OUTBOXLAB_LIVE)
  find_package(PostgreSQL 14 REQUIRED)
  find_library(RABBITMQ_LIBRARY rabbitmq REQUIRED)
  find_library(PG_QUERY_LIBRARY pg_query REQUIRED)
  find_library(RDKAFKA_LIBRARY rdkafka REQUIRED)
  find_library(YAML_LIBRARY yaml-cpp REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(codecs REQUIRED IMPORTED_TARGET zlib snappy liblz4 libzstd)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
endif()

include(cmake/folders.cmake)
outboxlab_precompile(outboxlab_headers cmake/libraries.hpp Boost::headers fmt::fmt)

# The architecture. A folder can use only folders above it, and the build fails on any other include.
outboxlab_folder(sim/core HOT LIBRARIES Boost::headers Threads::Threads fmt::fmt ${XXHASH_LIBRARY})
outboxlab_folder(sim/kernel HOT USES sim/core)
outboxlab_folder(sim/net HOT USES sim/kernel)
outboxlab_folder(sim/faults HOT USES sim/kernel)
outboxlab_folder(sim/run HOT USES sim/faults)
outboxlab_folder(sim/search HOT USES sim/core EXCEPT mpi/)
outboxlab_folder(sim/search/mpi USES sim/search)

outboxlab_folder(model/settings USES sim/core)
outboxlab_folder(model/sagas HOT USES model/settings)
outboxlab_folder(model/workload HOT USES model/settings sim/kernel)
outboxlab_folder(model/database HOT USES model/settings sim/net)
outboxlab_folder(model/broker HOT USES model/workload sim/net)
outboxlab_folder(model/families HOT USES model/broker model/database model/sagas sim/run)

outboxlab_folder(files/input USES model/settings LIBRARIES tomlplusplus::tomlplusplus)
outboxlab_folder(files/output USES files/input)

outboxlab_folder(scenarios/file USES files/output model/families sim/search)
outboxlab_folder(scenarios/analysis USES scenarios/file)
outboxlab_folder(reports USES scenarios/analysis LIBRARIES $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
outboxlab_folder(audit HOT USES scenarios/analysis LIBRARIES nlohmann_json::nlohmann_json cctz z)
outboxlab_folder(library USES reports)

outboxlab_folder(bench/load HOT USES scenarios/analysis)
outboxlab_folder(bench/report USES bench/load reports)
outboxlab_folder(bench/programs HOT USES bench/report BUILD_IF OUTBOXLAB_BENCHMARKS)

set(if_live BUILD_IF OUTBOXLAB_LIVE)
outboxlab_folder(servers/wire USES sim/core ${if_live} LIBRARIES PkgConfig::codecs)
outboxlab_folder(servers/process USES files/output ${if_live})
outboxlab_folder(servers/postgres USES servers/process ${if_live} LIBRARIES PostgreSQL::PostgreSQL)
outboxlab_folder(servers/rabbitmq USES servers/process servers/wire ${if_live} LIBRARIES ${RABBITMQ_LIBRARY} PkgConfig::httplib)
outboxlab_folder(servers/kafka USES servers/process servers/wire ${if_live} LIBRARIES ${RDKAFKA_LIBRARY})

outboxlab_folder(live/runtime USES servers/process scenarios/file ${if_live})
outboxlab_folder(live/postgres USES live/runtime servers/postgres ${if_live})
outboxlab_folder(live/rabbitmq USES live/runtime servers/rabbitmq ${if_live})
outboxlab_folder(live/kafka USES live/runtime servers/kafka ${if_live})
outboxlab_folder(live/reproduce USES live/postgres live/rabbitmq live/kafka scenarios/analysis ${if_live})
outboxlab_folder(live/calibrate USES live/reproduce bench/load ${if_live})

set(unused_clock tracing/)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(unused_clock no_virtual_clock.cpp)
endif()
outboxlab_folder(drill/sandbox HOT USES servers/process ${if_live} EXCEPT ${unused_clock})
outboxlab_folder(drill/tracking HOT USES servers/wire ${if_live})
outboxlab_folder(drill/proxy HOT USES drill/tracking ${if_live})
outboxlab_folder(drill/protocols HOT USES drill/proxy drill/sandbox servers/postgres servers/rabbitmq servers/kafka ${if_live}
                 LIBRARIES ${PG_QUERY_LIBRARY})
outboxlab_folder(drill/faults USES drill/protocols model/broker ${if_live})
outboxlab_folder(drill/config USES drill/faults scenarios/file ${if_live} LIBRARIES ${YAML_LIBRARY})
outboxlab_folder(drill/oracle USES drill/config ${if_live})
outboxlab_folder(drill/runner USES drill/oracle ${if_live} LIBRARIES PkgConfig::httplib)
outboxlab_folder(drill/sweep USES drill/runner ${if_live})
outboxlab_folder(drill/report USES drill/sweep reports ${if_live})

if(OUTBOXLAB_LIVE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # With -Og, g++ 12 gives this warning for its own <regex>.
  target_compile_options(outboxlab_drill_config PRIVATE -Wno-maybe-uninitialized)
  target_compile_options(outboxlab_drill_oracle PRIVATE -Wno-maybe-uninitialized)
endif()

if(OUTBOXLAB_LIVE AND OUTBOXLAB_BENCHMARKS)
  set(has_live_benchmarks ON)
endif()
outboxlab_folder(live/benchmarks USES live/calibrate bench/programs BUILD_IF has_live_benchmarks)
outboxlab_folder(drill/benchmarks USES drill/sweep bench/programs BUILD_IF has_live_benchmarks)

outboxlab_folder(cli USES bench/report audit sim/search/mpi EXCEPT "live/|main.cpp|no_live.cpp")
outboxlab_folder(cli/live USES cli live/calibrate drill/report ${if_live})
outboxlab_check_includes()

target_include_directories(outboxlab_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
outboxlab_embed(outboxlab_scenarios_file catalog_files scenarios/catalog *.toml)
outboxlab_embed(outboxlab_scenarios_file preset_files scenarios/presets *.toml)
outboxlab_embed(outboxlab_reports page_files reports/pages *)

if(OUTBOXLAB_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  find_package(cereal REQUIRED)
  target_link_libraries(outboxlab_sim_search_mpi PRIVATE MPI::MPI_CXX cereal::cereal)
  target_compile_definitions(outboxlab_sim_search_mpi PRIVATE OUTBOXLAB_HAS_MPI)
endif()

# A run is mostly small allocations, so the programs (never the library) use mimalloc where it is installed.
add_library(outboxlab_allocator INTERFACE)
find_library(MIMALLOC_LIBRARY mimalloc)
if(MIMALLOC_LIBRARY AND CMAKE_BUILD_TYPE STREQUAL "Release")
  target_link_libraries(outboxlab_allocator INTERFACE -Wl,--push-state,--no-as-needed ${MIMALLOC_LIBRARY} -Wl,--pop-state)
endif()

add_executable(outboxlab cli/main.cpp $<$<NOT:$<BOOL:${OUTBOXLAB_LIVE}>>:cli/no_live.cpp>)
target_link_libraries(outboxlab PRIVATE outboxlab_allocator outboxlab_hot_code $<TARGET_NAME_IF_EXISTS:outboxlab_cli_live> outboxlab_cli
                                        CLI11::CLI11)
target_compile_definitions(outboxlab PRIVATE OUTBOXLAB_VERSION="${PROJECT_VERSION}")
target_compile_options(outboxlab PRIVATE $<$<CONFIG:Release>:-Og>)

# A project that only links the library need not wait for the program.
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(outboxlab PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
include(cmake/package.cmake)

if(OUTBOXLAB_BENCHMARKS)
  find_package(benchmark REQUIRED)
  add_executable(outboxlab_benchmarks "${empty_source}")
  target_link_libraries(outboxlab_benchmarks PRIVATE outboxlab_allocator outboxlab_hot_code benchmark::benchmark_main)
  # By their objects, as nothing refers to a benchmark that registers itself.
  foreach(programs outboxlab_bench_programs outboxlab_live_benchmarks outboxlab_drill_benchmarks)
    if(TARGET ${programs})
      target_link_libraries(outboxlab_benchmarks PRIVATE ${programs} $<TARGET_OBJECTS:${programs}>)
    endif()
  endforeach()
  target_link_libraries(outboxlab_bench_programs PUBLIC benchmark::benchmark)
  target_compile_definitions(outboxlab_bench_programs
                             PUBLIC OUTBOXLAB_DRILL_EXAMPLE="${PROJECT_SOURCE_DIR}/examples/drill/python/drill.toml"
                             PRIVATE OUTBOXLAB_SIMPY_SCRIPT="${PROJECT_SOURCE_DIR}/bench/programs/sleepers.py"
                                     OUTBOXLAB_PROGRAM="$<TARGET_FILE:outboxlab>")
  add_dependencies(outboxlab_benchmarks outboxlab)
endif()

if(OUTBOXLAB_LIVE AND OUTBOXLAB_MPI AND CMAKE_EXPORT_COMPILE_COMMANDS)
  include(cmake/lint.cmake)
endif()

if(OUTBOXLAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
