#pragma once

#include <map>

#include "model/database/table.hpp"
#include "model/families/commit/design.hpp"
#include "model/families/commit/events.hpp"

namespace outboxlab::model::commit {

/// How far a transaction has got at one node. An `active` branch waits for its lock. An `idle` one has done its work.
enum class phase : std::uint8_t { unknown, active, idle, prepared, precommitted, committed, aborted };

/// The answer to every message: the state that the node is in afterwards.
struct report {
  phase state = phase::unknown;
  /// The node has crashed while in doubt, so it may have missed something.
  bool restarted = false;
  /// The node made a heuristic decision (without the coordinator), and has not been told to forget that decision.
  bool heuristic = false;

  [[nodiscard]] bool decided() const { return state == phase::committed || state == phase::aborted; }
  [[nodiscard]] bool in_doubt() const { return state == phase::prepared || state == phase::precommitted; }
};

/// A database that holds one branch of each transaction. A branch adds one to the row of its key. A prepared branch is
/// on disk, and survives a crash with its lock. A crash aborts any branch that is not yet prepared.
class participant {
 public:
  using reply = std::function<void()>;
  /// Called when a branch becomes prepared, and for each one still in doubt after a restart.
  using doubt_handler = std::function<void(participant&, message_id)>;

  participant(sim::node& host, std::size_t part, const design& config, doubt_handler on_doubt);

  [[nodiscard]] sim::node& host() const { return host_; }
  [[nodiscard]] std::size_t part() const { return part_; }
  [[nodiscard]] report report_on(message_id id) const;
  /// What XA RECOVER lists: the branches in doubt, and the branches with a heuristic decision.
  [[nodiscard]] std::vector<message_id> recoverable() const;

  // The handlers of the messages. Any message may come late, or twice.
  void on_work(const sim::request& work, const reply& answer);
  void on_prepare(const sim::request& work, const reply& answer);
  void on_work_and_prepare(const sim::request& work, const reply& answer);
  void on_precommit(const sim::request& work, const reply& answer);
  void on_commit(const sim::request& work, const reply& answer);
  void on_abort(const sim::request& work, const reply& answer);
  void on_state_request(const sim::request& work, const reply& answer);
  void on_forget(const sim::request& work, const reply& answer);

  /// Ends a branch, unless it has ended already.
  void decide(message_id id, phase outcome);
  /// Ends a branch unless it has ended, and records `how`, which is a variant of `applied` or of `discarded`.
  void decide(message_id id, const sim::event_kind& how);
  void decide_heuristically(message_id id, const sim::event_kind& how);

  void record_pending() const;
  [[nodiscard]] std::string evidence(message_id id) const;

 private:
  struct branch : report {
    key_id key{};
    database::session_ptr session{new database::session};
  };

  void start(const sim::request& work, const reply& then);
  void update_row(message_id id, const reply& then);
  void enter(message_id id, phase next, const sim::event_kind& kind);
  void after(duration length, std::function<void()> work);
  void crash();

  sim::node& host_;
  std::size_t part_;
  const design& design_;
  doubt_handler on_doubt_;
  database::engine engine_;
  database::table<std::int64_t> rows_;
  std::map<message_id, branch> branches_;
};

}  // namespace outboxlab::model::commit
