#include "bench/report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "scenarios/report/markup.hpp"
#include "sim/core/time.hpp"

namespace outboxlab::bench {
namespace {

constexpr double chart_width = 1000;

/// A round step that cuts the range into about six parts.
double tick_step(double range, bool seconds) {
  const double rough = std::max(range, 1e-6) / 6;
  constexpr std::array<double, 12> clock_steps{15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400};
  if (seconds && rough > 10 && rough <= clock_steps.back()) {
    return *std::ranges::lower_bound(clock_steps, rough);
  }
  const double power = std::pow(10, std::floor(std::log10(rough)));
  constexpr std::array<double, 5> multiples{1, 2, 5, 10, 20};
  return power * *std::ranges::lower_bound(multiples, rough / power);
}

std::string label(double x, double y, std::string_view anchor, const std::string& text, std::string_view style = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" class="{}">{}</text>)", x, y, anchor, style,
                     scenarios::escaped(text));
}

std::string rule(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" class="{}"/>)", x1, y1, x2, y2, style);
}

std::string box(double x, double y, double width, double height, std::string_view style) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" class="{}"/>)", x, y,
                     std::max(width, 1.0), height, style);
}

std::string framed(double height, const std::string& body) {
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img">{}</svg>)", chart_width, height, body);
}

}  // namespace

std::string seconds_text(double seconds) {
  return seconds > 0 ? sim::rounded_text(sim::duration{std::llround(seconds * 1e9)}) : "0";
}

std::string bar_chart::svg() const {
  constexpr double row = 26;
  constexpr double top = 22;
  double most = std::max(mark, 1e-6);
  double least = HUGE_VAL;
  std::size_t longest_label = 0;
  for (const bar& each : bars) {
    most = std::max({most, each.value, each.behind});
    least = each.value > 0 ? std::min(least, each.value) : least;
    longest_label = std::max(longest_label, each.label.size());
  }
  const double left = std::min(16 + 7 * static_cast<double>(longest_label), 480.0);
  const double span = chart_width - left - 230;
  const double origin = std::pow(10, std::floor(std::log10(std::min(least, most)) - 0.1));
  const auto length_of = [&](double value) {
    return span * (logarithmic ? std::log(std::max(value, origin) / origin) / std::log(most / origin) : value / most);
  };
  const double bottom = top + row * static_cast<double>(bars.size());

  std::string body;
  for (int tick = 0;; ++tick) {
    const double value = logarithmic ? origin * std::pow(10, tick) : tick * tick_step(most, false);
    if (value > most) {
      break;
    }
    body += rule(left + length_of(value), top, left + length_of(value), bottom, "grid") +
            label(left + length_of(value), bottom + 16, "middle", text(value), "axis");
  }
  for (std::size_t index = 0; index < bars.size(); ++index) {
    const bar& each = bars[index];
    const double y = top + row * static_cast<double>(index);
    body += label(left - 8, y + 17, "end", each.label);
    body +=
        each.behind > 0 ? box(left, y + 4, length_of(each.behind), row - 8, fmt::format("c{} pale", index % 10)) : "";
    body += box(left, y + 4, length_of(each.value), row - 8, fmt::format("c{}", index % 10));
    body += label(left + length_of(std::max({each.value, each.behind, mark})) + 8, y + 17, "start", each.note,
                  each.flagged ? "bad" : "");
  }
  if (mark > 0) {
    body += rule(left + length_of(mark), top - 4, left + length_of(mark), bottom, "mark") +
            label(left + length_of(mark), top - 8, "middle", mark_label, "axis");
  }
  return framed(bottom + 24, body);
}

std::string line_chart::svg() const {
  constexpr double left = 90;
  constexpr double top = 14;
  constexpr double bottom = 270;
  constexpr double right = chart_width - 30;
  double last = 1e-6;
  double most = values_are_seconds ? 1e-3 : 6;
  for (const series& each : lines) {
    for (const auto& [time, value] : each.points) {
      last = std::max(last, time);
      most = std::max(most, value);
    }
  }
  const double y_step = tick_step(most, values_are_seconds);
  const double x_step = tick_step(last, true);
  most = std::ceil(most / y_step) * y_step;
  const auto x_of = [&](double time) { return left + (right - left) * std::min(time / last, 1.0); };
  const auto y_of = [&](double value) { return bottom - (bottom - top) * value / most; };

  std::string body;
  for (const auto& [from, to] : outages) {
    body += box(x_of(from), top, x_of(to) - x_of(from), bottom - top, "outage") +
            label(x_of(from) + 6, top + 16, "start", "outage", "axis");
  }
  for (int tick = 0; tick * y_step <= most * 1.001; ++tick) {
    body += rule(left, y_of(tick * y_step), right, y_of(tick * y_step), "grid") +
            label(left - 8, y_of(tick * y_step) + 4, "end", text(tick * y_step), "axis");
  }
  for (int tick = 0; tick * x_step <= last; ++tick) {
    body += label(x_of(tick * x_step), bottom + 18, "middle", seconds_text(tick * x_step), "axis");
  }
  for (std::size_t index = 0; index < lines.size(); ++index) {
    body +=
        fmt::format(R"(<polyline class="c{}" stroke-dasharray="{}" points=")", index % 10, index < 10 ? "none" : "6 4");
    for (const auto& [time, value] : lines[index].points) {
      body += fmt::format("{:.1f},{:.1f} ", x_of(time), y_of(value));
    }
    body += fmt::format(R"("><title>{}</title></polyline>)", scenarios::escaped(lines[index].label));
  }
  return framed(bottom + 28, body);
}

}  // namespace outboxlab::bench
