#include "servers/kafka/cluster.hpp"

#include <fmt/format.h>

#include <span>
#include <thread>
#include <utility>

#include "files/input/input_error.hpp"
#include "servers/kafka/raw_calls.hpp"

namespace outboxlab::servers::kafka {
namespace {

template <class Item>
std::span<Item> items(Item* first, int count) {
  return {first, static_cast<std::size_t>(count)};
}

/// Calls a librdkafka function that returns an array and its length, and returns the array as a span.
template <class Item>
std::span<Item> listed(Item* (*list)(const rd_kafka_event_t*, std::size_t*), const rd_kafka_event_t* from) {
  std::size_t count = 0;
  Item* first = list(from, &count);
  return {first, count};
}

offsets offsets_in(const rd_kafka_topic_partition_list_t* list) {
  offsets found;
  for (const rd_kafka_topic_partition_t& each :
       list != nullptr ? items(list->elems, list->cnt) : std::span<rd_kafka_topic_partition_t>()) {
    found[{each.topic, each.partition}] = each.offset;
  }
  return found;
}

void retry(const std::string& what, const std::function<bool()>& succeeds) {
  using namespace std::chrono_literals;
  // Retry for a minute, which is longer than the default session timeout of 45 s.
  for (const auto deadline = std::chrono::steady_clock::now() + 1min; !succeeds(); std::this_thread::sleep_for(20ms)) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("Kafka: cannot " + what);
    }
  }
}

}  // namespace

