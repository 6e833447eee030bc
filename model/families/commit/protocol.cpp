#include "model/families/commit/protocol.hpp"

#include "model/families/retry.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::model::commit {
namespace {

/// Counts the unanswered calls of one round. Only the calls own this object. So when a crash destroys the calls, it
/// also destroys the task that waits on `closed`.
struct open_round {
  explicit open_round(std::size_t calls) : open(calls) {}
  std::size_t open;
  sim::signal closed;
};

awaitable<void> await_answer(awaitable<result<report>> call, std::optional<report>& slot,
                             std::shared_ptr<open_round> round) {
  const result<report> answer = co_await std::move(call);
  if (answer) {
    slot = *answer;
  }
  if (--round->open == 0) {
    round->closed.notify();
  }
}

}  // namespace

protocol::protocol(sim::scheduler& scheduler, const design& config)
    : design_(config),
      coordinator_(scheduler.at(node_id{})),
      requests_(coordinator_),
      links_((config.participants + 1) * (config.participants + 1)) {
  for (std::size_t part = 0; part < config.participants; ++part) {
    participants_.emplace_back(scheduler.at(to_id<node_id>(part + 1)), part, config,
                               [this](participant& self, message_id id) { self.host().spawn(doubt(self, id)); });
  }
  coordinator_.record({.kind = &events::has_parts, .value = static_cast<std::int64_t>(config.participants)});
  coordinator_.on_crash([this] {
    running_.clear();
    coordinator_.record({.kind = &events::coordinator_down, .value = design_.allowance().count()});
  });
  coordinator_.on_start([this] {
    for (const auto& [id, logged] : log_) {
      coordinator_.spawn(recover(id, logged));
    }
    coordinator_.spawn(take_requests());
  });
}

awaitable<void> protocol::take_requests() {
  for (;;) {
    const sim::request work = co_await requests_.next();
    running_.insert(work.id);
    coordinator_.changed();
    coordinator_.spawn(coordinate(work));
  }
}

sim::channel& protocol::link(sim::node& from, sim::node& to) {
  auto& known = links_[number(from.id()) * (participants_.size() + 1) + number(to.id())];
  return known ? *known : known.emplace(sim::link{from, to, design_.costs.network, design_.costs.timeout});
}

awaitable<result<report>> protocol::ask(sim::node& from, const message& what, const sim::request& work,
                                        std::size_t part) {
  participant& asked = participants_[part];
  auto serve = [&asked, &what, work](const sim::reply<report>& answer) {
    (asked.*what.handler)(work, [&asked, &what, id = work.id, answer] {
      if (what.answered) {
        answer.send(asked.report_on(id));
      }
    });
  };
  return link(from, asked.host()).ask<report>(what.travels_as, work.id, design_.costs.statement, std::move(serve));
}

awaitable<answers> protocol::ask_all(sim::node& from, const message& what, sim::request work, parts whom) {
  answers got;
  if (whom.none()) {
    co_return got;
  }
  auto calls = std::make_shared<open_round>(whom.count());
  bool first = true;
  for (std::size_t part = 0; part < participants_.size(); ++part) {
    if (!whom[part]) {
      continue;
    }
    if (!std::exchange(first, false) && what.between != nullptr) {
      co_await from.pass(*what.between, work.id);
    }
    from.spawn(await_answer(ask(from, what, work, part), got.from[part], calls));
  }
  sim::signal& closed = calls->closed;
  calls.reset();
  co_await closed.wait();
  if (what.answered) {
    record_silence(from, work.id, whom, got);
  }
  co_return got;
}

void protocol::record_silence(sim::node& asker, message_id id, parts asked, const answers& got) const {
  if (asked.count() > 1 && got.heard().none()) {
    asker.record({&events::isolated, id});
    return;
  }
  for (const participant& each : participants_) {
    if (asked[each.part()] && !got.from[each.part()]) {
      asker.record(naming(each, events::unanswered, id));
    }
  }
}

awaitable<answers> protocol::ask_all(sim::node& from, const message& what, message_id id, parts whom) {
  return ask_all(from, what, sim::request{id}, whom);
}

awaitable<result<report>> protocol::ask_coordinator(participant& asker, message_id id) {
  auto serve = [this, id](const sim::reply<report>& answer) { answer.send(coordinator_report(id)); };
  auto call = link(asker.host(), coordinator_).ask<report>(operations::inquiry, id, design_.costs.statement, serve);
  const result<report> answer = co_await std::move(call);
  if (!answer) {
    asker.host().record({&events::unheard, id});
  }
  co_return answer;
}

report protocol::coordinator_report(message_id id) const {
  if (running_.contains(id)) {
    return {phase::active};
  }
  const auto logged = log_.find(id);
  return {logged != log_.end() ? logged->second : phase::aborted};
}

awaitable<bool> protocol::vote(sim::request work) {
  const parts all = everyone();
  const answers votes = co_await ask_all(coordinator_, messages::prepare, work, all);
  if (votes.in(phase::prepared) != all) {
    decide_abort(work.id);
    const parts undecided = all & ~votes.in(phase::aborted);
    co_await ask_all(coordinator_, messages::abort, work, undecided);
    co_return false;
  }
  co_await coordinator_.pass(points::after_votes, work.id);
  co_return true;
}

awaitable<void> protocol::force(message_id id, phase reached) {
  co_await coordinator_.sleep(design_.costs.commit);
  log_[id] = reached;
  coordinator_.changed();
  coordinator_.record({&events::forced, id});
}

awaitable<void> protocol::decide_commit(message_id id) {
  co_await force(id, phase::committed);
  running_.erase(id);
  coordinator_.record({&events::committed, id});
  co_await coordinator_.pass(points::after_decision, id);
}

void protocol::decide_abort(message_id id) {
  running_.erase(id);
  coordinator_.changed();
  coordinator_.record({&events::rolled_back, id});
}

awaitable<parts> protocol::deliver(message_id id, phase /*outcome*/, parts whom) {
  const answers acknowledgements = co_await ask_all(coordinator_, messages::commit, id, whom);
  co_return acknowledgements.heard();
}

awaitable<void> protocol::complete(message_id id, phase outcome) {
  parts left = everyone();
  for (sim::cycle retries;;) {
    const parts reached = co_await deliver(id, outcome, left);
    left &= ~reached;
    if (left.none()) {
      break;
    }
    if (reached.any()) {
      coordinator_.changed();
    }
    co_await coordinator_.idle(retries, reconnect_pause);
  }
  forget(id);
}

void protocol::forget(message_id id) {
  log_.erase(id);
  coordinator_.changed();
}

void protocol::conclude() {
  for (const participant& each : participants_) {
    each.record_pending();
  }
  for (const auto& [id, logged] : log_) {
    if (logged != phase::committed) {
      coordinator_.record({&events::pending, id});
    }
  }
}

std::vector<std::string> protocol::evidence(message_id about) const {
  std::vector<std::string> found;
  found.reserve(design_.participants);
  for (const participant& each : participants_) {
    found.push_back(each.evidence(about));
  }
  return found;
}

}  // namespace outboxlab::model::commit
