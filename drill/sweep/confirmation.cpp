#include "drill/sweep/confirmation.hpp"

#include <future>

#include "drill/sweep/plans.hpp"
#include "sim/search/tally.hpp"

namespace outboxlab::live::drill {

std::vector<sim::outcome> confirmer::run_all(const std::vector<sim::plan>& plans) const {
  std::vector<std::future<sim::outcome>> running;
  for (const sim::plan& each : plans) {
    running.push_back(
        std::async(std::launch::async, [this, &each] { return programs_.run(each, sim::run_detail::evidence); }));
  }
  std::vector<sim::outcome> outcomes;
  std::ranges::transform(running, std::back_inserter(outcomes), &std::future<sim::outcome>::get);
  return outcomes;
}

sim::counterexample confirmer::repeat(const sim::plan& planned, const sim::outcome& ran, std::size_t claim) {
  constexpr std::uint32_t times = 5;
  auto known = std::ranges::find(repeated_, planned, [](const auto& each) { return each.first; });
  if (known == repeated_.end()) {
    known = repeated_.emplace(known, planned, run_all(std::vector(times, planned)));
  }
  const auto reproduced = std::ranges::count(known->second, sim::verdict::violated,
                                             [claim](const sim::outcome& each) { return each.claims[claim].outcome; });
  return {planned, ran, cause_of(programs_.system(), planned, ran, claim), planned,
          sim::repetition{static_cast<std::uint32_t>(reproduced), times}};
}

sim::counterexample confirmer::confirm(const sim::plan& planned, const sim::outcome& ran, std::size_t claim) {
  const std::vector<sim::plan> smaller = plans_with_fewer_parts(planned);
  const std::vector<sim::outcome> outcomes = run_all(smaller);
  std::optional<sim::counterexample> shrunk;
  for (std::size_t index = 0; index < smaller.size() && !shrunk; ++index) {
    if (outcomes[index].claims[claim].outcome == sim::verdict::violated) {
      shrunk = repeat(smaller[index], outcomes[index], claim);
      shrunk->unshrunk = planned;
    }
  }
  if (shrunk && repeats_well(*shrunk)) {
    return *shrunk;
  }
  const sim::counterexample whole = repeat(planned, ran, claim);
  return shrunk && shrunk->repeats->reproduced >= whole.repeats->reproduced ? *shrunk : whole;
}

}  // namespace outboxlab::live::drill
