#include "sim/search/counterexample.hpp"

#include "sim/core/misuse.hpp"
#include "sim/search/confirmer.hpp"

namespace outboxlab::sim {
namespace {

bool breaks(const outcome& ran, std::size_t claim) { return ran.claims[claim].outcome == verdict::violated; }

/// If `kept` is not empty, the same thing must go wrong in the shrunk plan.
counterexample shrink_repeatable(const experiment& tried, const tally::witness& found, std::size_t claim,
                                 std::string_view kept) {
  plan smallest = shrink(tried, found.planned, [&](const plan& smaller) {
    const outcome again = tried.run(smaller);
    return breaks(again, claim) && (kept.empty() || again.claims[claim].proof.what.kind->name == kept);
  });
  outcome ran = tried.runner->run(smallest, run_detail::evidence);
  if (!breaks(ran, claim)) {
    throw misuse(std::string(unrepeatable));
  }
  return {std::move(smallest), std::move(ran), {}, found.planned};
}

}  // namespace

std::vector<counterexample> counterexamples(const experiment& tried, const tally& found, std::size_t claim,
                                            bool every_cause, const cause_test& is_accepted) {
  std::vector<std::pair<std::string_view, const tally::witness*>> witnesses;
  for (const auto& [cause, witness] : found.claims[claim].witnesses) {
    if (!is_accepted || !is_accepted(cause)) {
      witnesses.emplace_back(every_cause ? what_went_wrong(cause) : "", &witness);
    }
  }
  std::ranges::sort(witnesses, {}, [](const auto& each) { return each.second->rank(); });
  // Greedy shrinking can get stuck, so start from several plans even when only one counterexample is wanted. If some
  // causes are accepted, any of the other plans may be the only one with a new cause.
  if (!is_accepted) {
    witnesses.resize(std::min<std::size_t>(witnesses.size(), every_cause ? 200 : 6));
  }

  std::vector<counterexample> shrunk;
  for (const auto& [kept, each] : witnesses) {
    counterexample& next = shrunk.emplace_back(each->ran ? confirmer(tried).confirm(each->planned, *each->ran, claim)
                                                         : shrink_repeatable(tried, *each, claim, kept));
    next.cause = cause_of(tried.system(), next.planned, next.ran, claim);
  }
  std::ranges::stable_sort(shrunk, {}, [](const counterexample& each) { return plan_size(each.planned); });

  std::set<std::string> causes;
  std::erase_if(shrunk, [&](const counterexample& each) {
    return (!every_cause && !causes.empty()) || !causes.insert(each.cause).second ||
           (is_accepted && is_accepted(each.cause));
  });
  return shrunk;
}

}  // namespace outboxlab::sim
