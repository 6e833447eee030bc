#pragma once

#include <cstdint>
#include <ranges>
#include <vector>

namespace outboxlab::sim {

/// A request's choices at the places where the model can go several ways, such as between two matching rules. Each
/// place takes the next number, where 1 is the first way. The last number repeats. An empty list means always 1.
class choice_list {
 public:
  static constexpr std::size_t most_ways = 15;
  static constexpr std::size_t longest = 8;

  choice_list() = default;
  /// `ways` holds at most `longest` numbers, each from 1 to `most_ways`.
  explicit choice_list(const std::vector<std::size_t>& ways) {
    for (const std::size_t each : std::views::reverse(ways)) {
      // Drop a trailing number that equals the number before it, so that lists with the same meaning compare equal.
      digits_ = digits_ == each ? digits_ : digits_ << digit_bits | static_cast<std::uint32_t>(each);
    }
    digits_ = digits_ == 1 ? 0 : digits_;
  }

  [[nodiscard]] std::vector<std::size_t> ways() const {
    std::vector<std::size_t> listed;
    for (std::uint32_t rest = digits_; rest != 0; rest >>= digit_bits) {
      listed.push_back(rest & most_ways);
    }
    return listed;
  }

  /// Uses up one choice, and returns a position below `count`.
  std::size_t take(std::size_t count) {
    const std::size_t way = digits_ & most_ways;
    digits_ = digits_ > most_ways ? digits_ >> digit_bits : digits_;
    return way == 0 ? 0 : (way - 1) % count;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(digits_);
  }

  friend bool operator==(const choice_list&, const choice_list&) = default;

 private:
  static constexpr int digit_bits = 4;

  /// The choices, four bits each. The next choice is in the lowest bits.
  std::uint32_t digits_ = 0;
};

}  // namespace outboxlab::sim
