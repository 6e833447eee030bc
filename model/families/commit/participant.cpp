#include "model/families/commit/participant.hpp"

#include <fmt/format.h>

#include "sim/kernel/scheduler.hpp"

namespace outboxlab::model::commit {

participant::participant(sim::node& host, std::size_t part, const design& config, doubt_handler on_doubt)
    : host_(host), part_(part), design_(config), on_doubt_(std::move(on_doubt)), engine_(host, {}), rows_(engine_) {
  host.on_crash([this] { crash(); });
  host.on_start([this] {
    for (const auto& [id, each] : branches_) {
      if (each.in_doubt()) {
        on_doubt_(*this, id);
      }
    }
  });
}

report participant::report_on(message_id id) const {
  const auto found = branches_.find(id);
  return found != branches_.end() ? static_cast<const report&>(found->second) : report{};
}

std::vector<message_id> participant::recoverable() const {
  std::vector<message_id> listed;
  for (const auto& [id, each] : branches_) {
    if (each.in_doubt() || each.heuristic) {
      listed.push_back(id);
    }
  }
  return listed;
}

void participant::on_work(const sim::request& work, const reply& answer) {
  start(work, [this, id = work.id, answer] {
    // A branch that has not prepared may give up. It first allows enough time for the work at every other participant.
    after(design_.costs.timeout * static_cast<int>(design_.participants), [this, id] {
      if (report_on(id).state == phase::idle) {
        decide(id, events::timed_out);
      }
    });
    answer();
  });
}

void participant::on_prepare(const sim::request& work, const reply& answer) {
  if (report_on(work.id).state != phase::idle) {
    answer();
    return;
  }
  // The vote waits for the disk.
  after(design_.costs.commit, [this, id = work.id, answer] {
    if (branch& voting = branches_.at(id); voting.state == phase::idle) {
      database::engine::prepare(*voting.session);
      enter(id, phase::prepared, events::prepared);
      on_doubt_(*this, id);
    }
    answer();
  });
}

void participant::on_work_and_prepare(const sim::request& work, const reply& answer) {
  start(work, [this, work, answer] { on_prepare(work, answer); });
}

void participant::on_precommit(const sim::request& work, const reply& answer) {
  after(design_.costs.commit, [this, id = work.id, answer] {
    if (report_on(id).state == phase::prepared) {
      enter(id, phase::precommitted, events::precommitted);
    }
    answer();
  });
}

void participant::on_commit(const sim::request& work, const reply& answer) {
  after(design_.costs.commit, [this, id = work.id, answer] {
    decide(id, phase::committed);
    answer();
  });
}

void participant::on_abort(const sim::request& work, const reply& answer) {
  if (branches_.contains(work.id) || design_.remember_rollback) {
    decide(work.id, phase::aborted);
  } else {
    host_.record({&events::unknown_branch, work.id});
  }
  answer();
}

// The asker will abort if it hears that this participant has not voted, so abort now, and never vote.
void participant::on_state_request(const sim::request& work, const reply& answer) {
  if (report_on(work.id).state < phase::prepared) {
    decide(work.id, events::not_voted);
  }
  // Delay the answer by one disk write. A PRE-COMMIT may be on its way to the disk, and the answer must include it.
  after(design_.costs.commit, answer);
}

void participant::on_forget(const sim::request& work, const reply& answer) {
  if (std::exchange(branches_.at(work.id).heuristic, false)) {
    host_.changed();
  }
  answer();
}

void participant::decide(message_id id, phase outcome) {
  decide(id, outcome == phase::committed ? events::applied : events::discarded);
}

void participant::decide(message_id id, const sim::event_kind& how) {
  const branch& ending = branches_[id];
  if (ending.decided()) {
    return;
  }
  if (how.fact() == events::applied) {
    enter(id, phase::committed, how);
    host_.record({&events::took_effect});
    engine_.commit(*ending.session);
  } else {
    enter(id, phase::aborted, how);
    engine_.close(*ending.session);
  }
}

void participant::decide_heuristically(message_id id, const sim::event_kind& how) {
  if (branch& waiting = branches_.at(id); waiting.in_doubt()) {
    waiting.heuristic = true;
    decide(id, how);
  }
}

void participant::start(const sim::request& work, const reply& then) {
  const auto [begun, fresh] = branches_.try_emplace(work.id);
  if (fresh) {
    host_.changed();
    begun->second.key = work.key;
    begun->second.state = phase::active;
  }
  if (fresh && transaction::is_doomed(work) && part_ + 1 == design_.participants) {
    decide(work.id, events::refused);
  }
  // If this is a duplicate and the first request still waits for its lock, only the first one answers.
  if (begun->second.state != phase::active) {
    then();
  } else if (fresh) {
    update_row(work.id, then);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the retry runs later, when the lock is freed
void participant::update_row(message_id id, const reply& then) {
  const branch& working = branches_.at(id);
  const database::row_key row = number(working.key);
  if (!rows_.lock(*working.session, row)) {
    host_.record({&events::waits, id, working.key});
    engine_.wait(*working.session, [this, id, then] { update_row(id, then); });
    return;
  }
  const std::int64_t* before = rows_.find(*working.session, row);
  rows_.write(row, before != nullptr ? *before + 1 : 1);
  enter(id, phase::idle, events::locked);
  then();
}

void participant::enter(message_id id, phase next, const sim::event_kind& kind) {
  branch& moving = branches_.at(id);
  moving.state = next;
  host_.changed();
  if (moving.in_doubt() || next == phase::committed) {
    host_.record({&events::forced, id});
  }
  host_.record({.kind = &kind, .message = id, .key = moving.key, .group = static_cast<std::uint16_t>(part_)});
}

void participant::after(duration length, std::function<void()> work) {
  host_.scheduler().schedule(host_.now() + length, &host_, std::move(work));
}

void participant::crash() {
  for (auto& [id, each] : branches_) {
    if (each.in_doubt()) {
      each.restarted = true;
    } else {
      decide(id, events::lost_work);
    }
  }
}

void participant::record_pending() const {
  for (const auto& [id, each] : branches_) {
    if (!each.decided()) {
      host_.record({&events::pending, id});
    }
  }
}

std::string participant::evidence(message_id id) const {
  constexpr std::array<std::string_view, 7> words{"no such branch",
                                                  "waiting for a lock",
                                                  "not prepared, with its row locked",
                                                  "prepared, with its row locked",
                                                  "pre-committed, with its row locked",
                                                  "committed",
                                                  "aborted"};
  return fmt::format("participant-{}: {}", part_ + 1, words.at(number(report_on(id).state)));
}

}  // namespace outboxlab::model::commit
