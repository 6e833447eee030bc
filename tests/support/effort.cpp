#include "tests/support/effort.hpp"

#include <cstdlib>
#include <string>

namespace outboxlab::tests {
namespace {

const char* fresh_seed() {
  return std::getenv("OUTBOXLAB_FRESH_SEED");  // NOLINT(concurrency-mt-unsafe): nothing sets it
}

}  // namespace

bool full_effort() { return fresh_seed() != nullptr; }

std::vector<std::uint64_t> seeds() {
  return full_effort() ? std::vector<std::uint64_t>{1, 2, 3, 4, 5, std::stoull(fresh_seed())}
                       : std::vector<std::uint64_t>{1};
}

std::vector<std::uint64_t> property_seeds() {
  return full_effort() ? std::vector<std::uint64_t>{1, std::stoull(fresh_seed())} : std::vector<std::uint64_t>{1};
}

}  // namespace outboxlab::tests
