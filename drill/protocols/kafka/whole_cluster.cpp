#include "drill/protocols/kafka/whole_cluster.hpp"

#include <fmt/format.h>

#include <mutex>

#include "servers/kafka/log_reader.hpp"

namespace outboxlab::drill::kafka {
namespace {

class whole_cluster final : public broker_part {
 public:
  whole_cluster(const std::string& brokers, shared_topics& topics, servers::kafka_server* throwaway)
      : cluster_(brokers), reader_(brokers, true), brokers_(cluster_.nodes()), topics_(topics), throwaway_(throwaway) {}

  [[nodiscard]] bool can_restart() const override { return throwaway_ != nullptr; }
  void restart() override { throwaway_->crash_and_restart(); }

  bool is_back() override try {
    if (!throwaway_->is_up()) {
      return false;
    }
    {
      // New clients connect at once, whereas the old ones would first wait out their backoff.
      const std::scoped_lock lock(guard_);
      cluster_ = cluster(throwaway_->address());
      reader_ = log_reader(throwaway_->address(), true);
    }
    work_left();
    return true;
  } catch (const std::runtime_error& /*still_loading*/) {
    return false;
  }

  endpoint open_endpoint() override {
    const auto note_consumed = [this](const std::string& topic) {
      const std::scoped_lock lock(consumed_guard_);
      consumed_.insert(topic);
    };
    const auto note_group = [this](const std::string& group, bool by_application) {
      const std::scoped_lock lock(consumed_guard_);
      is_applications_[group] |= by_application;
    };
    return endpoint_of(
        brokers_,
        {.on_fetch = note_consumed, .on_group = note_group, .publish = std::bind_front(&whole_cluster::append, this)});
  }

  void reset() override {
    const std::scoped_lock lock(guard_);
    for (const std::string& each : cluster_.groups()) {
      cluster_.remove_group(each);
    }
    cluster_.abort_transactions();
    cluster_.empty_topics();
    topic_sizes missing = topics_.all();
    std::erase_if(missing, [present = cluster_.topics()](const auto& each) { return present.contains(each.first); });
    cluster_.make_topics(missing);
    ++runs_;
    topics_by_group_.clear();
  }

  void ensure(const std::string& queue) override {
    const std::scoped_lock lock(guard_);
    cluster_.make_topics({{queue, 1}});
  }

  void publish(const outgoing_message& message) override {
    append({.topic = message.queue, .key = message.key, .value = message.body, .headers = {{"id", message.id}}});
  }

  std::vector<std::string> drain(const std::string& queue) override {
    const std::scoped_lock lock(guard_);
    std::vector<std::string> messages;
    for (const record& each : reader_.read(queue, drained_to_)) {
      std::string& text = messages.emplace_back(each.key + " " + each.value);
      std::ranges::for_each(each.headers, [&text](const auto& header) { text += " " + header.second; });
    }
    return messages;
  }

  std::optional<backlog> work_left() override {
    const std::scoped_lock lock(guard_);
    // The programs may have made topics of their own in the first run.
    if (runs_ == 1) {
      topics_.add(cluster_.topics());
    }
    // A read_committed consumer cannot read past the start of an open transaction.
    if (const std::vector<open_transaction> open = cluster_.open_transactions(); !open.empty()) {
      const sim::duration timeout = std::ranges::max(open, {}, &open_transaction::timeout).timeout;
      return backlog{fmt::format("records wait behind an open Kafka transaction, which times out after {}",
                                 sim::exact_text(timeout)),
                     timeout};
    }
    for (const std::string& group : cluster_.groups()) {
      if (is_only_workloads(group)) {
        continue;
      }
      const group_state state = cluster_.describe(group);
      if (state.is_rebalancing) {
        return backlog{
            fmt::format("the group {} is rebalancing; faults.longest must be longer than its session", group)};
      }
      offsets committed = cluster_.committed_by(group);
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
      unread.insert(unread.end(), consumed().contains(name) ? 0 : 1, name);
    }
    return unread;
  }

 private:
  void append(const record& sent) {
    const std::scoped_lock lock(guard_);
    cluster_.append(sent);
  }

  bool is_only_workloads(const std::string& group) {
    const std::scoped_lock lock(consumed_guard_);
    const auto found = is_applications_.find(group);
    return found != is_applications_.end() && !found->second;
  }

  std::set<std::string> consumed() {
    const std::scoped_lock lock(consumed_guard_);
    return consumed_;
  }

  /// The topics that a group must consume. They are remembered even after the group's members are evicted. If the group
  /// has no known topic and no members, this returns every topic that any program has fetched from.
  std::set<std::string> topics_of(const std::string& group, const group_state& state, const offsets& committed) {
    std::set<std::string>& known = topics_by_group_[group];
    std::ranges::for_each(state.assigned, [&known](const auto& each) { known.insert(each.first); });
    std::ranges::for_each(committed, [&known](const auto& each) { known.insert(each.first.first); });
    return known.empty() && state.members.empty() ? consumed() : known;
  }

  std::mutex guard_;
  cluster cluster_;
  log_reader reader_;
  std::vector<broker_node> brokers_;
  shared_topics& topics_;
  servers::kafka_server* throwaway_;
  int runs_ = 0;
  offsets drained_to_;
  /// The topics that programs have fetched from. The set has its own mutex, so proxies never wait for a call to Kafka.
  std::set<std::string> consumed_;
  /// For each group that has been seen: whether the application has used it, and not only the workload.
  std::map<std::string, bool> is_applications_;
  std::mutex consumed_guard_;
  /// The topics that each group is known to consume so far in this run.
  std::map<std::string, std::set<std::string>> topics_by_group_;
};

}  // namespace

endpoint endpoint_of(const std::vector<broker_node>& brokers, const kafka_memory& memory) {
  endpoint made{server_role::broker};
  for (const broker_node& each : brokers) {
    made.addresses.push_back(address_of(each.host, std::to_string(each.port)));
  }
  made.attach = [brokers, memory](const program_link& link) {
    const auto own = std::make_shared<kafka_memory>(memory);
    own->is_application = link.is_application;
    for (std::size_t index = 0; index < brokers.size(); ++index) {
      own->directory.proxy_ports[static_cast<std::uint64_t>(brokers[index].id)] = link.proxy_ports[index];
    }
    const std::string address = fmt::format("{}:{}", link.host, link.port);
    return attachment{
        address, {{"KAFKA_BROKERS", address}}, [link, own] { return make_codec(link.messages, link.notes, *own); }};
  };
  return made;
}

std::unique_ptr<broker_part> open_cluster(const std::string& address, shared_topics& topics,
                                          servers::kafka_server* throwaway) {
  return std::make_unique<whole_cluster>(address, topics, throwaway);
}

}  // namespace outboxlab::drill::kafka
