#include "sim/core/history.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace outboxlab::sim {

std::string hash_of(const history& events) {
  fmt::memory_buffer text;
  for (const event& each : events) {
    fmt::format_to(std::back_inserter(text), "{} {} {} {} {} {} {} {}\n", each.time.count(), each.kind->name,
                   number(each.node), number(each.message), number(each.key), each.value, number(each.other),
                   each.group);
  }
  return fmt::format("{:016x}", XXH64(text.data(), text.size(), 0));
}

}  // namespace outboxlab::sim