cluster::cluster(const std::string& brokers) {
  if (brokers.find_first_of("@/") != std::string::npos || brokers.find(':') == std::string::npos) {
    throw files::input_error("--kafka", "give HOST:PORT, such as localhost:9092 (there is no TLS or SASL)");
  }
  client_ = make_client(RD_KAFKA_PRODUCER, brokers, {{"message.timeout.ms", std::to_string(longest_call_ms)}},
                        [](rd_kafka_conf_t* config) {
                          rd_kafka_conf_set_dr_msg_cb(
                              config, [](rd_kafka_t* /*by*/, const rd_kafka_message_t* sent, void* /*opaque*/) {
                                *static_cast<std::optional<rd_kafka_resp_err_t>*>(sent->_private) = sent->err;
                              });
                        });
  if (!metadata_of(client_.get(), "", 10'000)) {
    throw files::input_error("--kafka", fmt::format("no broker answers at {} (there is no TLS or SASL)", brokers));
  }
}

metadata cluster::all_metadata() {
  metadata found = metadata_of(client_.get());
  require(found ? RD_KAFKA_RESP_ERR_NO_ERROR : RD_KAFKA_RESP_ERR__TIMED_OUT);
  return found;
}

cluster::answer cluster::ask(const std::function<void(rd_kafka_queue_t*)>& call) {
  const owned<rd_kafka_queue_t, rd_kafka_queue_destroy> answers(rd_kafka_queue_new(client_.get()));
  answer given;
  // After a start, a broker answers before it has loaded its groups.
  retry("load its groups", [&] {
    call(answers.get());
    given.reset(rd_kafka_queue_poll(answers.get(), -1));
    const rd_kafka_resp_err_t error = rd_kafka_event_error(given.get());
    return error != RD_KAFKA_RESP_ERR_COORDINATOR_LOAD_IN_PROGRESS && error != RD_KAFKA_RESP_ERR_NOT_COORDINATOR;
  });
  require(rd_kafka_event_error(given.get()));
  return given;
}

std::vector<broker_node> cluster::nodes() {
  const metadata all = all_metadata();
  std::vector<broker_node> found;
  for (const rd_kafka_metadata_broker& each : items(all->brokers, all->broker_cnt)) {
    found.push_back({each.id, each.host, each.port});
  }
  return found;
}

topic_sizes cluster::topics() {
  const metadata all = all_metadata();
  topic_sizes found;
  for (const rd_kafka_metadata_topic& each : items(all->topics, all->topic_cnt)) {
    if (!std::string_view(each.topic).starts_with("__")) {
      found[each.topic] = each.partition_cnt;
    }
  }
  return found;
}

void cluster::make_topics(const topic_sizes& wanted) {
  for (const auto& [name, size] : wanted) {
    constexpr int clusters_own_default = -1;
    const owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> made(
        rd_kafka_NewTopic_new(name.c_str(), size, clusters_own_default, nullptr, 0));
    std::array list{made.get()};
    const answer given =
        ask([&](auto* queue) { rd_kafka_CreateTopics(client_.get(), list.data(), 1, nullptr, queue); });
    const rd_kafka_resp_err_t status =
        rd_kafka_topic_result_error(listed(rd_kafka_CreateTopics_result_topics, given.get()).front());
    require(status == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS ? RD_KAFKA_RESP_ERR_NO_ERROR : status);
  }
  for (const auto& [name, size] : wanted) {
    // List all topics. Asking for this topic by name could auto-create it on a broker that does not know it yet.
    retry("make the topic " + name, [this, &name = name] { return topics().contains(name); });
    for (int partition = topics().at(name); partition-- > 0;) {
      retry("find a leader for " + name, [this, &name = name, partition] {
        std::int64_t offset = 0;
        return rd_kafka_query_watermark_offsets(client_.get(), name.c_str(), partition, &offset, &offset, 1000) ==
               RD_KAFKA_RESP_ERR_NO_ERROR;
      });
    }
  }
}

void cluster::remove_topics(const topic_sizes& gone) {
  for (const auto& [name, size] : gone) {
    const owned<rd_kafka_DeleteTopic_t, rd_kafka_DeleteTopic_destroy> one(rd_kafka_DeleteTopic_new(name.c_str()));
    std::array list{one.get()};
    ask([&](auto* queue) { rd_kafka_DeleteTopics(client_.get(), list.data(), 1, nullptr, queue); });
  }
}

void cluster::empty_topics() {
  const partition_list ends(rd_kafka_topic_partition_list_new(0));
  for (const auto& [name, size] : topics()) {
    for (int partition = 0; partition < size; ++partition) {
      rd_kafka_topic_partition_list_add(ends.get(), name.c_str(), partition)->offset = RD_KAFKA_OFFSET_END;
    }
  }
  retry("delete the records of its topics", [&] {
    if (ends->cnt == 0) {
      return true;
    }
    const owned<rd_kafka_DeleteRecords_t, rd_kafka_DeleteRecords_destroy> all(rd_kafka_DeleteRecords_new(ends.get()));
    std::array list{all.get()};
    const answer given =
        ask([&](auto* queue) { rd_kafka_DeleteRecords(client_.get(), list.data(), 1, nullptr, queue); });
    const rd_kafka_topic_partition_list_t* results = rd_kafka_DeleteRecords_result_offsets(given.get());
    bool are_empty = true;
    for (const rd_kafka_topic_partition_t& each : items(results->elems, results->cnt)) {
      if (each.err == RD_KAFKA_RESP_ERR_POLICY_VIOLATION) {
        allow_deletion(each.topic, nodes().front());
      }
      are_empty &= each.err == RD_KAFKA_RESP_ERR_NO_ERROR;
    }
    return are_empty;
  });
}

void cluster::append(const record& sent) {
  std::optional<rd_kafka_resp_err_t> outcome;
  require(produce(client_.get(), sent, &outcome));
  while (!outcome) {
    rd_kafka_poll(client_.get(), 100);
  }
  require(*outcome);
}

std::vector<open_transaction> cluster::open_transactions() {
  std::vector<open_transaction> found;
  for (const broker_node& each : nodes()) {
    std::ranges::move(open_transactions_at(each), std::back_inserter(found));
  }
  return found;
}

void cluster::abort_transactions() {
  retry("abort the open transactions", [this] {
    const std::vector<open_transaction> open = open_transactions();
    std::ranges::for_each(open, [](const open_transaction& each) { fence(each.id, each.coordinator); });
    return open.empty();
  });
}

std::vector<std::string> cluster::groups() {
  const answer given = ask([this](auto* queue) { rd_kafka_ListConsumerGroups(client_.get(), nullptr, queue); });
  std::vector<std::string> names;
  std::ranges::transform(listed(rd_kafka_ListConsumerGroups_result_valid, given.get()), std::back_inserter(names),
                         rd_kafka_ConsumerGroupListing_group_id);
  return names;
}

group_state cluster::describe(const std::string& group) {
  const char* name = group.c_str();
  const answer given =
      ask([&](auto* queue) { rd_kafka_DescribeConsumerGroups(client_.get(), &name, 1, nullptr, queue); });
  const rd_kafka_ConsumerGroupDescription_t* found =
      listed(rd_kafka_DescribeConsumerGroups_result_groups, given.get()).front();
  const rd_kafka_consumer_group_state_t phase = rd_kafka_ConsumerGroupDescription_state(found);
  group_state state{phase == RD_KAFKA_CONSUMER_GROUP_STATE_PREPARING_REBALANCE ||
                    phase == RD_KAFKA_CONSUMER_GROUP_STATE_COMPLETING_REBALANCE};
  if (const rd_kafka_Node_t* node = rd_kafka_ConsumerGroupDescription_coordinator(found)) {
    state.coordinator = {rd_kafka_Node_id(node), rd_kafka_Node_host(node), rd_kafka_Node_port(node)};
    // DescribeGroups reports a group of the newer protocol (KIP-848) as dead, so ask again with the newer call.
    if (phase == RD_KAFKA_CONSUMER_GROUP_STATE_DEAD) {
      return describe_consumer_group(group, state.coordinator);
    }
  }
  for (std::size_t index = 0; index < rd_kafka_ConsumerGroupDescription_member_count(found); ++index) {
    const rd_kafka_MemberDescription_t* member = rd_kafka_ConsumerGroupDescription_member(found, index);
    state.members.emplace_back(rd_kafka_MemberDescription_consumer_id(member));
    for (const auto& [partition, offset] :
         offsets_in(rd_kafka_MemberAssignment_partitions(rd_kafka_MemberDescription_assignment(member)))) {
      state.assigned.insert(partition);
    }
  }
  return state;
}

offsets cluster::committed_by(const std::string& group) {
  const owned<rd_kafka_ListConsumerGroupOffsets_t, rd_kafka_ListConsumerGroupOffsets_destroy> all(
      rd_kafka_ListConsumerGroupOffsets_new(group.c_str(), nullptr));
  std::array list{all.get()};
  const answer given =
      ask([&](auto* queue) { rd_kafka_ListConsumerGroupOffsets(client_.get(), list.data(), 1, nullptr, queue); });
  return offsets_in(
      rd_kafka_group_result_partitions(listed(rd_kafka_ListConsumerGroupOffsets_result_groups, given.get()).front()));
}

void cluster::remove_group(const std::string& group) {
  retry("remove the group " + group, [&] {
    for (const group_state state = describe(group); const std::string& each : state.members) {
      leave_for(each, group, state.coordinator);
    }
    const owned<rd_kafka_DeleteGroup_t, rd_kafka_DeleteGroup_destroy> one(rd_kafka_DeleteGroup_new(group.c_str()));
    std::array list{one.get()};
    const answer given =
        ask([&](auto* queue) { rd_kafka_DeleteGroups(client_.get(), list.data(), 1, nullptr, queue); });
    const rd_kafka_resp_err_t status = rd_kafka_error_code(
        rd_kafka_group_result_error(listed(rd_kafka_DeleteGroups_result_groups, given.get()).front()));
    return status == RD_KAFKA_RESP_ERR_NO_ERROR || status == RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND;
  });
}

}  // namespace outboxlab::servers::kafka
