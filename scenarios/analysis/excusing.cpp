#include "scenarios/analysis/excusing.hpp"

#include <algorithm>
#include <set>

#include "model/broker/events.hpp"
#include "sim/search/tally.hpp"

namespace outboxlab::scenarios {
namespace {

using message_set = boost::container::flat_set<sim::message_id>;

std::vector<sim::judgement> verdicts_without(const message_set& excused, const sim::outcome& ran,
                                             const sim::model& judged_by) {
  static constexpr auto blank = sim::built_in({"excused", "", sim::weight::silent});
  std::vector<sim::judgement> verdicts = ran.claims;
  if (excused.empty()) {
    return verdicts;
  }
  // Events are blanked, not removed, because a violation refers to an event by its position.
  sim::history of_the_others = ran.events;
  for (sim::event& each : of_the_others) {
    each.kind = excused.contains(request_of(each.message)) ? &blank : each.kind;
  }
  const std::vector<sim::judgement> without = judged_by.judge(of_the_others);
  for (std::size_t claim = 0; claim < verdicts.size(); ++claim) {
    const sim::judgement& with = verdicts[claim];
    if (with.outcome == sim::verdict::violated &&
        (without[claim].outcome != with.outcome || excused.contains(request_of(with.proof.what.message)))) {
      verdicts[claim] = without[claim];
    }
  }
  return verdicts;
}

/// Runs plans on another back end, and edits their outcomes.
class editing_backend final : public sim::backend {
 public:
  using editor = std::function<void(const sim::plan&, sim::outcome&)>;

  editing_backend(std::shared_ptr<const backend> inner, sim::outline system, editor edit)
      : inner_(std::move(inner)), system_(std::move(system)), edit_(std::move(edit)) {}

  [[nodiscard]] const sim::outline& system() const override { return system_; }
  [[nodiscard]] bool repeats() const override { return inner_->repeats(); }

  [[nodiscard]] sim::outcome run(const sim::plan& planned, sim::run_detail wanted) const override {
    sim::outcome ran = inner_->run(planned, wanted);
    edit_(planned, ran);
    return ran;
  }

 private:
  std::shared_ptr<const backend> inner_;
  sim::outline system_;
  editor edit_;
};

/// The [[accept]] that covers a run's violation of a claim, or null. A fault that plays no part still shows in the
/// cause, so this also leaves out each fault without which the same thing goes wrong.
const acceptance* covering(const scenario& subject, const sim::backend& runner, sim::plan planned, sim::outcome ran,
                           std::size_t claim) {
  const auto match = [&] {
    return acceptance_of(subject.accepted, claim, cause_of(runner.system(), planned, ran, claim));
  };
  for (std::size_t index = planned.faults.size(); match() == nullptr && index-- > 0;) {
    sim::plan fewer = planned;
    fewer.faults.erase(fewer.faults.begin() + static_cast<std::ptrdiff_t>(index));
    sim::outcome again = runner.run(fewer, sim::run_detail::verdicts);
    look_past_accepted(subject, fewer, again);
    if (again.claims[claim].outcome == sim::verdict::violated &&
        again.claims[claim].proof.how == ran.claims[claim].proof.how &&
        again.claims[claim].proof.what.kind->name == ran.claims[claim].proof.what.kind->name) {
      planned = std::move(fewer);
      ran = std::move(again);
    }
  }
  return match();
}

}  // namespace

std::shared_ptr<const sim::backend> excusing(std::uint8_t request_kind, std::shared_ptr<const sim::backend> inner,
                                             std::shared_ptr<const sim::model> judged_by) {
  sim::outline system = inner->system();
  auto edit = [request_kind, judged_by = std::move(judged_by)](const sim::plan& planned, sim::outcome& ran) {
    message_set excused;
    for (const sim::request& each : planned.requests) {
      if (each.kind == request_kind) {
        excused.insert(each.id);
      }
    }
    ran.claims = verdicts_without(excused, ran, *judged_by);
  };
  return std::make_shared<editing_backend>(std::move(inner), std::move(system), std::move(edit));
}

std::shared_ptr<const sim::backend> also_excusing_set_aside(std::shared_ptr<const sim::backend> inner,
                                                            std::shared_ptr<const sim::model> judged_by) {
  sim::outline system = inner->system();
  std::ranges::copy(inner->system().claims, std::back_inserter(system.claims));
  auto edit = [judged_by = std::move(judged_by)](const sim::plan& /*planned*/, sim::outcome& ran) {
    message_set excused;
    for (const sim::event& each : ran.events) {
      if (each.is(model::events::dead_lettered) || each.is(model::events::parked)) {
        excused.insert(request_of(each.message));
      }
    }
    std::ranges::copy(verdicts_without(excused, ran, *judged_by), std::back_inserter(ran.claims));
  };
  return std::make_shared<editing_backend>(std::move(inner), std::move(system), std::move(edit));
}

void look_past_accepted(const scenario& subject, const sim::plan& planned, sim::outcome& ran) {
  for (const acceptance& each : subject.accepted) {
    sim::judgement& now = ran.claims[each.claim];
    const sim::judgement first = now;
    message_set excused;
    while (now.outcome == sim::verdict::violated &&
           acceptance_of(subject.accepted, each.claim,
                         cause_of(subject.experiment.system(), planned, ran, each.claim)) != nullptr &&
           excused.insert(request_of(now.proof.what.message)).second) {
      now = verdicts_without(excused, ran, *subject.model)[each.claim];
    }
    now = now.outcome == sim::verdict::violated ? now : first;
  }
}

sim::experiment with_acceptances(const scenario& subject, sim::experiment tried, accepted_violations are) {
  if (subject.accepted.empty()) {
    return tried;
  }
  std::set<std::size_t> claims;
  std::ranges::transform(subject.accepted, std::inserter(claims, claims.end()), &acceptance::claim);
  auto edit = [subject, claims, are, inner = tried.runner](const sim::plan& planned, sim::outcome& ran) {
    look_past_accepted(subject, planned, ran);
    for (const std::size_t claim : claims) {
      const bool is_violated = ran.claims[claim].outcome == sim::verdict::violated;
      const acceptance* known = is_violated ? covering(subject, *inner, planned, ran, claim) : nullptr;
      if (known != nullptr && are == accepted_violations::named) {
        const std::size_t comma = known->cause.find(", ");
        ran.claims[claim].proof.how = sim::interned(comma != std::string::npos ? known->cause.substr(comma + 2) : "");
      } else if (known != nullptr) {
        // The run may have further copies of its claims.
        for (std::size_t copy = claim; copy < ran.claims.size(); copy += subject.family->claims.size()) {
          ran.claims[copy] = {};
        }
      }
    }
  };
  tried.runner = std::make_shared<editing_backend>(tried.runner, tried.system(), std::move(edit));
  return tried;
}

}  // namespace outboxlab::scenarios
