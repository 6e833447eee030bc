// Tests search and shrinking on a back end that is not a simulator, where one plan may give different results.

#include <gmock/gmock.h>

#include <atomic>

#include "sim/core/misuse.hpp"
#include "sim/search/counterexample.hpp"
#include "sim/search/search.hpp"

namespace outboxlab::sim {
namespace {

using namespace std::chrono_literals;

const point only_step{"flaky.step", "at {message}"};
constexpr event_kind mishap{"mishap", "{message} goes wrong"};

/// A back end in which each request passes one step. The nth crash, counted over all runs from 0, breaks the claim if
/// `shows(n)` is true.
class flaky_backend final : public backend {
 public:
  flaky_backend(std::function<bool(int)> shows, bool says_it_repeats)
      : shows_(std::move(shows)), says_it_repeats_(says_it_repeats) {}

  [[nodiscard]] const outline& system() const override { return outline_; }
  [[nodiscard]] bool repeats() const override { return says_it_repeats_; }

  [[nodiscard]] outcome run(const plan& planned, run_detail /*wanted*/) const override {
    outcome ran{.claims = {{}}, .ended = true};
    for (const request& each : planned.requests) {
      ran.sites.push_back({&only_step, each.id});
    }
    if (!planned.faults.empty() && shows_(crashes_++)) {
      ran.events.push_back({&events::fault, planned.faults[0].message});
      ran.claims[0] = judgement::broken({&mishap, planned.faults[0].message});
    }
    return ran;
  }

 private:
  outline outline_{.nodes = {"program"}, .claims = {{"fine", ""}}, .steps = {&only_step}, .timers = {1s}};
  std::function<bool(int)> shows_;
  bool says_it_repeats_;
  mutable std::atomic<int> crashes_ = 0;
};

counterexample found_by(std::function<bool(int)> shows, bool says_it_repeats = false) {
  const experiment tried{.runner = std::make_shared<flaky_backend>(std::move(shows), says_it_repeats),
                         .bounds = {{&faults::crash}, 1, 1s},
                         .script = {.requests = {{message_id{1}}, {message_id{2}}, {message_id{3}}}}};
  return counterexamples(tried, search(tried, *all_plans(tried, 1), {.jobs = 1}).found, 0, false).at(0);
}

TEST(UnrepeatableRuns, AreShrunkAndThenCounted) {
  const counterexample found = found_by([](int crash) { return crash % 5 != 4; });
  EXPECT_EQ(found.planned.requests.size(), 1);
  EXPECT_EQ(found.repeats.value().reproduced, 4);
  EXPECT_EQ(found.repeats.value().tried, 5);
}

TEST(UnrepeatableRuns, KeepAViolationThatNeverComesAgain) {
  const counterexample found = found_by([](int crash) { return crash == 0; });
  EXPECT_EQ(found.planned, found.unshrunk);
  EXPECT_EQ(found.ran.claims[0].outcome, verdict::violated);
  EXPECT_EQ(found.repeats.value().reproduced, 0);
}

TEST(UnrepeatableRuns, AreMisuseInABackEndThatSaysTheyRepeat) {
  EXPECT_THROW(found_by([](int crash) { return crash == 0; }, true), misuse);
}

}  // namespace
}  // namespace outboxlab::sim
