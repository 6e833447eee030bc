# Translation units for .ci/lint, which are never built. The linters spend most of their time on other people's headers,
# so each unit here is a whole floor.
set(units "")
foreach(floor tests model live scenarios cli sim bench examples)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${floor}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/no_live\\.cpp$")
  list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN sources "" text)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/lint/${floor}.cpp" CONTENT "@text@" @ONLY)
  list(APPEND units "${PROJECT_BINARY_DIR}/lint/${floor}.cpp")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/lint/no_live.cpp" CONTENT "#include \"cli/no_live.cpp\"\n")

add_library(outboxlab_lint OBJECT EXCLUDE_FROM_ALL ${units} "${PROJECT_BINARY_DIR}/lint/no_live.cpp")
target_link_libraries(outboxlab_lint PRIVATE outboxlab_cli_live outboxlab_scenarios_library MPI::MPI_CXX)
target_compile_definitions(outboxlab_lint PRIVATE OUTBOXLAB_HAS_MPI OUTBOXLAB_VERSION="" OUTBOXLAB_PROGRAM=""
                                                  OUTBOXLAB_SOURCE_DIR="" OUTBOXLAB_SIMPY_SCRIPT="" OUTBOXLAB_DRILL_EXAMPLE="")
