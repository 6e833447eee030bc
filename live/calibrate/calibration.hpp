#pragma once

#include "live/runtime/vocabulary.hpp"
#include "servers/process/addresses.hpp"

/// Measures the cost of single operations on real servers, and tests what the model predicts from those costs.
namespace outboxlab::live {

inline constexpr std::array<std::size_t, 4> batch_sizes{1, 10, 100, 1000};

/// The mean times of operations, as the client sees them.
struct timings {
  /// The time of a statement that does nothing.
  duration round_trip{};
  duration publish{};
  /// The time of one publish while `crowd` connections publish at once.
  duration crowded_publish{};
  /// The times to fetch a batch and to mark it as sent, for each of `batch_sizes`. Marking includes the commit.
  std::array<duration, batch_sizes.size()> fetch{};
  std::array<duration, batch_sizes.size()> mark{};
  /// The time of a whole burst of publishes on one connection.
  duration publish_burst{};
};

inline constexpr std::size_t crowd = 2;
inline constexpr std::size_t burst = 100;

timings time_operations(const addresses& where, broker_kind kind, const progress& report);

/// The design with `[costs]` and `broker.connections` fitted to the median of each timing.
design with_fitted_costs(design config, const std::vector<timings>& rounds);

/// Measures how many messages per second the design's relays publish from a real backlog of about one second's work.
double drain_backlog(const design& config, const addresses& where, const progress& report);

struct trial {
  relay_config relays;
  double predicted_per_s = 0;
  /// The measured rate of each round, in ascending order.
  std::vector<double> measured_per_s = {};

  [[nodiscard]] double median_per_s() const { return measured_per_s[measured_per_s.size() / 2]; }
  [[nodiscard]] double error() const { return predicted_per_s / median_per_s() - 1; }
};

struct calibration {
  design fitted;
  std::vector<trial> trials;
};

/// Each round measures the operations and then runs every trial. A drift in machine speed thus affects both equally.
calibration calibrate(const addresses& where, broker_kind kind, std::size_t rounds, const progress& report);

}  // namespace outboxlab::live
