#pragma once

#include <functional>
#include <string>
#include <vector>

/// Charts as inline SVG, which needs no script and no network. Colours come from the page's classes c0 to c9.
namespace outboxlab::bench {

using value_text = std::function<std::string(double)>;

struct bar {
  std::string label;
  double value;
  /// A second, paler, bar behind the first.
  double behind;
  std::string note;
  bool flagged;
};

struct bar_chart {
  std::vector<bar> bars;
  value_text text;
  bool logarithmic = false;
  /// A dashed line, if above zero.
  double mark = 0;
  std::string mark_label = {};

  [[nodiscard]] std::string svg() const;
};

struct series {
  std::string label;
  std::vector<std::pair<double, double>> points;
};

struct line_chart {
  /// Over time, in seconds.
  std::vector<series> lines;
  value_text text;
  bool values_are_seconds = false;
  /// Stretches of time to shade.
  std::vector<std::pair<double, double>> outages = {};

  [[nodiscard]] std::string svg() const;
};

std::string seconds_text(double seconds);

}  // namespace outboxlab::bench
