#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/sagas/ids.hpp"
#include "model/settings/vocabulary.hpp"

namespace outboxlab::model::outbox {

/// A history, indexed by message. It is all that the claims see.
class ledger {
 public:
  /// What a history says about one message. A `rolled-back` after a `committed` means that a crash lost the commit.
  struct account {
    message_id id{};
    key_id key{};
    message_id business{};
    bool committed = false;
    bool rolled_back = false;
    bool parked = false;
    bool pending = false;
    /// Whether a handler has failed on the message, or the broker has refused it.
    bool failed = false;
    /// Whether a consumer has skipped the message because it had seen a newer version.
    bool outdated = false;
    /// The message's topic, as a position in `readers`.
    std::uint16_t topic = 0;
    /// The service that sent the message. The commits of two services have no order between them.
    std::uint8_t sender = 0;
    /// The message's place in commit order: among all messages, and among those of its key.
    std::int64_t rank = 0;
    std::int64_t key_rank = 0;
    /// Each of these has a bit for each consumer group.
    std::uint64_t applied = 0;
    std::uint64_t ignored = 0;
    std::uint64_t dead_lettered = 0;
    std::uint64_t alerted = 0;
    std::uint64_t pending_in = 0;

    /// Identifies the message's key and sender. Key order applies only between messages with the same value here.
    [[nodiscard]] std::uint64_t sequence() const { return number(key) * sagas::most_services + sender; }
  };

  /// An event, by its position in the history, and the position of its message's account.
  struct entry {
    std::uint32_t event;
    std::uint32_t account;
  };

  static constexpr std::size_t most_groups = 64;

  explicit ledger(const sim::history& events, const sagas::system& whole = *sagas::single_hop());

  /// Fills in each message's sender and topic, and each topic's readers. The history must use the ids of `system`.
  void assign_hops();

  /// The groups that must apply the message.
  [[nodiscard]] std::uint64_t owing(const account& message) const {
    return message.topic < readers.size() ? readers[message.topic] : groups;
  }

  const sim::history& history;
  /// The services and their rules. A single hop has one service and no rules.
  const sagas::system& system;
  /// One account for each message, in order of first mention.
  std::vector<account> accounts;
  std::vector<entry> effects;
  std::vector<entry> publishes;
  /// A bit for each group that is declared or seen at work.
  std::uint64_t groups = 0;
  /// For each topic, the groups that read it. Empty if every group reads every topic.
  std::vector<std::uint64_t> readers;
  /// Whether the history is complete. If it is not, a missing event may still come.
  bool ended = false;
  bool calls_outside = false;
  /// Whether the services have rules. If so, their states say what the outside API should have done.
  bool has_states = system.has_rules();

 private:
  void enter(std::uint32_t index);
  void enter_rarer(const sim::event& what);
  void take_back_effect(const sim::event& lost);
  std::uint32_t slot_of(message_id id);

  boost::unordered_flat_map<message_id, std::uint32_t> slots_;
};

}  // namespace outboxlab::model::outbox
