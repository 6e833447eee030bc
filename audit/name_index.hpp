#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <string>
#include <vector>

namespace outboxlab::audit {

/// Gives each name a number, in order of first appearance. Each name is stored only once, in the caller's list. Names
/// that differ only in how they spell a UUID count as one name, and the first spelling is kept.
class name_index {
 public:
  explicit name_index(std::vector<std::string>& names)
      : names_(names), positions_(0, by_name{&names}, by_name{&names}) {}

  std::uint32_t position_of(const std::string& name) {
    names_.push_back(name);
    const auto [position, fresh] = positions_.insert(static_cast<std::uint32_t>(names_.size() - 1));
    if (!fresh) {
      names_.pop_back();
    }
    bytes_ += fresh ? name.size() : 0;
    return *position;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  struct by_name {
    const std::vector<std::string>* names;
    std::size_t operator()(std::uint32_t one) const;
    bool operator()(std::uint32_t one, std::uint32_t other) const;
  };

  std::vector<std::string>& names_;
  std::size_t bytes_ = 0;
  boost::unordered_flat_set<std::uint32_t, by_name, by_name> positions_;
};

}  // namespace outboxlab::audit
