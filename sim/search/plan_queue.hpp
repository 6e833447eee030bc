#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "sim/core/plan.hpp"
#include "sim/core/random.hpp"

namespace outboxlab::sim {

/// A queue of plans, from which a search takes a few in each round. Each plan is a parent plan with one more fault.
class plan_queue {
 public:
  void add(const plan& parent, const std::vector<fault>& further) {
    parents_.push_back(parent);
    for (const fault& each : further) {
      entries_.push_back({parents_.size() - 1, each});
    }
  }

  /// Shuffles the plans, then sorts them by `nth`, because later passes often only repeat those of another node of the
  /// same role. For equal `nth`, faults at steps come first, then faults with no length. These two groups are small,
  /// and find the most bugs.
  void shuffle(random rng) {
    for (std::size_t left = entries_.size(); left > 1; --left) {
      std::swap(entries_[left - 1], entries_[rng.below(left)]);
    }
    std::ranges::stable_sort(entries_, {}, [](const entry& each) {
      return std::tuple(each.what.nth, each.what.at->where != point::place::step, each.what.kind->has_length);
    });
  }

  /// Appends the next plans to `out`.
  void take(std::size_t most, std::vector<plan>& out) {
    for (; most > 0 && taken_ < entries_.size(); --most, ++taken_) {
      out.emplace_back(parents_[entries_[taken_].parent]).faults.push_back(entries_[taken_].what);
    }
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] std::size_t taken() const { return taken_; }

 private:
  struct entry {
    std::size_t parent;
    fault what;
  };

  std::vector<plan> parents_;
  std::vector<entry> entries_;
  std::size_t taken_ = 0;
};

}  // namespace outboxlab::sim
