#pragma once

#include <cstdint>
#include <vector>

#include "sim/core/time.hpp"

namespace outboxlab::bench {

/// Computes percentiles of any number of durations, to within 1%, in a few kilobytes.
class histogram {
 public:
  void add(sim::duration length);

  /// The duration that this fraction of the samples does not exceed; zero if there are no samples.
  [[nodiscard]] sim::duration percentile(double fraction) const;
  [[nodiscard]] sim::duration max() const { return max_; }
  [[nodiscard]] double mean_seconds() const { return count_ > 0 ? sum_seconds_ / static_cast<double>(count_) : 0; }

 private:
  std::vector<std::uint64_t> buckets_;
  std::uint64_t count_ = 0;
  double sum_seconds_ = 0;
  sim::duration max_{};
};

inline double seconds(sim::duration length) { return std::chrono::duration<double>(length).count(); }

}  // namespace outboxlab::bench
