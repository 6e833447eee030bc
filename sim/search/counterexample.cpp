#include "sim/search/counterexample.hpp"

#include "sim/core/misuse.hpp"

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

/// A run that broke the claim is kept, as no later one need do so. A smaller plan must break it twice in a row, or
/// shrinking would drift towards plans that seldom do.
counterexample shrink_unrepeatable(const experiment& tried, const tally::witness& found, std::size_t claim) {
  constexpr std::uint32_t confirmations = 5;
  outcome kept = *found.ran;
  const auto fails = [&](const plan& planned) {
    outcome ran = tried.runner->run(planned, run_detail::evidence);
    const bool broken = breaks(ran, claim);
    if (broken) {
      kept = std::move(ran);
    }
    return broken;
  };
  plan smallest = shrink(tried, found.planned,
                         [&](const plan& smaller) { return breaks(tried.run(smaller), claim) && fails(smaller); });
  repetition again;
  for (; again.tried < confirmations; ++again.tried) {
    again.reproduced += fails(smallest) ? 1U : 0U;
  }
  return {std::move(smallest), std::move(kept), {}, found.planned, again};
}

}  // namespace

std::vector<counterexample> counterexamples(const experiment& tried, const tally& found, std::size_t claim,
                                            bool every_cause) {
  std::vector<const tally::witness*> witnesses;
  for (const auto& [cause, witness] : found.claims[claim].witnesses) {
    witnesses.push_back(&witness);
  }
  std::ranges::sort(witnesses, {}, &tally::witness::rank);
  // Greedy shrinking can stall, so it starts from several plans even when one story is wanted.
  witnesses.resize(std::min<std::size_t>(witnesses.size(), every_cause ? 200 : 6));

  std::vector<counterexample> shrunk;
  for (const tally::witness* each : witnesses) {
    counterexample& next =
        shrunk.emplace_back((tried.runner->repeats() ? shrink_repeatable : shrink_unrepeatable)(tried, *each, claim));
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
