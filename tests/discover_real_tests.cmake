# CTest includes this with `program` and `folder` set. It adds one test for each suite of the program whose name begins
# with "Real", as the tests of a suite share servers that take seconds to start.
function(add_real_suites slow)
  set(filter "Real*-*Slow*.*")
  set(hours 1)
  if(slow)
    set(filter "Real*Slow*.*")
    # The replays on the real clock wait out production timeouts, for over two hours in all.
    set(hours 4)
  endif()
  math(EXPR seconds "${hours} * 3600")
  execute_process(COMMAND "${program}" --gtest_list_tests "--gtest_filter=${filter}" OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "\nReal[^ .\n]*" suites "\n${listing}")
  list(TRANSFORM suites STRIP)
  foreach(suite IN LISTS suites)
    add_test("${suite}" "${program}" "--gtest_filter=${suite}.*")
    set_tests_properties("${suite}" PROPERTIES LABELS "${folder}${slow}" COST 1000 TIMEOUT ${seconds}
                                               SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
    # A sweep takes all cores, and its programs must keep up with their own timers.
    if("${folder}${slow}" STREQUAL drill/slow)
      set_tests_properties("${suite}" PROPERTIES RUN_SERIAL ON)
    endif()
  endforeach()
endfunction()

if(EXISTS "${program}")
  add_real_suites("")
  add_real_suites(/slow)
endif()
