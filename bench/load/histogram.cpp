#include "bench/load/histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace outboxlab::bench {
namespace {

// A duration's bucket is given by its eight highest significant bits, and by the position of those bits.
constexpr std::uint64_t kept_bits = 8;
constexpr std::uint64_t buckets_per_shift = std::uint64_t{1} << kept_bits;

}  // namespace

void histogram::add(sim::duration length) {
  const auto ticks = static_cast<std::uint64_t>(std::max(length, sim::duration{}).count());
  const auto shift = static_cast<std::uint64_t>(std::bit_width(ticks >> kept_bits));
  const std::uint64_t bucket = shift * buckets_per_shift + (ticks >> shift);
  buckets_.resize(std::max(buckets_.size(), bucket + 1));
  ++buckets_[bucket];
  ++count_;
  sum_seconds_ += seconds(length);
  max_ = std::max(max_, length);
}

sim::duration histogram::percentile(double fraction) const {
  const auto wanted = static_cast<std::uint64_t>(std::ceil(fraction * static_cast<double>(count_)));
  std::uint64_t seen = 0;
  for (std::uint64_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    seen += buckets_[bucket];
    if (seen >= wanted) {
      const std::uint64_t upper_edge = (bucket % buckets_per_shift + 1) << (bucket / buckets_per_shift);
      return std::min(max_, sim::duration{static_cast<sim::duration::rep>(upper_edge)});
    }
  }
  return max_;
}

}  // namespace outboxlab::bench
