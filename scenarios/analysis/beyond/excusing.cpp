#include "scenarios/analysis/beyond/excusing.hpp"

#include <algorithm>

namespace outboxlab::scenarios {
namespace {

constexpr auto excused = sim::built_in({"excused", "", sim::weight::silent});

class excusing_backend final : public sim::backend {
 public:
  excusing_backend(std::uint8_t request_kind, std::shared_ptr<const backend> inner,
                   std::shared_ptr<const sim::model> judged_by)
      : kind_(request_kind), inner_(std::move(inner)), model_(std::move(judged_by)) {}

  [[nodiscard]] const sim::outline& system() const override { return inner_->system(); }
  [[nodiscard]] bool repeats() const override { return inner_->repeats(); }

  [[nodiscard]] sim::outcome run(const sim::plan& planned, sim::run_detail wanted) const override {
    sim::outcome ran = inner_->run(planned, wanted);
    const auto is_excused = [&](sim::message_id id) {
      return std::ranges::any_of(planned.requests,
                                 [&](const sim::request& each) { return each.kind == kind_ && each.id == id; });
    };
    // Events are blanked and not removed, as a violation names its culprit by position.
    sim::history of_the_others = ran.events;
    for (sim::event& each : of_the_others) {
      each.kind = is_excused(each.message) ? &excused : each.kind;
    }
    const std::vector<sim::judgement> without = model_->judge(of_the_others);
    for (std::size_t claim = 0; claim < without.size(); ++claim) {
      const sim::judgement& with = ran.claims[claim];
      if (with.outcome == sim::verdict::violated &&
          (without[claim].outcome != with.outcome || is_excused(with.proof.what.message))) {
        ran.claims[claim] = without[claim];
      }
    }
    return ran;
  }

 private:
  std::uint8_t kind_;
  std::shared_ptr<const backend> inner_;
  std::shared_ptr<const sim::model> model_;
};

}  // namespace

std::shared_ptr<const sim::backend> excusing(std::uint8_t request_kind, std::shared_ptr<const sim::backend> inner,
                                             std::shared_ptr<const sim::model> judged_by) {
  return std::make_shared<excusing_backend>(request_kind, std::move(inner), std::move(judged_by));
}

}  // namespace outboxlab::scenarios
