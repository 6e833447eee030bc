// Two-phase commit with presumed abort.

#include "model/families/commit/protocol.hpp"

namespace outboxlab::model::commit {
namespace {

class two_phase final : public protocol {
 public:
  two_phase(sim::scheduler& scheduler, const two_phase_design& whole) : protocol(scheduler, whole), setup_(whole) {}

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
    for (sim::cycle turns; setup_.in_doubt != doubt_policy::wait;) {
      co_await self.host().idle(turns, setup_.costs.timeout);
      if (setup_.in_doubt == doubt_policy::abort) {
        self.decide(id, events::timed_out);
      }
      if (self.report_on(id).decided()) {
        co_return;
      }
      const result<report> told = co_await ask_coordinator(self, id);
      if (told && told->decided()) {
        self.decide(id, told->state);
      }
    }
  }

  const two_phase_design& setup_;
};

}  // namespace

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const two_phase_design& whole) {
  return std::make_unique<two_phase>(scheduler, whole);
}

}  // namespace outboxlab::model::commit
