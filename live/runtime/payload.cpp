#include "live/runtime/payload.hpp"

#include <fmt/format.h>

#include <sstream>

namespace outboxlab::live {

std::string payload_of(const message& given, std::uint32_t attempts) {
  return fmt::format("{} {} {} {} {} {}", number(given.id), number(given.key), number(given.business), given.version,
                     number(given.defect), attempts);
}

delivery read_payload(const std::string& text) {
  std::array<std::uint32_t, 6> fields{};
  std::istringstream words(text);
  std::ranges::for_each(fields, [&words](std::uint32_t& each) { words >> each; });
  const auto [id, key, business, version, defect, attempts] = fields;
  return {{to_id<message_id>(id), to_id<key_id>(key), to_id<message_id>(business), version, to_id<flaw>(defect)},
          key,
          attempts};
}

}  // namespace outboxlab::live
