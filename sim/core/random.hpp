#pragma once

#include <cstdint>
#include <iterator>

namespace outboxlab::sim {

/// A SplitMix64 random generator. It has its own distributions, because the standard ones differ between platforms.
class random {
 public:
  /// The streams of one seed are independent of each other, so parts of the work can run in any order.
  explicit random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

  std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15); }

  /// A random number in [0, bound).
  std::uint64_t below(std::uint64_t bound) { return next() % bound; }

  bool chance(double probability) { return static_cast<double>(next() >> 11) < probability * 0x1p53; }

  template <class Range>
  const auto& pick(const Range& range) {
    return range[below(std::size(range))];
  }

 private:
  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

}  // namespace outboxlab::sim
