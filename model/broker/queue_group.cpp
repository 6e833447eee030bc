#include <map>
#include <set>

#include "model/broker/events.hpp"
#include "model/broker/group.hpp"

namespace outboxlab::model {
namespace {

class queue_group final : public group {
 public:
  queue_group(sim::node& broker, const broker_config& config, const reader_config& reader)
      : group(broker, reader), config_(config) {}

  void add(const stored_message& copy, std::uint32_t /*partition*/) override {
    ready_.emplace_hint(ready_.end(), copy.serial, entry{copy});
    offer();
  }

  // A late acknowledgement counts, even if another consumer has a copy, unless deliveries are tied to a connection.
  void acknowledge(member_id who, const delivery& handled) override {
    if (config_.ties_deliveries_to_connections() && !still_out(handled)) {
      return;
    }
    if (ready_.erase(handled.receipt) + delivered_.erase(handled.receipt) > 0) {
      record_for(who, events::acknowledged, handled.payload.id);
      offer();
    }
  }

  void on_hang_up(member_id who) override {
    take_back_if([who](const entry& each) { return each.holder == who; });
    offer();
  }

  void truncate(std::uint64_t serial) override { ready_.erase(ready_.lower_bound(serial), ready_.end()); }

  [[nodiscard]] std::vector<message_id> unacknowledged() const override {
    std::vector<message_id> ids;
    for (const entries* some : {&ready_, &delivered_}) {
      std::ranges::transform(*some, std::back_inserter(ids),
                             [](const auto& each) { return each.second.copy.payload.id; });
    }
    return ids;
  }

 private:
  struct entry {
    stored_message copy;
    std::optional<member_id> holder = {};
    instant due{};
    std::uint32_t times_delivered = 0;
  };
  /// Messages keyed by serial number, so that a message that returns to the queue takes its old place.
  using entries = std::map<std::uint64_t, entry>;

  [[nodiscard]] bool still_out(const delivery& made) const {
    const auto found = delivered_.find(made.receipt);
    return found != delivered_.end() && found->second.times_delivered == made.generation;
  }

  void on_members_changed() override {
    take_back_if([this](const entry& each) { return !is_member(*each.holder); });
  }

  void on_connections_lost() override {
    take_back_if([](const entry& /*each*/) { return true; });
  }

  template <class Predicate>
  void take_back_if(Predicate applies) {
    for (auto each = delivered_.begin(); each != delivered_.end();) {
      if (const auto current = each++; applies(current->second)) {
        broker().changed();
        ready_.insert(delivered_.extract(current));
      }
    }
  }

  deliveries take(member_id who, std::size_t most) override {
    // With key groups, the queue skips at most this many messages of busy keys.
    constexpr std::size_t furthest_look = 1000;
    std::set<key_id> busy;
    if (config_.key_groups) {
      std::ranges::for_each(delivered_, [&busy](const auto& each) { busy.insert(each.second.copy.payload.key); });
    }
    deliveries taken;
    std::size_t passed = 0;
    for (auto each = ready_.begin(); each != ready_.end() && taken.size() < most && passed < furthest_look;) {
      const auto current = each++;
      auto& [copy, holder, due, times_delivered] = current->second;
      if (busy.contains(copy.payload.key)) {
        ++passed;
        continue;
      }
      record_for(who, holder ? events::offered_again : events::offered, copy.payload.id);
      holder = who;
      due = broker().now() + config_.redeliver_after;
      taken.push_back(
          {copy.payload, static_cast<std::uint32_t>(copy.payload.key), copy.attempts, ++times_delivered, copy.serial});
      delivered_.insert(ready_.extract(current));
    }
    watch_deadlines();
    return taken;
  }

  void watch_deadlines() {
    if (watching_ || delivered_.empty()) {
      return;
    }
    watching_ = true;
    const auto due = [](const auto& each) { return each.second.due; };
    broker().durably_at(due(*std::ranges::min_element(delivered_, {}, due)), [this] {
      watching_ = false;
      take_back_if([this](const entry& each) { return each.due <= broker().now(); });
      offer();
      watch_deadlines();
    });
  }

  const broker_config& config_;
  entries ready_;
  entries delivered_;
  bool watching_ = false;
};

}  // namespace

std::unique_ptr<group> make_queue_group(sim::node& broker, const broker_config& config, const reader_config& reader) {
  return std::make_unique<queue_group>(broker, config, reader);
}

}  // namespace outboxlab::model
