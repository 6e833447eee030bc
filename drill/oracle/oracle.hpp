#pragma once

#include "drill/config/nodes.hpp"
#include "drill/faults/points.hpp"
#include "drill/oracle/table_tally.hpp"
#include "model/families/outbox/events.hpp"

namespace outboxlab::drill {

/// What has really become of a run's messages, by the database's log and the broker's queues. No program's word counts.
class oracle {
 public:
  /// Throws `input_error` if the file names a table that the database does not have.
  oracle(const node_table& nodes, const observing& observed, const worker& servers, const sim::plan& planned,
         const token_book& tokens);

  /// Takes in what has happened since the last call. True if anything has, to a healthy message.
  bool update();
  /// The same, with every commit that the server has answered, though it may not be on disk yet.
  bool catch_up();
  /// Why what the log has shown cannot be trusted, by the rows that are in the observed tables now; nothing if it can.
  std::optional<std::string> mismatch_with_tables();
  /// Records the commit of a request that the lab has published itself, as no table shows it.
  void note_commit(sim::message_id message) {
    add(model::outbox::events::committed, message, roles_.lab, clock::now());
  }
  /// Whether the outside API has been called, but never with a token.
  [[nodiscard]] bool cannot_follow_outside_calls() const {
    return has_outside_call_without_token_ && !has_outside_call_with_token_;
  }
  /// Looks for parked rows and dead letters. This and the next empty the queues that no program reads.
  void note_set_aside(const std::set<std::string>& copying_queues);
  std::set<std::string> unread_queues_with_healthy_messages();

  [[nodiscard]] message_set committed() const { return committed_; }
  /// The healthy ones that are committed, and have yet to take effect in some group.
  [[nodiscard]] message_set undelivered() const;
  /// The healthy ones that the file's `parked` query shows.
  message_set parked();
  /// Why the work is not done, by the file's `pending` query and the queues; nothing if it is.
  std::optional<backlog> work_left();

  /// With those about poison messages left out.
  [[nodiscard]] const std::vector<timed_event>& events() const { return events_; }
  /// Where the message's token has been written, and how often: "orders: 1 write".
  [[nodiscard]] std::vector<std::string> evidence(sim::message_id message) const;

 private:
  void add(const sim::event_kind& kind, sim::message_id message, sim::node_id node, clock::time_point at,
           std::size_t group = 0);
  /// Returns the messages whose tokens it writes.
  message_set take(const logged_change& change);
  void take(const outside_call& made);
  [[nodiscard]] std::vector<outside_call> new_outside_calls() const;

  const node_table& roles_;
  const worker& servers_;
  database_part& database_;
  broker_part& broker_;
  const observing& observed_;
  const sim::plan& plan_;
  const token_book& tokens_;
  message_set healthy_;
  /// In the order of `observing::tables`.
  std::vector<table_tally> tables_;
  std::set<std::string> tables_in_log_;
  /// By group.
  std::vector<message_set> applied_;
  message_set committed_ = 0;
  clock::time_point latest_commit_;
  std::map<sim::message_id, std::map<std::string, int>> writes_;
  std::map<sim::message_id, int> standing_actions_;
  bool has_outside_call_with_token_ = false;
  bool has_outside_call_without_token_ = false;
  std::vector<timed_event> events_;
};

}  // namespace outboxlab::drill
