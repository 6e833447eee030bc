#include "live/kafka/topic.hpp"

#include <iostream>
#include <thread>

#include "files/input/input_error.hpp"
#include "live/runtime/payload.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::live::kafka {

topic::topic(std::string brokers, const design& config)
    : design_(config),
      brokers_(std::move(brokers)),
      name_(unique_name()),
      cluster_(brokers_),
      every_copy_(brokers_, false),
      as_consumers_(brokers_, config.consumer.isolation == isolation_level::read_committed),
      partitioner_(config.broker.routing) {
  try {
    cluster_.make_topics(all_topics());
  } catch (const std::runtime_error& refusal) {
    remove_all();
    throw files::input_error("--kafka", fmt::format("cannot make topics to work in: {}", refusal.what()));
  }
}

topic_sizes topic::all_topics() const {
  topic_sizes all{{name_, design_.broker.partitions}};
  for (std::uint16_t group = 0; group < design_.consumer.groups; ++group) {
    all[dead_letters_of(group)] = 1;
  }
  return all;
}

void topic::warm_up() {
  const auto is_assigned = [](const auto& joined) {
    joined().poll();
    return joined().is_assigned();
  };
  // A rebalance revokes all assignments before it makes new ones. So it is over when every member has an assignment.
  for (const auto deadline = std::chrono::steady_clock::now() + 1min;
       std::ranges::count_if(members_, is_assigned) < std::ssize(members_); std::this_thread::sleep_for(5ms)) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw files::input_error("--kafka",
                               "the consumers cannot join their group; consumer.session must be within the "
                               "cluster's group.min.session.timeout.ms and group.max.session.timeout.ms");
    }
  }
}

sim::history topic::pending() {
  sim::history found;
  for (std::uint16_t group = 0; group < design_.consumer.groups; ++group) {
    offsets committed = cluster_.committed_by(group_name(group));
    for (const record& each : as_consumers_.read(name_, committed)) {
      found.push_back(
          {.kind = &events::pending_in_group, .message = read_payload(each.value).payload.id, .group = group});
    }
  }
  return found;
}

sim::history topic::take_facts() {
  sim::history found = pending();
  const auto add = [&](const std::string& from, const sim::event_kind& kind, std::uint16_t group) {
    offsets start;
    for (const record& each : every_copy_.read(from, start)) {
      found.push_back({.kind = &kind, .message = read_payload(each.value).payload.id, .group = group});
    }
  };
  add(name_, events::published, 0);
  for (std::uint16_t group = 0; group < design_.consumer.groups; ++group) {
    add(dead_letters_of(group), events::dead_lettered, group);
  }
  return found;
}

void topic::remove_all() try {
  cluster_.remove_topics(all_topics());
  for (std::uint16_t group = 0; group < design_.consumer.groups; ++group) {
    cluster_.remove_group(group_name(group));
  }
} catch (const std::exception& failed) {
  std::cerr << "outboxlab: the topics and groups " << name_ << "* are left behind: " << failed.what() << '\n';
}

}  // namespace outboxlab::live::kafka
