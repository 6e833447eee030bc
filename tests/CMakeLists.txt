find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*_test.cpp" "support/*.cpp")
add_executable(outboxlab_tests ${sources})
outboxlab_group_by_folder(outboxlab_tests ${sources})
target_link_libraries(outboxlab_tests PRIVATE outboxlab_allocator outboxlab_cli GTest::gmock_main rapidcheck)
target_compile_definitions(outboxlab_tests PRIVATE OUTBOXLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                   OUTBOXLAB_PROGRAM="$<TARGET_FILE:outboxlab>")
# The time goes into the libraries, so optimising the tests would only slow the build.
target_compile_options(outboxlab_tests PRIVATE -O0)
add_dependencies(outboxlab_tests outboxlab)
gtest_discover_tests(outboxlab_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60)
