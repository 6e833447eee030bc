#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "sim/core/ids.hpp"
#include "sim/core/time.hpp"

namespace outboxlab::sim {

/// A period in which a node holds something, such as locks or a lease. Spans are used only to draw pictures of a run.
struct span {
  node_id holder;
  std::string_view what;
  instant from;
  instant to = never;
};

/// Collects the spans of a run. It keeps nothing until `switch_on` is called.
class span_log {
 public:
  using handle = std::optional<std::size_t>;

  void switch_on() { on_ = true; }

  handle open(const span& held) {
    if (!on_) {
      return std::nullopt;
    }
    spans_.push_back(held);
    return spans_.size() - 1;
  }

  void end_at(handle opened, instant time) {
    if (opened) {
      spans_[*opened].to = time;
    }
  }

  [[nodiscard]] std::vector<span> take() { return std::move(spans_); }

 private:
  bool on_ = false;
  std::vector<span> spans_;
};

}  // namespace outboxlab::sim
