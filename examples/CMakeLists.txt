# Builds on its own, against an installed outboxlab or one fetched from git, and as part of outboxlab's tests.
cmake_minimum_required(VERSION 3.25)
project(outboxlab_examples LANGUAGES CXX)

set(OUTBOXLAB_GIT "" CACHE STRING "Fetch outboxlab from this git URL, in place of finding an installed one")
set(OUTBOXLAB_GIT_TAG main CACHE STRING "The commit or branch to fetch")
if(OUTBOXLAB_GIT)
  include(FetchContent)
  FetchContent_Declare(outboxlab GIT_REPOSITORY "${OUTBOXLAB_GIT}" GIT_TAG "${OUTBOXLAB_GIT_TAG}")
  FetchContent_MakeAvailable(outboxlab)
elseif(NOT TARGET outboxlab::outboxlab)
  find_package(outboxlab REQUIRED)
endif()
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_executable(outboxlab_examples own_relay_test.cpp own_protocol_test.cpp)
target_link_libraries(outboxlab_examples PRIVATE outboxlab::outboxlab GTest::gtest_main rapidcheck)

enable_testing()
include(GoogleTest)
gtest_discover_tests(outboxlab_examples DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
