#include "library/extension.hpp"

#include <mutex>

namespace outboxlab::scenarios {
namespace {

/// Owns the event kinds that explain violations of a user's claims. It never frees one, as violations point to them.
class explanation_kinds {
 public:
  const sim::event_kind& kind_for(std::string_view explanation) {
    const std::scoped_lock guard(mutex_);
    return kinds_.try_emplace(explanation, sim::event_kind{explanation, explanation}).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string_view, sim::event_kind> kinds_;
};

sim::judgement judge_own(const extension::own_claim& claim, const sim::history& events, explanation_kinds& kinds) {
  const std::optional<breach> found = claim.check(events);
  if (!found) {
    return {};
  }
  if (found->event >= events.size()) {
    throw sim::misuse("the claim " + claim.name + " blames an event that is not in the history");
  }
  return sim::judgement::broken({&kinds.kind_for(found->explanation), found->message}, found->event);
}

/// Adds a user's claim and returns its index. The claim replaces any built-in claim of the same name, so that a new
/// built-in claim in a later release cannot break the user's code.
std::size_t enter_own_claim(std::vector<sim::claim>& claims, const extension::own_claim& own) {
  const auto place = static_cast<std::size_t>(std::ranges::find(claims, own.name, &sim::claim::name) - claims.begin());
  claims.resize(std::max(claims.size(), place + 1));
  claims[place] = {own.name, "as its author says"};
  return place;
}

model::design_model extended(model::design_model made, const extension& added, std::atomic<std::uint64_t>& runs_begun) {
  made.steps.insert(made.steps.end(), added.steps.begin(), added.steps.end());
  for (const extension::own_claim& each : added.claims) {
    made.default_claims.emplace_back(each.name);
  }
  std::vector<std::size_t> places;
  for (const extension::own_claim& each : added.claims) {
    places.push_back(enter_own_claim(made.claims, each));
    std::erase(made.inapplicable_claims, each.name);
  }
  made.judge = [judge = made.judge, &added, places, count = made.claims.size(),
                kinds = std::make_shared<explanation_kinds>()](const sim::history& events) {
    std::vector<sim::judgement> verdicts = judge(events);
    verdicts.resize(count);
    for (std::size_t own = 0; own < places.size(); ++own) {
      verdicts[places[own]] = judge_own(added.claims[own], events, *kinds);
    }
    return verdicts;
  };
  made.deploy = [deploy = made.deploy, &runs_begun](sim::scheduler& scheduler) {
    ++runs_begun;
    return deploy(scheduler);
  };
  return made;
}

}  // namespace

model::family extended(const model::family& base, const extension& added, std::atomic<std::uint64_t>& runs_begun) {
  model::family result = base;
  for (const extension::own_claim& each : added.claims) {
    enter_own_claim(result.claims, each);
  }
  result.build = [build = base.build, &added, &runs_begun](const model::design_source& given) {
    return extended(build(given), added, runs_begun);
  };
  return result;
}

}  // namespace outboxlab::scenarios
