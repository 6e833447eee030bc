find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

find_library(HIREDIS_LIBRARY hiredis)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*.cpp")
if(NOT OUTBOXLAB_LIVE)
  list(FILTER sources EXCLUDE REGEX "/tests/live/[^/]*$")
elseif(NOT HIREDIS_LIBRARY)
  list(FILTER sources EXCLUDE REGEX "/tests/live/redis_[^/]*$")
endif()

add_executable(outboxlab_tests ${sources})
outboxlab_group_by_folder(outboxlab_tests ${sources})
target_link_libraries(outboxlab_tests PRIVATE outboxlab_allocator outboxlab_live_commands GTest::gmock_main rapidcheck
                                              $<$<BOOL:${HIREDIS_LIBRARY}>:${HIREDIS_LIBRARY}>)
target_compile_definitions(outboxlab_tests PRIVATE OUTBOXLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                   OUTBOXLAB_PROGRAM="$<TARGET_FILE:outboxlab>")
# The time goes into the libraries, so optimising the tests would only slow the build.
target_compile_options(outboxlab_tests PRIVATE -O0)
add_dependencies(outboxlab_tests outboxlab)
gtest_discover_tests(outboxlab_tests TEST_FILTER "-Real*" DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)

# Servers take seconds to start, so each suite on real ones is a single test. One that is not built counts as skipped.
foreach(suite Real/Ports RealInterleavings RealRedis RealReproduction RealCommand)
  add_test(NAME ${suite} COMMAND outboxlab_tests --gtest_filter=${suite}.*)
  set_tests_properties(${suite} PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\];0 tests from 0 test suites" COST 100 TIMEOUT 1200)
endforeach()
