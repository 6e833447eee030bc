#include <boost/container/deque.hpp>
#include <boost/container/flat_set.hpp>

#include "model/broker/events.hpp"
#include "model/broker/group.hpp"

namespace outboxlab::model {
namespace {

struct partition {
  /// The records from the committed offset on.
  boost::container::deque<stored_message> records;
  std::uint64_t committed = 0;
  /// Offsets above `committed` that the owner has finished. A commit stops at the smallest unfinished offset.
  boost::container::flat_set<std::uint64_t> finished;
  /// The end offsets of: what the owner is known to have received, what it was sent, and what any owner was sent.
  std::uint64_t received = 0;
  std::uint64_t sent = 0;
  std::uint64_t ever_sent = 0;

  std::optional<member_id> owner;
  /// The member that the current assignment gives this partition to. It becomes the owner in `hand_over`.
  std::optional<member_id> assignee;
  /// Rises with each new owner, so that acknowledgements from earlier owners can be ignored.
  std::uint32_t generation = 0;

  [[nodiscard]] std::uint64_t end() const { return committed + records.size(); }

  void begin_generation() {
    ++generation;
    received = sent = committed;
    finished.clear();
  }
};

class log_group final : public group {
 public:
  log_group(sim::node& broker, const broker_config& config, const reader_config& reader)
      : group(broker, reader), partitions_(config.partitions) {}

  void add(const stored_message& copy, std::uint32_t index) override {
    if (index >= partitions_.size()) {
      partitions_.resize(index + 1);
      on_members_changed();
      offer();
    }
    partitions_[index].records.push_back(copy);
    offer(partitions_[index].owner);
  }

  void acknowledge(member_id who, const delivery& handled) override {
    partition& part = partitions_[handled.lane];
    if (part.generation != handled.generation || handled.receipt < part.committed) {
      return;
    }
    record_for(who, events::acknowledged, handled.payload.id);
    if (handled.receipt > part.committed) {
      part.finished.insert(handled.receipt);
      return;
    }
    do {
      part.records.pop_front();
    } while (part.finished.erase(++part.committed) > 0);
    if (hand_over(part)) {
      offer();
    }
  }

  [[nodiscard]] ownership_status ownership_of(const delivery& held) const override {
    return partitions_[held.lane].generation == held.generation ? ownership_status::kept : ownership_status::lost;
  }

  void truncate(std::uint64_t serial) override {
    for (partition& part : partitions_) {
      while (!part.records.empty() && part.records.back().serial >= serial) {
        part.records.pop_back();
      }
      if (part.ever_sent > part.end()) {
        part.ever_sent = part.end();
        part.begin_generation();
      }
    }
  }

  [[nodiscard]] std::vector<message_id> unacknowledged() const override {
    std::vector<message_id> ids;
    for (const partition& part : partitions_) {
      std::ranges::transform(part.records, std::back_inserter(ids), [](const auto& each) { return each.payload.id; });
    }
    return ids;
  }

 private:
  bool on_poll(member_id who, bool got_last) override {
    bool moved = false;
    for (partition& part : partitions_) {
      if (part.owner == who) {
        part.sent = part.received = std::max(got_last ? part.sent : part.received, part.committed);
        moved = hand_over(part) || moved;
      }
    }
    return moved;
  }

  void on_members_changed() override {
    auto next = members().begin();
    for (partition& part : partitions_) {
      next = next == members().end() ? members().begin() : next;
      part.assignee = next == members().end() ? std::nullopt : std::optional((next++)->id);
      if (part.owner && !is_member(*part.owner)) {
        part.begin_generation();
      }
      hand_over(part);
    }
  }

  /// Gives the partition to its assignee, and returns true on success. A live owner must first finish the records that
  /// it was sent, as in a rebalance that waits for its members.
  bool hand_over(partition& part) {
    if (!part.assignee || part.owner == part.assignee || part.sent > part.committed) {
      return false;
    }
    broker().changed();
    if (part.owner && part.owner->node != part.assignee->node && !part.records.empty()) {
      record_for(*part.assignee, events::reassigned, part.records.front().payload.id,
                 static_cast<std::int64_t>(number(part.owner->node)));
    }
    part.owner = part.assignee;
    part.begin_generation();
    return true;
  }

  deliveries take(member_id who, std::size_t most) override {
    deliveries taken;
    // Take one record from each partition in turn, so that a partition with a long backlog does not starve the others.
    for (std::size_t before = most; taken.size() != before && taken.size() < most;) {
      before = taken.size();
      for (std::size_t step = 0; step < partitions_.size() && taken.size() < most; ++step) {
        const auto lane = static_cast<std::uint32_t>((first_lane_ + step) % partitions_.size());
        partition& part = partitions_[lane];
        if (part.owner == who && part.assignee == who && part.sent < part.end()) {
          const stored_message& next = part.records[part.sent - part.committed];
          record_for(who, part.sent < part.ever_sent ? events::fetched_again : events::offered, next.payload.id);
          taken.push_back({next.payload, lane, next.attempts, part.generation, part.sent++});
          part.ever_sent = std::max(part.ever_sent, part.sent);
        }
      }
    }
    first_lane_ = taken.empty() ? first_lane_ : taken.back().lane + 1;
    return taken;
  }

  std::vector<partition> partitions_;
  std::size_t first_lane_ = 0;
};

}  // namespace

std::unique_ptr<group> make_log_group(sim::node& broker, const broker_config& config, const reader_config& reader) {
  return std::make_unique<log_group>(broker, config, reader);
}

}  // namespace outboxlab::model
