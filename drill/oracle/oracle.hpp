#pragma once

#include "drill/config/nodes.hpp"
#include "drill/faults/points.hpp"
#include "drill/oracle/table_tally.hpp"
#include "model/families/outbox/events.hpp"

namespace outboxlab::drill {

/// A kind of change to stored state: a database's position, a table, and what was done to one of its rows.
using change_kind = std::tuple<std::size_t, std::string, logged_change::action>;

/// Finds what really happened to a run's messages. It reads the database's log and the queues, and trusts no program.
class oracle {
 public:
  /// Throws `input_error` if the file names a table that the database does not have.
  oracle(const node_table& nodes, const observing& observed, const worker& servers, const sim::plan& planned,
         const token_book& tokens);

  /// Reads what has happened since the last call. Returns true if any of it was about a healthy (not poison) message.
  bool update();
  /// Like `update`, but first waits until the log shows every commit that the database has acknowledged.
  bool catch_up();
  /// Compares the observed tables with the log. Returns why the log cannot be trusted, or nullopt if they agree.
  std::optional<std::string> mismatch_with_tables();
  /// Records the commit of a request that the lab has published itself, as no table shows it.
  void note_commit(sim::message_id message) {
    add(model::outbox::events::committed, message, roles_.lab, servers_.time->now());
  }
  /// Whether the programs have called the outside API, but none of those calls held a token.
  [[nodiscard]] bool cannot_follow_outside_calls() const {
    return has_outside_call_without_token_ && !has_outside_call_with_token_;
  }
  /// Records the undelivered messages that are parked or dead-lettered. It empties the queues that no program reads,
  /// except `copying_queues`.
  void note_set_aside(const std::set<std::string>& copying_queues);
  /// Empties the queues that no program reads, and returns the names of those that held a healthy message.
  std::set<std::string> unread_queues_with_healthy_messages();

  [[nodiscard]] message_set committed() const { return committed_; }
  /// The healthy messages that are committed, but have not yet taken effect in every consumer group.
  [[nodiscard]] message_set undelivered() const;
  /// The healthy messages that the file's `parked` query returns.
  message_set parked();
  /// Returns the work that is left, according to the file's `pending` query and the queues; nullopt if there is none.
  std::optional<backlog> work_left();

  /// When each kind of change was last committed, whatever message it was about.
  [[nodiscard]] const std::map<change_kind, moment>& last_changes() const { return last_changes_; }
  /// The run's events, except those about poison messages.
  [[nodiscard]] const std::vector<timed_event>& events() const { return events_; }
  /// Where the message's token has been written, and how often: "orders: 1 write".
  [[nodiscard]] std::vector<std::string> evidence(sim::message_id message) const;

 private:
  void add(const sim::event_kind& kind, sim::message_id message, sim::node_id node, moment at, std::size_t group = 0);
  /// Records one change from the log. Returns the messages whose tokens it writes.
  message_set take(const logged_change& change, std::size_t database);
  void take(const outside_call& made);
  [[nodiscard]] std::vector<outside_call> new_outside_calls() const;
  /// Empties the queues that no program reads, except `spared`. Returns each message with the name of its queue.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> drain_unread_queues(
      const std::set<std::string>& spared) const;

  const node_table& roles_;
  const worker& servers_;
  std::vector<observed_database*> databases_;
  const observing& observed_;
  const sim::plan& plan_;
  const token_book& tokens_;
  message_set healthy_;
  /// The tables that hold tokens, in the order of `observing::tables`.
  std::vector<std::pair<in_database, table_tally>> tables_;
  std::set<std::pair<std::size_t, std::string>> tables_in_log_;
  std::map<change_kind, moment> last_changes_;
  /// For each consumer group: the messages that have taken effect.
  std::vector<message_set> applied_;
  message_set committed_ = 0;
  /// For each database.
  std::vector<moment> latest_commits_;
  std::map<sim::message_id, std::map<std::string, int>> writes_;
  std::map<sim::message_id, int> standing_actions_;
  bool has_outside_call_with_token_ = false;
  bool has_outside_call_without_token_ = false;
  std::vector<timed_event> events_;
};

}  // namespace outboxlab::drill
