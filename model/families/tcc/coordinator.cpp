#include <map>

#include "model/families/retry.hpp"
#include "model/families/tcc/branch_service.hpp"
#include "model/families/tcc/events.hpp"
#include "model/workload/request_queue.hpp"
#include "sim/kernel/scheduler.hpp"
#include "sim/net/channel.hpp"

namespace outboxlab::model::tcc {
namespace {

class coordinator final : public sim::deployment {
 public:
  coordinator(sim::scheduler& scheduler, const design& config)
      : design_(config), host_(scheduler.at(node_id{})), requests_(host_) {
    branches_.reserve(config.participants);
    for (std::size_t part = 0; part < config.participants; ++part) {
      sim::node& there = scheduler.at(to_id<node_id>(part + 1));
      branches_.push_back(
          {{there, part, config}, sim::channel({host_, there, config.costs.network, config.costs.timeout})});
    }
    host_.record({.kind = &events::has_parts, .value = static_cast<std::int64_t>(config.participants)});
    host_.on_crash([this] { host_.record({.kind = &events::coordinator_down, .value = design_.allowance().count()}); });
    host_.on_start([this] { host_.spawn(run()); });
  }

  void offer(const sim::request& work) override { requests_.offer(work); }

  void conclude() override {
    for (const branch& each : branches_) {
      each.service.record_pending();
    }
    for (const auto& [id, unfinished] : log_) {
      host_.record({&events::pending, id});
    }
  }

  [[nodiscard]] std::vector<std::string> evidence(message_id about) const override {
    std::vector<std::string> found;
    found.reserve(design_.participants);
    for (const branch& each : branches_) {
      found.push_back(each.service.evidence(about));
    }
    return found;
  }

 private:
  enum class decision : std::uint8_t { none, confirm, cancel };

  struct record {
    sim::request work;
    /// Branches are registered in order, each before its Try.
    std::size_t registered = 0;
    decision decided = decision::none;
  };

  struct branch {
    branch_service service;
    sim::channel link;
  };

  using handler = status (branch_service::*)(const sim::request&);

  awaitable<void> run() {
    for (const auto& [id, unfinished] : log_) {
      host_.spawn(finish(unfinished, decision::cancel));
    }
    for (;;) {
      const sim::request work = co_await requests_.next();
      host_.spawn(coordinate(work));
    }
  }

  awaitable<void> coordinate(sim::request work) {
    record state{work};
    bool reserved = true;
    while (reserved && state.registered < branches_.size()) {
      branch& next = branches_[state.registered++];
      co_await force(state);
      const result<status> tried = co_await call(next, operations::attempt, &branch_service::attempt, work);
      reserved = tried && *tried == status::succeeded;
      co_await host_.pass(points::after_try, work.id);
    }
    const decision outcome = reserved ? decision::confirm : decision::cancel;
    co_await finish(state, outcome);
  }

  /// Logs the decision, then confirms or cancels every branch. A decision that is already logged overrides `proposed`.
  awaitable<void> finish(record state, decision proposed) {
    const message_id id = state.work.id;
    if (state.decided == decision::none) {
      state.decided = proposed;
      co_await force(state);
      host_.record({proposed == decision::confirm ? &events::committed : &events::rolled_back, id});
      co_await host_.pass(points::after_decision, id);
    }
    const bool confirms = state.decided == decision::confirm;
    const sim::operation& what = confirms ? operations::confirm : operations::cancel;
    const handler how = confirms ? &branch_service::confirm : &branch_service::cancel;
    for (std::size_t part = state.registered; part-- > 0;) {
      const auto send = [&] { return call(branches_[part], what, how, state.work); };
      co_await insist(host_, send);
      host_.changed();
    }
    log_.erase(id);
  }

  awaitable<void> force(const record& state) {
    co_await host_.sleep(design_.costs.commit);
    log_.insert_or_assign(state.work.id, state);
    host_.changed();
    host_.record({&events::forced, state.work.id});
  }

  awaitable<result<status>> call(branch& to, const sim::operation& what, handler how, const sim::request& work) {
    auto serve = [&to, how, work](const sim::reply<status>& answer) { answer.send((to.service.*how)(work)); };
    auto sent = to.link.ask<status>(what, work.id, design_.costs.statement + design_.costs.commit, serve);
    const result<status> answer = co_await std::move(sent);
    if (!answer) {
      const auto silent = static_cast<std::int64_t>(number(to.service.host().id()));
      host_.record({.kind = &events::unanswered, .message = work.id, .value = silent});
    }
    co_return answer;
  }

  const design& design_;
  sim::node& host_;
  request_queue<sim::request> requests_;
  std::vector<branch> branches_;
  /// On disk: the transactions that are not finished.
  std::map<message_id, record> log_;
};

}  // namespace

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const design& config) {
  return std::make_unique<coordinator>(scheduler, config);
}

}  // namespace outboxlab::model::tcc
