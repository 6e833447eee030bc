// For libFuzzer; .ci/full builds and runs it.

#include "tests/wire/any_traffic.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (!outboxlab::tests::passes_unchanged({data, size})) {
    std::abort();
  }
  return 0;
}
