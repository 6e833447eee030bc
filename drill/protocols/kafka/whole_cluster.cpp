#include <fmt/format.h>

#include <mutex>

#include "drill/protocols/parts.hpp"
#include "servers/kafka/log_reader.hpp"

namespace outboxlab::live::drill {
namespace {

class whole_cluster final : public lane_broker {
 public:
  whole_cluster(const std::string& brokers, const kafka::topic_sizes& topics)
      : cluster_(brokers), reader_(brokers, true) {
    cluster_.make_topics(topics);
  }

  void learn(const wire::traffic_notes& seen) override {
    const std::scoped_lock lock(guard_);
    consumed_.insert(seen.consumed_queues.begin(), seen.consumed_queues.end());
  }

  void reset() override {
    const std::scoped_lock lock(guard_);
    for (const std::string& each : cluster_.groups()) {
      cluster_.remove_group(each);
    }
    cluster_.abort_transactions();
    cluster_.empty_topics();
    topics_by_group_.clear();
  }

  void ensure(const std::string& queue) override {
    const std::scoped_lock lock(guard_);
    cluster_.make_topics({{queue, 1}});
  }

  [[nodiscard]] wire::broker_message message_for(const sending& how, const std::string& key, const std::string& id,
                                                 const std::string& body) const override {
    return kafka::record{.topic = how.target.text, .key = key, .value = body, .headers = {{"id", id}}};
  }

  void publish(const wire::broker_message& message) override {
    const std::scoped_lock lock(guard_);
    cluster_.append(std::get<kafka::record>(message));
  }

  std::vector<std::string> drain(const std::string& queue) override {
    const std::scoped_lock lock(guard_);
    std::vector<std::string> messages;
    for (const kafka::record& each : reader_.read(queue, drained_to_)) {
      std::string& text = messages.emplace_back(each.key + " " + each.value);
      std::ranges::for_each(each.headers, [&text](const auto& header) { text += " " + header.second; });
    }
    return messages;
  }

  std::optional<backlog> work_left() override {
    const std::scoped_lock lock(guard_);
    // A consumer of committed records reads nothing beyond the start of an open transaction.
    if (const std::vector<kafka::open_transaction> open = cluster_.open_transactions(); !open.empty()) {
      const sim::duration timeout = std::ranges::max(open, {}, &kafka::open_transaction::timeout).timeout;
      return backlog{fmt::format("records wait behind an open Kafka transaction, which times out after {}",
                                 sim::exact_text(timeout)),
                     timeout};
    }
    for (const std::string& group : cluster_.groups()) {
      const kafka::group_state state = cluster_.describe(group);
      if (state.is_rebalancing) {
        return backlog{
            fmt::format("the group {} is rebalancing; faults.longest must be longer than its session", group)};
      }
      kafka::offsets committed = cluster_.committed_by(group);
      for (const std::string& topic : topics_of(group, state, committed)) {
        if (!reader_.read(topic, committed).empty()) {
          return backlog{fmt::format("the group {} has not committed all of the topic {}", group, topic)};
        }
      }
    }
    return std::nullopt;
  }

  std::vector<std::string> unread_queues() override {
    const std::scoped_lock lock(guard_);
    std::vector<std::string> unread;
    for (const auto& [name, size] : cluster_.topics()) {
      unread.insert(unread.end(), consumed_.contains(name) ? 0 : 1, name);
    }
    return unread;
  }

 private:
  /// A group whose members have been evicted still owes its topics. If nothing shows which, it may owe any.
  const std::set<std::string>& topics_of(const std::string& group, const kafka::group_state& state,
                                         const kafka::offsets& committed) {
    std::set<std::string>& known = topics_by_group_[group];
    std::ranges::for_each(state.assigned, [&known](const auto& each) { known.insert(each.first); });
    std::ranges::for_each(committed, [&known](const auto& each) { known.insert(each.first.first); });
    return known.empty() && state.members.empty() ? consumed_ : known;
  }

  std::mutex guard_;
  kafka::cluster cluster_;
  kafka::log_reader reader_;
  kafka::offsets drained_to_;
  std::set<std::string> consumed_;
  /// As far as this run has shown them.
  std::map<std::string, std::set<std::string>> topics_by_group_;
};

}  // namespace

std::unique_ptr<lane_broker> kafka_lane(const std::string& brokers, const std::map<std::string, int>& topics) {
  return std::make_unique<whole_cluster>(brokers, topics);
}

}  // namespace outboxlab::live::drill
