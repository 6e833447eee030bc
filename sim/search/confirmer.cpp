#include "sim/search/confirmer.hpp"

#include <future>
#include <mutex>

namespace outboxlab::sim {

namespace {

/// A smaller plan must not turn a finding into another one, which may be accepted.
bool breaks_alike(const judgement& again, const judgement& first) {
  return again.outcome == verdict::violated &&
         (!first.proof.how || (again.proof.how == first.proof.how && *again.proof.what.kind == *first.proof.what.kind));
}

}  // namespace

counterexample confirmer::repeat(const plan& planned, const outcome& ran, std::size_t claim) {
  constexpr std::uint32_t times = 5;
  auto known = std::ranges::find(repeated_, planned, [](const auto& each) { return each.first; });
  if (known == repeated_.end()) {
    std::array<std::future<outcome>, times> running;
    std::ranges::generate(running, [&] { return std::async(std::launch::async, [&] { return tried_.run(planned); }); });
    std::vector<outcome> outcomes;
    std::ranges::transform(running, std::back_inserter(outcomes), &std::future<outcome>::get);
    known = repeated_.emplace(known, planned, std::move(outcomes));
  }
  const auto reproduced = std::ranges::count(known->second, verdict::violated,
                                             [claim](const outcome& each) { return each.claims[claim].outcome; });
  return {planned, ran, cause_of(tried_.system(), planned, ran, claim), planned,
          repetition{static_cast<std::uint32_t>(reproduced), times}};
}

counterexample confirmer::confirm(const plan& planned, const outcome& ran, std::size_t claim) {
  std::mutex guard;
  std::vector<std::pair<plan, outcome>> broken{{planned, ran}};
  const plan smallest = shrink(tried_, planned, [&](const plan& smaller) {
    outcome again = tried_.runner->run(smaller, run_detail::evidence);
    const bool fails = breaks_alike(again.claims[claim], ran.claims[claim]);
    if (const std::scoped_lock lock(guard); fails) {
      broken.emplace_back(smaller, std::move(again));
    }
    return fails;
  });
  counterexample shrunk =
      repeat(smallest, std::ranges::find(broken, smallest, [](const auto& each) { return each.first; })->second, claim);
  shrunk.unshrunk = planned;
  if (repeats_well(shrunk)) {
    return shrunk;
  }
  const counterexample whole = repeat(planned, ran, claim);
  return shrunk.repeats->reproduced >= whole.repeats->reproduced ? shrunk : whole;
}

}  // namespace outboxlab::sim
