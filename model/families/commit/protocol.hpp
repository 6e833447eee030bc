#pragma once

#include <bitset>
#include <deque>
#include <set>

#include "model/families/commit/messages.hpp"
#include "model/workload/request_queue.hpp"
#include "sim/net/channel.hpp"

namespace outboxlab::model::commit {

/// A set of participants.
using parts = std::bitset<most_participants>;

/// The participants' answers to one round of messages.
struct answers {
  std::array<std::optional<report>, most_participants> from;

  /// The participants that answered, and whose answer passes the test.
  template <class Test>
  [[nodiscard]] parts where(Test test) const {
    parts passed;
    for (std::size_t part = 0; part < from.size(); ++part) {
      passed[part] = from[part] && std::invoke(test, *from[part]);
    }
    return passed;
  }
  [[nodiscard]] parts in(phase state) const {
    return where([state](const report& each) { return each.state == state; });
  }
  [[nodiscard]] parts heard() const {
    return where([](const report& /*each*/) { return true; });
  }
};

/// Makes an event whose placeholder {node} is this participant.
inline sim::event naming(const participant& named, const sim::event_kind& kind, message_id id) {
  return {.kind = &kind, .message = id, .value = static_cast<std::int64_t>(number(named.host().id()))};
}

/// The base of every commit protocol: a coordinator with its log, the participants, and the rounds of messages.
class protocol : public sim::deployment {
 public:
  void offer(const sim::request& work) override { requests_.offer(work); }
  void conclude() override;
  [[nodiscard]] std::vector<std::string> evidence(message_id about) const override;

 protected:
  protocol(sim::scheduler& scheduler, const design& config);

  /// The coordinator's side of one transaction.
  virtual awaitable<void> coordinate(sim::request work) = 0;
  /// What a restarted coordinator does about a record in its log.
  virtual awaitable<void> recover(message_id id, phase logged) = 0;
  /// What a participant does while it is in doubt.
  virtual awaitable<void> doubt(participant& self, message_id id) = 0;
  /// Sends the outcome once, and returns the participants that need no resend. By default it sends only commits,
  /// because aborts are presumed.
  virtual awaitable<parts> deliver(message_id id, phase outcome, parts whom);

  /// Sends a message to each participant in `whom` without waiting, then waits for their answers or timeouts.
  awaitable<answers> ask_all(sim::node& from, const message& what, sim::request work, parts whom);
  awaitable<answers> ask_all(sim::node& from, const message& what, message_id id, parts whom);
  awaitable<result<report>> ask_coordinator(participant& asker, message_id id);
  sim::channel& link(sim::node& from, sim::node& to);

  /// Runs the voting phase. Unless all vote yes, aborts the transaction and notifies those that have not aborted.
  awaitable<bool> vote(sim::request work);
  /// Writes to the coordinator's log, and waits for the disk.
  awaitable<void> force(message_id id, phase reached);
  /// Logs the decision to commit. This is the transaction's commit point.
  awaitable<void> decide_commit(message_id id);
  /// Decides to abort. It logs nothing, because a transaction that is neither running nor logged counts as aborted.
  void decide_abort(message_id id);
  /// Delivers the outcome until every participant has it, and then drops the log's record.
  awaitable<void> complete(message_id id, phase outcome);
  void forget(message_id id);
  /// What the coordinator knows of a transaction. `active` means that the coordinator is still working on it.
  [[nodiscard]] report coordinator_report(message_id id) const;

  [[nodiscard]] sim::node& coordinator() const { return coordinator_; }
  [[nodiscard]] std::deque<participant>& participants() { return participants_; }
  [[nodiscard]] parts everyone() const { return {(1U << participants_.size()) - 1}; }

 private:
  awaitable<void> take_requests();
  awaitable<result<report>> ask(sim::node& from, const message& what, const sim::request& work, std::size_t part);
  void record_silence(sim::node& asker, message_id id, parts asked, const answers& got) const;

  const design& design_;
  sim::node& coordinator_;
  request_queue<sim::request> requests_;
  std::deque<participant> participants_;
  /// A channel for each ordered pair of nodes, made on first use.
  std::vector<std::optional<sim::channel>> links_;
  /// The coordinator's log, which is on disk, and its running transactions, which are in memory.
  std::map<message_id, phase> log_;
  std::set<message_id> running_;
};

}  // namespace outboxlab::model::commit
