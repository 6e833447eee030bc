// Three-phase commit with its termination protocol. It is correct only if every silent node has really crashed.

#include "model/families/commit/protocol.hpp"

namespace outboxlab::model::commit {
namespace {

std::optional<phase> outcome_among(const answers& states) {
  if (states.in(phase::aborted).any()) {
    return phase::aborted;
  }
  return states.in(phase::committed).any() ? std::optional(phase::committed) : std::nullopt;
}

bool is_first_of(const parts& group, std::size_t part) {
  return group[part] && (group << (group.size() - part)).none();
}

class three_phase final : public protocol {
 public:
  three_phase(sim::scheduler& scheduler, const three_phase_design& config)
      : protocol(scheduler, config), config_(config) {}

 private:
  awaitable<void> coordinate(sim::request work) override {
    const parts all = everyone();
    const bool unanimous = co_await vote(work);
    if (!unanimous) {
      co_return;
    }
    co_await force(work.id, phase::precommitted);
    coordinator().record({&events::precommitting, work.id});
    // If a participant does not acknowledge, the protocol assumes that it has crashed, and will ask after its restart.
    co_await ask_all(coordinator(), messages::precommit, work, all);
    co_await decide_commit(work.id);
    co_await announce_commit(work.id);
  }

  awaitable<void> announce_commit(message_id id) {
    const parts all = everyone();
    if (config_.acknowledge) {
      co_await complete(id, phase::committed);
    } else {
      // Without acknowledgements, the coordinator can never drop its log record.
      co_await ask_all(coordinator(), messages::one_way_commit, id, all);
    }
  }

  // The participants may have committed or aborted meanwhile, so a coordinator with no logged decision must ask them.
  awaitable<void> recover(message_id id, phase logged) override {
    const parts all = everyone();
    for (sim::cycle turns; logged == phase::precommitted;) {
      co_await coordinator().idle(turns, config_.costs.timeout);
      const answers states = co_await ask_all(coordinator(), messages::state, id, all);
      logged = outcome_among(states).value_or(logged);
      if (logged == phase::committed) {
        co_await force(id, logged);
      }
    }
    if (logged == phase::committed) {
      co_await announce_commit(id);
    } else {
      forget(id);
    }
  }

  awaitable<void> doubt(participant& self, message_id id) override {
    for (sim::cycle turns;;) {
      co_await self.host().idle(turns, config_.costs.timeout);
      if (self.report_on(id).decided()) {
        co_return;
      }
      const result<report> answer = co_await ask_coordinator(self, id);
      if (answer && answer->decided()) {
        self.decide(id, answer->state);
      } else if (!answer || answer->state != phase::active) {
        co_await terminate(self, id, answer.has_value());
      }
    }
  }

  awaitable<void> terminate(participant& self, message_id id, bool coordinator_is_back) {
    const parts others = everyone().reset(self.part());
    answers states = co_await ask_all(self.host(), messages::state, id, others);
    states.from[self.part()] = self.report_on(id);
    if (const std::optional<phase> known = outcome_among(states)) {
      self.decide(id, *known);
      co_return;
    }

    // A restarted node may have missed a round, so it does not take part. If every node has restarted, the nodes wait
    // until all are back. Only then is it certain that no node has decided.
    parts live = states.where([](const report& each) { return !each.restarted; });
    if (live.none() && coordinator_is_back && states.heard() == everyone()) {
      live = everyone();
    }
    if (is_first_of(live, self.part())) {
      const parts uncertain = live & states.in(phase::prepared);
      co_await lead(self, id, live, uncertain);
    }
  }

  awaitable<void> lead(participant& self, message_id id, parts live, parts uncertain) {
    sim::node& leader = self.host();
    leader.changed();
    leader.record({&events::leads, id});
    const bool commits = uncertain != live;
    if (commits) {
      leader.record({&events::precommitting, id});
      // Precommit first. If this leader commits and crashes, the next leader must not find every participant uncertain.
      co_await ask_all(leader, messages::precommit, id, uncertain);
    }
    if (self.report_on(id).decided()) {
      co_return;
    }
    leader.record({commits ? &events::committed : &events::rolled_back, id});
    self.decide(id, commits ? phase::committed : phase::aborted);
    const message& outcome = commits ? messages::one_way_commit : messages::abort;
    live.reset(self.part());
    co_await ask_all(leader, outcome, id, live);
  }

  const three_phase_design& config_;
};

}  // namespace

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const three_phase_design& config) {
  return std::make_unique<three_phase>(scheduler, config);
}

}  // namespace outboxlab::model::commit
