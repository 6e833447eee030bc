# Translation units for .ci/lint, which are never built. The linters spend most of their time on other people's headers,
# so there are few units.
set(units "")
function(outboxlab_lint_unit name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" text)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/lint/${name}.cpp" CONTENT "@text@" @ONLY)
  set(units ${units} "${PROJECT_BINARY_DIR}/lint/${name}.cpp" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE simulator CONFIGURE_DEPENDS sim/*.cpp model/*.cpp files/*.cpp scenarios/*.cpp reports/*.cpp audit/*.cpp
     library/*.cpp bench/*.cpp cli/*.cpp)
list(FILTER simulator EXCLUDE REGEX "/cli/live/")
outboxlab_lint_unit(simulator ${simulator})

file(GLOB_RECURSE servers CONFIGURE_DEPENDS servers/*.cpp live/*.cpp drill/*.cpp cli/live/*.cpp)
list(FILTER servers EXCLUDE REGEX "/drill/sandbox/${unused_clock}")
outboxlab_lint_unit(servers ${servers})

file(GLOB_RECURSE tests CONFIGURE_DEPENDS tests/*.cpp examples/*.cpp)
outboxlab_lint_unit(tests ${tests})

add_library(outboxlab_lint OBJECT EXCLUDE_FROM_ALL ${units})
target_link_libraries(outboxlab_lint PRIVATE outboxlab_cli_live outboxlab_library MPI::MPI_CXX)
target_compile_definitions(outboxlab_lint PRIVATE OUTBOXLAB_HAS_MPI OUTBOXLAB_VERSION="" OUTBOXLAB_PROGRAM=""
                                                  OUTBOXLAB_SOURCE_DIR="" OUTBOXLAB_SIMPY_SCRIPT="" OUTBOXLAB_DRILL_EXAMPLES="")
