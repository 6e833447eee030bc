find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_library(HIREDIS_LIBRARY hiredis)
include(GoogleTest)

# The time goes into the libraries, so optimising the tests would only slow the build.
add_compile_options(-O0)
outboxlab_precompile(outboxlab_test_headers tests/support/libraries.hpp outboxlab_sim_core GTest::gmock rapidcheck)

function(outboxlab_test_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  target_precompile_headers(${target} REUSE_FROM outboxlab_test_headers)
  outboxlab_group_by_folder(${target} ${ARGN})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(outboxlab_test_support STATIC)
outboxlab_test_sources(outboxlab_test_support ${sources})
target_link_libraries(outboxlab_test_support PUBLIC outboxlab_allocator outboxlab_cli outboxlab_library
                                                    GTest::gmock_main rapidcheck)
target_compile_definitions(outboxlab_test_support PRIVATE OUTBOXLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                          OUTBOXLAB_PROGRAM="$<TARGET_FILE:outboxlab>")

# Makes one program of the tests in a folder, and labels them with its name. Suites whose names hold "Slow" get "/slow" added
# to the label, and only `./lab test --all` runs them. Suites whose names begin with "Real" use real servers.
function(outboxlab_tests folder)
  string(MAKE_C_IDENTIFIER "outboxlab_tests_${folder}" target)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT HIREDIS_LIBRARY)
    list(FILTER sources EXCLUDE REGEX "/live/redis_[^/]*$")
  endif()
  add_executable(${target})
  outboxlab_test_sources(${target} ${sources})
  target_link_libraries(${target} PRIVATE outboxlab_test_support ${ARGN})
  add_dependencies(${target} outboxlab)
  set(discovery DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)
  gtest_discover_tests(${target} TEST_FILTER "-Real*:*Slow*.*" ${discovery} PROPERTIES LABELS ${folder})
  gtest_discover_tests(${target} TEST_FILTER "*Slow*.*-Real*" ${discovery} PROPERTIES LABELS ${folder}/slow)
  set(real "${CMAKE_CURRENT_BINARY_DIR}/${target}_real.cmake")
  file(GENERATE OUTPUT "${real}" CONTENT "set(program \"$<TARGET_FILE:${target}>\")\nset(folder ${folder})
include(\"${CMAKE_CURRENT_SOURCE_DIR}/discover_real_tests.cmake\")\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${real}")
endfunction()

foreach(folder sim model/database model/outbox model/redis model/transaction scenarios bench cli)
  outboxlab_tests(${folder})
endforeach()

# One suite of tests for the ports, which the simulated servers run in one program and the real ones in another.
file(GLOB sources CONFIGURE_DEPENDS contract/suite/*.cpp)
add_library(outboxlab_contract OBJECT)
outboxlab_test_sources(outboxlab_contract ${sources})
target_link_libraries(outboxlab_contract PUBLIC outboxlab_test_support)
outboxlab_tests(contract outboxlab_contract)

if(OUTBOXLAB_LIVE)
  outboxlab_tests(live outboxlab_contract outboxlab_live_calibrate outboxlab_drill_protocols
                  $<$<BOOL:${HIREDIS_LIBRARY}>:${HIREDIS_LIBRARY}>)
  outboxlab_tests(sandbox outboxlab_drill_sandbox outboxlab_servers_postgres)
  outboxlab_tests(protocols outboxlab_drill_protocols)
  outboxlab_tests(drill outboxlab_drill_report)
  # Those in logic/ need no server. Those in servers/ are each about one kind of server, or about libraries.
  file(GLOB sources CONFIGURE_DEPENDS drill/logic/*.cpp drill/servers/*.cpp)
  outboxlab_test_sources(outboxlab_tests_drill ${sources})
endif()

add_test(NAME Build.PublicHeadersLeaveOutTheSettingsAndTheScheduler
         COMMAND grep -rE "include .*(settings/(common|setting)|design|scheduler|agenda|quiet|injector)" "${PROJECT_BINARY_DIR}/include")
set_tests_properties(Build.PublicHeadersLeaveOutTheSettingsAndTheScheduler PROPERTIES WILL_FAIL ON)

add_test(NAME Build.RefusesAnIncludeAgainstTheDependencies
         COMMAND "${CMAKE_COMMAND}" "-DROOT=${CMAKE_CURRENT_SOURCE_DIR}/data/wrong-way"
                 "-DFOLDERS=${PROJECT_BINARY_DIR}/generated/folders.cmake" -P "${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake")
set_tests_properties(Build.RefusesAnIncludeAgainstTheDependencies
                     PROPERTIES PASS_REGULAR_EXPRESSION "'sim/search' does not use 'sim/kernel'")
