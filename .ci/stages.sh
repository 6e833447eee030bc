# shellcheck shell=bash disable=SC2034  # The list is for the scripts that source this file.
# What .ci/run and .ci/full have in common.

# shellcheck source=cmake/packages.sh
source cmake/packages.sh
ci_packages=("${program_packages[@]}" "${test_packages[@]}" "${benchmark_packages[@]}" "${mpi_packages[@]}"
  "${client_packages[@]}" "${redis_packages[@]}" "${server_packages[@]}" "${lint_packages[@]}" "${optional_packages[@]}"
  "${more_server_packages[@]}" "${example_packages[@]}" "${language_packages[@]}")

stage() { printf '\n== %s (at %d min %d s)\n' "$1" $((SECONDS / 60)) $((SECONDS % 60)); }

test_with_nothing_skipped() {
  cmake --preset dev --log-level=WARNING
  OUTBOXLAB_BUILD=$PWD/build/dev ./lab test "$@"
  if grep -E '\[  SKIPPED \]|0 tests from 0 test suites' build/dev/Testing/Temporary/LastTest.log; then
    echo "a test was skipped, though all that the tests need is installed" >&2
    exit 1
  fi
}

# Takes a preset, and options for CMake.
build() {
  cmake --preset "$1" --log-level=WARNING "${@:2}"
  cmake --build "build/$1" --parallel "$(nproc)"
}

# Takes a preset, and options for CTest.
sanitize() {
  build "$1"
  ctest --test-dir "build/$1" --parallel $(($(nproc) + 1)) --output-on-failure --no-tests=error --label-exclude slow "${@:2}"
}
