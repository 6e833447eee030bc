#include "sim/search/counterexample.hpp"

#include "sim/core/misuse.hpp"
#include "sim/search/confirmer.hpp"

namespace outboxlab::sim {
namespace {

bool breaks(const outcome& ran, std::size_t claim) { return ran.claims[claim].outcome == verdict::violated; }

counterexample shrink_repeatable(const experiment& tried, const tally::witness& found, std::size_t claim) {
  plan smallest = shrink(tried, found.planned, [&](const plan& smaller) { return breaks(tried.run(smaller), claim); });
  outcome ran = tried.runner->run(smallest, run_detail::evidence);
  if (!breaks(ran, claim)) {
    throw misuse(std::string(unrepeatable));
  }
  return {std::move(smallest), std::move(ran), {}, found.planned};
}

}  // namespace

std::vector<counterexample> counterexamples(const experiment& tried, const tally& found, std::size_t claim,
                                            bool every_cause) {
  std::vector<const tally::witness*> witnesses;
  for (const auto& [cause, witness] : found.claims[claim].witnesses) {
    witnesses.push_back(&witness);
  }
  std::ranges::sort(witnesses, {}, &tally::witness::rank);
  // Greedy shrinking can get stuck, so start from several plans even when only one counterexample is wanted.
  witnesses.resize(std::min<std::size_t>(witnesses.size(), every_cause ? 200 : 6));

  std::vector<counterexample> shrunk;
  for (const tally::witness* each : witnesses) {
    counterexample& next = shrunk.emplace_back(each->ran ? confirmer(tried).confirm(each->planned, *each->ran, claim)
                                                         : shrink_repeatable(tried, *each, claim));
    next.cause = cause_of(tried.system(), next.planned, next.ran, claim);
  }
  std::ranges::stable_sort(shrunk, {}, [](const counterexample& each) { return plan_size(each.planned); });

  std::set<std::string> causes;
  std::erase_if(shrunk, [&](const counterexample& each) {
    return (!every_cause && !causes.empty()) || !causes.insert(each.cause).second;
  });
  return shrunk;
}

}  // namespace outboxlab::sim
