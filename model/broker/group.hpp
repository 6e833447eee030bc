#pragma once

#include <list>

#include "model/broker/config.hpp"
#include "model/broker/ports.hpp"
#include "sim/kernel/lease.hpp"
#include "sim/net/channel.hpp"

namespace outboxlab::model {

/// One copy of a message in the broker.
struct stored_message {
  message payload;
  std::uint32_t attempts = 0;
  /// A number that rises with each copy that the broker stores.
  std::uint64_t serial = 0;
};

/// A consumer process. A restarted process is a new member. The old member stays until its session expires.
struct member_id {
  node_id node{};
  std::uint32_t incarnation = 0;

  friend auto operator<=>(const member_id&, const member_id&) = default;
};

inline member_id identity_of(const sim::channel& from) {
  return {from.link().client.id(), from.link().client.incarnation()};
}

/// A consumer group at the broker: its members, their sessions and their polls. Subclasses hold its messages.
class group {
 public:
  group(sim::node& broker, const reader_config& config)
      : broker_(broker), index_(config.group), session_(config.session) {}
  virtual ~group() = default;

  void receive(member_id who, std::size_t most, const sim::reply<deliveries>& answer);
  /// Renews a member's session. Returns false if the member is unknown, for example because its session has expired.
  bool heartbeat(member_id who);
  /// Removes a member, and gives its work to the others at once.
  void leave(member_id who);
  void on_crash();
  void on_restart();

  virtual void add(const stored_message& copy, std::uint32_t partition) = 0;
  virtual void acknowledge(member_id who, const delivery& handled) = 0;
  virtual void on_hang_up(member_id /*who*/) {}
  [[nodiscard]] virtual ownership_status ownership_of(const delivery& /*held*/) const { return ownership_status::kept; }
  /// Drops the stored copies whose serial number is `serial` or higher.
  virtual void truncate(std::uint64_t serial) = 0;
  [[nodiscard]] virtual std::vector<message_id> unacknowledged() const = 0;

 protected:
  struct member {
    member_id id;
    sim::lease session;
    std::optional<sim::reply<deliveries>> poll = {};
    /// The most messages that the waiting poll accepts, or 0 if no poll is waiting.
    std::size_t wants = 0;
  };

  /// Answers each waiting poll for which there are messages. If `only` is set, answers only that member's poll.
  void offer(std::optional<member_id> only = {});
  void record_for(member_id who, const sim::event_kind& kind, message_id about, std::int64_t value = 0) const;

  [[nodiscard]] sim::node& broker() const { return broker_; }
  /// The members, sorted by id.
  [[nodiscard]] const std::list<member>& members() const { return members_; }
  [[nodiscard]] bool is_member(member_id who) const { return std::ranges::count(members_, who, &member::id) > 0; }

 private:
  /// Called when a member polls. `got_last` says whether the member received the answer to its previous poll. Returns
  /// true if the poll frees work for other members.
  virtual bool on_poll(member_id /*who*/, bool /*got_last*/) { return false; }
  virtual void on_members_changed() = 0;
  virtual void on_connections_lost() {}
  virtual deliveries take(member_id who, std::size_t most) = 0;

  void expire_sessions();

  sim::node& broker_;
  std::uint16_t index_;
  duration session_;
  std::list<member> members_;
  /// The next `offer` starts after this member, so that competing consumers take turns.
  member_id last_served_;
};

/// Makes a group on a log: partitions with offsets, each read by one member at a time.
std::unique_ptr<group> make_log_group(sim::node& broker, const broker_config& config, const reader_config& reader);

/// Makes a group on a queue, with competing consumers and an acknowledgement for each message.
std::unique_ptr<group> make_queue_group(sim::node& broker, const broker_config& config, const reader_config& reader);

}  // namespace outboxlab::model
