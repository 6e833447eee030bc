#include "servers/kafka/raw_calls.hpp"

#include <fmt/format.h>

#include <boost/asio/ip/tcp.hpp>

#include "servers/kafka/frames.hpp"

namespace outboxlab::servers::kafka {
namespace {

using wire::big_endian;

/// A Kafka call. The version must be a flexible one, where lengths are varints and structures end with tagged fields.
struct raw_call {
  const char* name;
  std::uint64_t key;
  int version;
};

const std::string no_tags(1, '\0');
const std::string null_string(1, '\0');

std::string compact_length(std::size_t length) {
  std::string bytes;
  for (++length; length >= 0x80; length >>= 7) {
    bytes += static_cast<char>(length | 0x80);
  }
  return bytes + static_cast<char>(length);
}

std::string compact(const std::string& text) { return compact_length(text.size()) + text; }
std::string array_of_one(const std::string& element) { return compact_length(1) + element; }

/// Sends a request on a connection of its own, and returns the reply.
std::string exchange(const broker_node& broker, const raw_call& call, const std::string& fields) {
  // The header ends with a correlation id and an empty client id.
  const std::string request = big_endian(call.key, 2) + big_endian(static_cast<std::uint64_t>(call.version), 2) +
                              std::string(6, '\0') + no_tags + fields + no_tags;
  boost::asio::ip::tcp::iostream stream;
  stream.expires_after(std::chrono::milliseconds(longest_call_ms));
  stream.connect(broker.host, std::to_string(broker.port));
  stream << big_endian(request.size(), 4) + request << std::flush;
  std::string reply(4, '\0');
  reply.resize(stream.read(reply.data(), 4) ? wire::byte_reader(reply).number(4) : 0);
  if (!stream.read(reply.data(), std::ssize(reply))) {
    throw std::runtime_error(fmt::format("Kafka: no answer to {}; a drill needs Kafka 3.0 or later", call.name));
  }
  return reply;
}

/// Returns a reader for a reply's fields, placed after the header and the throttle time.
kafka_reader fields_in(const std::string& reply) {
  kafka_reader body = kafka_reader::flexible(reply);
  body.skip(4);
  body.skip_tags();
  body.skip(4);
  return body;
}

std::set<partition_id> read_assignment(kafka_reader& body) {
  std::set<partition_id> assigned;
  body.each([&] {
    body.skip(16);  // The topic's id.
    const std::string topic(body.string());
    for (wire::byte_reader partitions(body.numbers()); !partitions.rest().empty();) {
      assigned.emplace(topic, partitions.number(4));
    }
  });
  body.skip_tags();
  return assigned;
}

void read_member(kafka_reader& body, group_state& state) {
  state.members.emplace_back(body.string());
  body.string();  // The member's instance id and rack.
  body.string();
  body.skip(4);   // The member's epoch.
  body.string();  // The client's id and host.
  body.string();
  body.skip_strings();  // The subscribed topics, and the subscribed pattern.
  body.string();
  state.assigned.merge(read_assignment(body));
  state.assigned.merge(read_assignment(body));  // The target assignment, which the member is about to get.
}

std::chrono::milliseconds timeout_of(const std::string& transactional_id, const broker_node& coordinator) {
  const std::string reply =
      exchange(coordinator, {"DescribeTransactions", 65, 0}, array_of_one(compact(transactional_id)));
  kafka_reader body = fields_in(reply);
  body.skip(3);   // The array's length, and an error.
  body.string();  // The id, and the state.
  body.string();
  return std::chrono::milliseconds(body.number(4));
}

}  // namespace

void leave_for(const std::string& member, const std::string& group, const broker_node& coordinator) {
  exchange(coordinator, {"LeaveGroup", 13, 4}, compact(group) + array_of_one(compact(member) + null_string + no_tags));
}

group_state describe_consumer_group(const std::string& group, const broker_node& coordinator) {
  const std::string reply =
      exchange(coordinator, {"ConsumerGroupDescribe", 69, 0}, array_of_one(compact(group)) + big_endian(0, 1));
  kafka_reader body = fields_in(reply);
  group_state state{.coordinator = coordinator};
  body.skip(3);   // The array's length, and an error.
  body.string();  // The error's text, and the group.
  body.string();
  const std::string_view phase = body.string();
  state.is_rebalancing = phase == "Assigning" || phase == "Reconciling";
  body.skip(8);   // Two epochs.
  body.string();  // The assignor.
  body.each([&] { read_member(body, state); });
  return state;
}

std::vector<open_transaction> open_transactions_at(const broker_node& coordinator) {
  const std::string states = compact_length(4) + compact("Ongoing") + compact("PrepareCommit") +
                             compact("PrepareAbort") + compact("PrepareEpochFence");
  const std::string reply = exchange(coordinator, {"ListTransactions", 66, 0}, states + compact_length(0));
  kafka_reader body = fields_in(reply);
  body.skip(2);         // The error code.
  body.skip_strings();  // The requested states that the broker does not know.
  std::vector<open_transaction> found;
  body.each([&] {
    const std::string id(body.string());
    found.push_back({id, timeout_of(id, coordinator), coordinator});
    body.skip(8);  // The producer, and the state.
    body.string();
  });
  return found;
}

void fence(const std::string& transactional_id, const broker_node& coordinator) {
  constexpr int timeout_ms = 1000;
  exchange(coordinator, {"InitProducerId", 22, 2}, compact(transactional_id) + big_endian(timeout_ms, 4));
}

void allow_deletion(const std::string& topic, const broker_node& broker) {
  constexpr int of_topic = 2;
  constexpr int append = 2;
  const std::string change = compact("cleanup.policy") + big_endian(append, 1) + compact("delete") + no_tags;
  exchange(broker, {"IncrementalAlterConfigs", 44, 1},
           array_of_one(big_endian(of_topic, 1) + compact(topic) + array_of_one(change) + no_tags) + big_endian(0, 1));
}

}  // namespace outboxlab::servers::kafka
