#pragma once

#include <functional>
#include <string>
#include <vector>

namespace outboxlab::bench {

// Charts that need no script and no network. Their text keeps its size at any width.

using value_text = std::function<std::string(double)>;

struct bar {
  std::string label;
  double value;
  /// The value of a second, paler bar behind the first.
  double behind;
  std::string note;
  bool flagged;
};

/// A dashed line at `value`. It is drawn only if `value` is above zero.
struct limit_mark {
  double value = 0;
  std::string label = {};
};

struct bar_chart {
  std::vector<bar> bars;
  value_text text;
  bool logarithmic = false;
  limit_mark limit = {};

  [[nodiscard]] std::string html() const;
};

struct series {
  std::string label;
  std::vector<std::pair<double, double>> points;
  bool stands_out = false;
};

/// A stretch of time to shade.
struct shading {
  double from;
  double to;
  std::string label;
};

struct line_chart {
  /// The lines to draw. The x value of each point is a time in seconds.
  std::vector<series> lines;
  value_text text;
  bool values_are_seconds = false;
  limit_mark limit = {};
  std::vector<shading> shaded = {};

  /// The chart and its legend as HTML.
  [[nodiscard]] std::string html() const;
};

std::string seconds_text(double seconds);

}  // namespace outboxlab::bench
