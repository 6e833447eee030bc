#pragma once

#include "drill/protocols/kafka/codec.hpp"
#include "tests/protocols/conversation.hpp"

namespace outboxlab::tests::kafka_wire {

// Builds Kafka frames in the older, non-flexible versions. The drills of real clients test the flexible versions.

using servers::kafka::kafka_api;
using servers::wire::big_endian;

inline std::string sized(const std::string& bytes, int width = 4) { return big_endian(bytes.size(), width) + bytes; }
inline std::string zeros(std::size_t count) { return std::string().append(count, '\0'); }

inline std::string request(kafka_api api, std::uint64_t version, const std::string& body) {
  return sized(big_endian(static_cast<std::uint64_t>(api), 2) + big_endian(version, 2) + zeros(4) + sized("client", 2) +
               body);
}
inline std::string reply(const std::string& body) { return sized(zeros(4) + body); }

/// Encodes an array with the one topic "orders", whose partition 0 has the given fields.
inline std::string of_orders(const std::string& fields) {
  return big_endian(1, 4) + sized("orders", 2) + big_endian(1, 4) + zeros(4) + fields;
}

/// Encodes a record batch with one record for each value. Each value must be shorter than 50 bytes.
inline std::string batch(std::uint64_t base_offset, const std::vector<std::string>& values,
                         std::uint64_t attributes = 0) {
  const auto varint = [](std::size_t value) { return big_endian(2 * value, 1); };
  std::string records;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::string fields =
        zeros(2) + varint(index) + varint(0) + varint(values[index].size()) + values[index] + varint(0);
    records += varint(fields.size()) + fields;
  }
  return big_endian(base_offset, 8) +
         sized(zeros(4) + big_endian(2, 1) + zeros(4) + big_endian(attributes, 2) + zeros(38) + records);
}

class connection : public conversation {
 public:
  explicit connection(drill::kafka::kafka_memory& memory)
      : conversation(
            [&memory](auto& messages, auto& seen) { return drill::kafka::make_codec(messages, seen, memory); }) {}
};

}  // namespace outboxlab::tests::kafka_wire
