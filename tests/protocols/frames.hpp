#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "servers/rabbitmq/frames.hpp"
#include "servers/wire/byte_reader.hpp"

namespace outboxlab::tests {

// Frames as clients and servers send them, for the tests and the fuzzer.

using servers::wire::big_endian;

namespace pg {

inline std::string frame(char type, const std::string& fields = "") {
  return type + big_endian(4 + fields.size(), 4) + fields;
}
inline std::string start_up() { return big_endian(9, 4) + big_endian(3 << 16, 4) + '\0'; }
inline std::string ssl_request() { return big_endian(8, 4) + big_endian(80877103, 4); }

inline std::string values(const std::vector<std::string>& all) {
  std::string fields = big_endian(all.size(), 2);
  for (const std::string& each : all) {
    fields += big_endian(each.size(), 4) + each;
  }
  return fields;
}

inline std::string query(const std::string& sql) { return frame('Q', sql + '\0'); }
inline std::string parse(const std::string& name, const std::string& sql) {
  return frame('P', name + '\0' + sql + '\0' + big_endian(0, 2));
}
/// The Bind and Execute frames for a prepared statement.
inline std::string execute(const std::string& name, const std::vector<std::string>& bound) {
  return frame('B', '\0' + name + '\0' + big_endian(0, 2) + values(bound) + big_endian(0, 2)) +
         frame('E', big_endian(0, 5));
}
inline std::string sync() { return frame('S'); }
inline std::string row(const std::vector<std::string>& columns) { return frame('D', values(columns)); }
inline std::string ready(char transaction) { return frame('Z', {transaction}); }

}  // namespace pg

namespace amqp {

inline std::string start_up() { return "AMQP" + big_endian(0x0901, 4); }
inline std::string frame(char type, const std::string& payload, std::uint16_t channel = 1) {
  return type + big_endian(channel, 2) + big_endian(payload.size(), 4) + payload + static_cast<char>(AMQP_FRAME_END);
}
template <class Fields>
std::string method(amqp_method_number_t id, Fields fields) {
  return servers::rabbitmq::method_frame(1, id, &fields);
}

inline std::string content(const std::string& body) {
  const std::string header =
      big_endian(AMQP_BASIC_CLASS, 2) + big_endian(0, 2) + big_endian(body.size(), 8) + big_endian(0, 2);
  const std::size_t half = body.size() / 2;
  return frame(AMQP_FRAME_HEADER, header) + frame(AMQP_FRAME_BODY, body.substr(0, half)) +
         frame(AMQP_FRAME_BODY, body.substr(half));
}
inline std::string select_confirms() { return method(AMQP_CONFIRM_SELECT_METHOD, amqp_confirm_select_t{}); }
inline std::string publish(const std::string& body) {
  return method(AMQP_BASIC_PUBLISH_METHOD, amqp_basic_publish_t{}) + content(body);
}
inline std::string deliver(std::uint64_t tag, const std::string& body) {
  return method(AMQP_BASIC_DELIVER_METHOD, amqp_basic_deliver_t{.delivery_tag = tag}) + content(body);
}
inline std::string ack(std::uint64_t tag, bool multiple = false) {
  return method(AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{tag, multiple ? 1 : 0});
}

}  // namespace amqp

}  // namespace outboxlab::tests
