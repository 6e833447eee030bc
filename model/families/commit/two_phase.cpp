// Two-phase commit with presumed abort.

#include "model/families/commit/protocol.hpp"

namespace outboxlab::model::commit {
namespace {

class two_phase final : public protocol {
 public:
  two_phase(sim::scheduler& scheduler, const two_phase_design& config) : protocol(scheduler, config), config_(config) {}

 private:
  awaitable<void> coordinate(sim::request work) override {
    const bool unanimous = co_await vote(work);
    if (!unanimous) {
      co_return;
    }
    co_await decide_commit(work.id);
    co_await complete(work.id, phase::committed);
  }

  awaitable<void> recover(message_id id, phase logged) override { return complete(id, logged); }

  awaitable<void> doubt(participant& self, message_id id) override {
    for (sim::cycle turns; config_.in_doubt != doubt_policy::wait;) {
      co_await self.host().idle(turns, config_.costs.timeout);
      if (config_.in_doubt == doubt_policy::abort) {
        self.decide(id, events::timed_out);
      }
      if (self.report_on(id).decided()) {
        co_return;
      }
      const result<report> answer = co_await ask_coordinator(self, id);
      if (answer && answer->decided()) {
        self.decide(id, answer->state);
      }
    }
  }

  const two_phase_design& config_;
};

}  // namespace

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const two_phase_design& config) {
  return std::make_unique<two_phase>(scheduler, config);
}

}  // namespace outboxlab::model::commit
