#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <optional>

namespace outboxlab::model::database {

/// Committed rows in key order. Keys are dense, so rows are kept in small pages, with a few bytes of overhead each.
template <class Row>
class heap {
 public:
  using key_type = std::uint64_t;

  [[nodiscard]] const Row* find(key_type key) const {
    const auto found = pages_.find(key / page_size);
    const bool present = found != pages_.end() && (found->second.present & bit(key)) != 0;
    return present ? &found->second.rows[key % page_size] : nullptr;
  }

  /// Stores `row` under the key. An empty `row` erases the key's row.
  void set(key_type key, const std::optional<Row>& row) {
    if (row) {
      page& home = pages_[key / page_size];
      home.present |= bit(key);
      home.rows[key % page_size] = *row;
    } else if (const auto found = pages_.find(key / page_size); found != pages_.end()) {
      found->second.present &= ~bit(key);
      if (found->second.present == 0) {
        pages_.erase(found);
      }
    }
  }

  /// Calls `visit(key, row)` from `first` upwards, until it returns false.
  template <class Visit>
  void ascend(key_type first, Visit visit) const {
    for (auto at = pages_.lower_bound(first / page_size); at != pages_.end(); ++at) {
      for (std::uint32_t left = at->second.present; left != 0; left &= left - 1) {
        const auto slot = static_cast<key_type>(std::countr_zero(left));
        const key_type key = at->first * page_size + slot;
        if (key >= first && !visit(key, at->second.rows[slot])) {
          return;
        }
      }
    }
  }

  template <class Visit>
  void descend(Visit visit) const {
    for (auto at = pages_.rbegin(); at != pages_.rend(); ++at) {
      for (key_type slot = page_size; slot-- > 0;) {
        if ((at->second.present & bit(slot)) != 0 && !visit(at->first * page_size + slot, at->second.rows[slot])) {
          return;
        }
      }
    }
  }

 private:
  static constexpr key_type page_size = 16;

  struct page {
    std::uint32_t present = 0;
    std::array<Row, page_size> rows;
  };

  static constexpr std::uint32_t bit(key_type key) { return std::uint32_t{1} << (key % page_size); }

  std::map<key_type, page> pages_;
};

}  // namespace outboxlab::model::database
