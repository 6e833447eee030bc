// XA: two-phase commit in which the databases never ask for the outcome. The coordinator must find unfinished branches.

#include <fmt/format.h>

#include "model/families/commit/protocol.hpp"

namespace outboxlab::model::commit {
namespace {

class xa final : public protocol {
 public:
  xa(sim::scheduler& scheduler, const xa_design& config) : protocol(scheduler, config), config_(config) {
    if (config.recovery == recovery_kind::scan) {
      coordinator().on_start([this] { coordinator().spawn(scan()); });
    }
  }

  [[nodiscard]] std::vector<std::string> evidence(message_id about) const override {
    std::vector<std::string> found = protocol::evidence(about);
    for (const auto& [id, part, outcome] : damage_) {
      if (id == about) {
        found.push_back(fmt::format("coordinator: reported {} from participant-{}",
                                    outcome == phase::committed ? "XA_HEURCOM" : "XA_HEURRB", part + 1));
      }
    }
    return found;
  }

 private:
  awaitable<void> coordinate(sim::request work) override {
    const bool scans = config_.recovery == recovery_kind::scan;
    if (!scans) {
      // Without a recovery scan, a restarted coordinator can find the branches only through this log record.
      co_await force(work.id, phase::aborted);
    }
    const bool unanimous = co_await prepare_branches(work);
    if (unanimous) {
      co_await coordinator().pass(points::after_votes, work.id);
      co_await decide_commit(work.id);
      co_await complete(work.id, phase::committed);
      co_return;
    }
    decide_abort(work.id);
    const parts all = everyone();
    if (scans) {
      co_await deliver(work.id, phase::aborted, all);
    } else {
      co_await complete(work.id, phase::aborted);
    }
  }

  awaitable<bool> prepare_branches(sim::request work) {
    const bool work_first = config_.prepare == prepare_timing::after_work;
    const parts all = everyone();
    for (std::size_t part = 0; work_first && part < participants().size(); ++part) {
      const parts one = parts().set(part);
      const answers worked = co_await ask_all(coordinator(), messages::xa_work, work, one);
      if (worked.in(phase::idle) != one) {
        co_return false;
      }
    }
    const message& prepare = work_first ? messages::xa_prepare : messages::xa_work_and_prepare;
    const answers votes = co_await ask_all(coordinator(), prepare, work, all);
    co_return votes.in(phase::prepared) == all;
  }

  // XAER_NOTA counts as done: if the database does not know a branch, the coordinator assumes that it has finished.
  awaitable<parts> deliver(message_id id, phase outcome, parts whom) override {
    const message& what = outcome == phase::committed ? messages::xa_commit : messages::xa_rollback;
    const answers got = co_await ask_all(coordinator(), what, id, whom);
    const parts decided_alone = got.where(&report::heuristic);
    for (const participant& each : participants()) {
      if (decided_alone[each.part()] && got.from[each.part()]->state != outcome) {
        report_damage(each, id, got.from[each.part()]->state);
      }
    }
    const answers forgotten = co_await ask_all(coordinator(), messages::xa_forget, id, decided_alone);
    co_return (got.heard() & ~decided_alone) | forgotten.heard();
  }

  /// Reports a heuristic outcome that went against the decision. XA can only tell an operator; it repairs nothing.
  void report_damage(const participant& at, message_id id, phase outcome) {
    if (damage_.emplace(id, at.part(), outcome).second) {
      coordinator().changed();
      coordinator().record(
          naming(at, outcome == phase::committed ? events::reported_commit : events::reported_rollback, id));
    }
  }

  awaitable<void> recover(message_id id, phase logged) override { return complete(id, logged); }

  // The scan finishes only the presumed aborts, because logged commits are already being delivered.
  awaitable<void> scan() {
    for (sim::cycle turns;;) {
      for (participant& each : participants()) {
        const result<std::vector<message_id>> listed = co_await list_branches(each);
        for (std::size_t index = 0; listed && index < listed->size(); ++index) {
          const message_id id = (*listed)[index];
          if (coordinator_report(id).state == phase::aborted) {
            coordinator().record(naming(each, events::found, id));
            const parts one = parts().set(each.part());
            co_await deliver(id, phase::aborted, one);
          }
        }
      }
      co_await coordinator().idle(turns, config_.scan_every);
    }
  }

  awaitable<result<std::vector<message_id>>> list_branches(participant& at) {
    auto serve = [&at](const sim::reply<std::vector<message_id>>& answer) {
      const std::vector<message_id> listed = at.recoverable();
      answer.send_about(listed.empty() ? message_id::none : listed.front(), listed);
    };
    return link(coordinator(), at.host())
        .ask<std::vector<message_id>>(operations::xa_recover, message_id::none, config_.costs.statement, serve);
  }

  awaitable<void> doubt(participant& self, message_id id) override {
    if (config_.heuristic != heuristic_kind::none) {
      co_await self.host().sleep(config_.heuristic_after);
      self.decide_heuristically(
          id, config_.heuristic == heuristic_kind::commit ? events::heuristic_commit : events::heuristic_rollback);
    }
  }

  const xa_design& config_;
  /// The heuristic outcomes that went against the decision, by transaction and participant. On the coordinator's disk.
  std::set<std::tuple<message_id, std::size_t, phase>> damage_;
};

}  // namespace

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const xa_design& config) {
  return std::make_unique<xa>(scheduler, config);
}

}  // namespace outboxlab::model::commit
