#include "live/calibrate/calibration.hpp"

#include <fmt/format.h>

#include "bench/load/capacity.hpp"

namespace outboxlab::live {
namespace {

struct line {
  double intercept;
  double slope;
};

/// Fits a line by least squares on relative errors. With absolute errors, the largest batch alone would decide the fit.
line fit(const std::array<double, batch_sizes.size()>& times) {
  double weights = 0;
  double x = 0;
  double y = 0;
  double xx = 0;
  double xy = 0;
  for (std::size_t index = 0; index < times.size(); ++index) {
    const auto size = static_cast<double>(batch_sizes[index]);
    const double weight = 1 / (times[index] * times[index]);
    weights += weight;
    x += weight * size;
    y += weight * times[index];
    xx += weight * size * size;
    xy += weight * size * times[index];
  }
  const double slope = (weights * xy - x * y) / (weights * xx - x * x);
  return {(y - slope * x) / weights, slope};
}

/// The median of one timing over all rounds, in nanoseconds.
double median_of(const std::vector<timings>& rounds, const std::function<duration(const timings&)>& pick) {
  std::vector<duration> picked;
  std::ranges::transform(rounds, std::back_inserter(picked), pick);
  std::ranges::sort(picked);
  return static_cast<double>(picked[picked.size() / 2].count());
}

duration to_cost(double nanoseconds, duration step = 1us) {
  return step * std::lround(std::max(nanoseconds, 0.0) / static_cast<double>(step.count()));
}

std::vector<trial> planned_trials() {
  std::vector<trial> trials;
  for (const std::size_t batch : batch_sizes) {
    trials.push_back({{.batch = batch}});
  }
  for (const coordination_kind each : {coordination_kind::skip_locked, coordination_kind::lease}) {
    trials.push_back({{.count = 2, .coordination = each, .lease = 1min, .batch = 100}});
  }
  for (const std::size_t batch : {burst, 10 * burst}) {
    trials.push_back({{.batch = batch, .publisher = {.in_flight = burst}}});
  }
  return trials;
}

}  // namespace

design with_fitted_costs(design config, const std::vector<timings>& rounds) {
  std::array<double, batch_sizes.size()> fetches{};
  std::array<double, batch_sizes.size()> marks{};
  for (std::size_t index = 0; index < batch_sizes.size(); ++index) {
    fetches[index] = median_of(rounds, [index](const timings& each) { return each.fetch[index]; });
    marks[index] = median_of(rounds, [index](const timings& each) { return each.mark[index]; });
  }
  const line fetch = fit(fetches);
  const line mark = fit(marks);
  const double publish = median_of(rounds, &timings::publish);
  const double round_trip = std::min({median_of(rounds, &timings::round_trip), fetch.intercept, publish});
  const double speed_up = crowd * publish / median_of(rounds, &timings::crowded_publish);

  config.costs.network = std::max<duration>(to_cost(round_trip / 2), 1us);
  config.costs.statement = to_cost(fetch.intercept - round_trip);
  config.costs.row = to_cost((fetch.slope + mark.slope) / 2, 100ns);
  config.costs.commit = to_cost(mark.intercept - fetch.intercept);
  config.costs.publish = to_cost(publish - round_trip);
  // The first publish of a burst is written alone. The other publishes wait for it, and form a second batch.
  const double two_batches = median_of(rounds, &timings::publish_burst) - round_trip;
  config.costs.batched_publish =
      std::clamp<duration>(to_cost((two_batches - 2 * (publish - round_trip)) / (burst - 2), 100ns), 100ns,
                           std::max<duration>(config.costs.publish, 100ns));
  config.costs.measured = true;
  config.broker.connections = static_cast<std::size_t>(std::max(std::lround(speed_up), 1L));
  return config;
}

calibration calibrate(const addresses& where, broker_kind kind, std::size_t rounds, const progress& report) {
  design config{.workload = {.rollback_rate = 0}, .broker = {.kind = kind}, .costs = {{.timeout = 1min}}};
  std::vector<timings> timed;
  std::vector<trial> trials = planned_trials();
  for (std::size_t round = 1; round <= rounds; ++round) {
    const progress in_round = [&](const std::string& text) {
      report(fmt::format("round {} of {}: {}", round, rounds, text));
    };
    timed.push_back(time_operations(where, kind, in_round));
    for (trial& each : trials) {
      config.relay = each.relays;
      const double measured = drain_backlog(with_fitted_costs(config, timed), where, in_round);
      each.measured_per_s.insert(std::ranges::upper_bound(each.measured_per_s, measured), measured);
    }
  }
  config = with_fitted_costs(config, timed);
  for (trial& each : trials) {
    config.relay = each.relays;
    each.predicted_per_s = bench::measure_capacities(topology(config)).rate_of("relay").value();
  }
  return {config, trials};
}

}  // namespace outboxlab::live
