// The libFuzzer entry point for the codecs. .ci/full builds and runs it.

#include "tests/protocols/any_traffic.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (!outboxlab::tests::passes_unchanged({data, size}) || !outboxlab::tests::passes_whole_to_kafka({data, size}) ||
      !outboxlab::tests::passes_unchanged_as_http({data, size}) ||
      !outboxlab::tests::passes_unchanged_when_damaged({data, size})) {
    std::abort();
  }
  return 0;
}
