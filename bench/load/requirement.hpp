#pragma once

#include "bench/load/sizing.hpp"

namespace outboxlab::bench {

/// A bound on one figure of a report, such as "p99<1s" or "throughput>=5000".
class requirement {
 public:
  /// Throws `input_error` if the text is not a valid requirement.
  explicit requirement(std::string typed);

  [[nodiscard]] bool met_by(const combination& one) const;
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string_view figure_name() const { return name_; }
  /// The limit on the figure. A duration is in seconds.
  [[nodiscard]] double bound() const { return bound_; }

 private:
  std::string text_;
  std::string_view name_;
  double (*figure_)(const combination&);
  bool at_most_;
  bool or_equal_;
  double bound_ = 0;
};

}  // namespace outboxlab::bench
