#pragma once

#include "sim/kernel/idling.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::sim {

class call_observer;

/// The default limit on a run's tasks, not counting repeats. A run that has not ended by then is inconclusive.
inline constexpr std::uint64_t usual_budget = 5'000'000;

struct run_options {
  idling idle = idling::skip;
  run_detail wanted = run_detail::verdicts;
  std::uint64_t budget = usual_budget;
  /// If set, this is called at the start and after each task, with the number of events plus sites so far. The run then
  /// also keeps its spans. Used to draw pictures of a run.
  std::function<void(const deployment&, std::size_t)> watch = {};
  call_observer* calls = nullptr;
};

/// Runs a plan in virtual time. It is a pure function of its arguments. Throws `misuse`.
outcome run(const model& subject, const plan& planned, const run_options& options = {});

/// The back end that runs plans in virtual time.
class simulator final : public backend {
 public:
  explicit simulator(std::shared_ptr<const model> subject, std::uint64_t budget = usual_budget)
      : model_(std::move(subject)), budget_(budget) {}

  [[nodiscard]] const outline& system() const override { return *model_; }
  [[nodiscard]] outcome run(const plan& planned, run_detail wanted) const override {
    return sim::run(*model_, planned, {.wanted = wanted, .budget = budget_});
  }
  [[nodiscard]] bool repeats() const override { return true; }

 private:
  std::shared_ptr<const model> model_;
  std::uint64_t budget_;
};

}  // namespace outboxlab::sim
