#include "bench/report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "reports/markup.hpp"
#include "sim/core/time.hpp"

namespace outboxlab::bench {
namespace {

/// A round step that cuts the range into about five parts.
double tick_step(double range, bool seconds) {
  const double rough = std::max(range, 1e-6) / 5;
  constexpr std::array<double, 12> clock_steps{15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400};
  if (seconds && rough > 10 && rough <= clock_steps.back()) {
    return *std::ranges::lower_bound(clock_steps, rough);
  }
  const double power = std::pow(10, std::floor(std::log10(rough)));
  constexpr std::array<double, 5> multiples{1, 2, 5, 10, 20};
  return power * *std::ranges::lower_bound(multiples, rough / power);
}

/// The colour of a series. Each hue is one golden angle from the previous hue, so that no two series look alike.
std::string colour_of(std::size_t index) {
  constexpr std::array lightness{48, 62, 36};
  return fmt::format("--hue:hsl({:.1f} 60% {}%)", std::fmod(212 + 137.508 * static_cast<double>(index), 360),
                     lightness.at(index / 5 % 3));
}

std::string limit_text(const limit_mark& limit, const value_text& text) {
  return limit.value > 0 ? fmt::format(R"(<p class="dim">Dashed line: {}, {}.</p>)", reports::escaped(limit.label),
                                       text(limit.value))
                         : "";
}

}  // namespace

std::string seconds_text(double seconds) {
  return seconds > 0 ? sim::rounded_text(sim::duration{std::llround(seconds * 1e9)}) : "0";
}

std::string bar_chart::html() const {
  double most = std::max(limit.value, 1e-6);
  double least = limit.value > 0 ? limit.value : HUGE_VAL;
  for (const bar& each : bars) {
    most = std::max({most, each.value, each.behind});
    least = each.value > 0 ? std::min(least, each.value) : least;
  }
  const double origin = std::pow(10, std::floor(std::log10(std::min(least, most)) - 0.1));
  const auto percent = [&](double value) {
    return 99 * (logarithmic ? std::log(std::max(value, origin) / origin) / std::log(most / origin) : value / most);
  };
  std::string html = limit_text(limit, text) + R"(<div class="bars">)";
  for (std::size_t index = 0; index < bars.size(); ++index) {
    const bar& each = bars[index];
    html += fmt::format(R"(<p><span>{}</span><span class="{}">{}</span></p><div class="track" style="{}">)",
                        reports::escaped(each.label), each.flagged ? "bad" : "", reports::escaped(each.note),
                        colour_of(index));
    html += each.behind > 0 ? fmt::format(R"(<i class="pale" style="width:{:.1f}%"></i>)", percent(each.behind)) : "";
    html += fmt::format(R"(<i style="width:{:.1f}%"></i>)", percent(each.value));
    html += limit.value > 0 ? fmt::format(R"(<i class="limit" style="left:{:.1f}%"></i>)", percent(limit.value)) : "";
    html += "</div>\n";
  }
  return html + "</div>\n";
}

// Positions are percentages. Only the inner picture, which has the lines and no text, is stretched.
std::string line_chart::html() const {
  double last = 1e-6;
  double most = std::max(values_are_seconds ? 1e-3 : 5, limit.value);
  for (const series& each : lines) {
    for (const auto& [time, value] : each.points) {
      last = std::max(last, time);
      most = std::max(most, value);
    }
  }
  const double y_step = tick_step(most, values_are_seconds);
  const double x_step = tick_step(last, true);
  most = std::ceil(most / y_step) * y_step;
  const auto x_of = [&](double time) { return 100 * std::min(time / last, 1.0); };
  const auto y_of = [&](double value) { return 100 * (1 - value / most); };
  const auto level = [&](double value, std::string_view style) {
    return fmt::format(R"(<line x2="100%" y1="{0:.1f}%" y2="{0:.1f}%" class="{1}"/>)", y_of(value), style);
  };

  std::string svg = R"(<svg class="lines" height="250" role="img">)";
  std::string legend = limit_text(limit, text);
  for (const shading& each : shaded) {
    svg += fmt::format(R"(<rect x="{:.1f}%" width="{:.1f}%" height="100%" class="fault"/>)", x_of(each.from),
                       std::max(x_of(each.to) - x_of(each.from), 0.2));
    legend += fmt::format(R"(<p class="dim">Shaded from {} to {}: {}.</p>)", seconds_text(each.from),
                          seconds_text(each.to), reports::escaped(each.label));
  }
  for (int tick = 0; tick * y_step <= most * 1.001; ++tick) {
    svg += level(tick * y_step, "grid") +
           fmt::format(R"(<text x="-8" y="{:.1f}%" dy="4" text-anchor="end" class="axis">{}</text>)",
                       y_of(tick * y_step), text(tick * y_step));
  }
  for (int tick = 0; tick * x_step <= last; ++tick) {
    svg += fmt::format(R"(<text x="{:.1f}%" y="100%" dy="20" text-anchor="middle" class="axis">{}</text>)",
                       x_of(tick * x_step), seconds_text(tick * x_step));
  }
  svg += (limit.value > 0 ? level(limit.value, "mark") : "") +
         R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none" overflow="visible">)";
  legend += "<p>";
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string label = reports::escaped(lines[index].label);
    svg += fmt::format(R"(<polyline style="{}" class="{}" points=")", colour_of(index),
                       lines[index].stands_out ? "cheapest" : "");
    for (const auto& [time, value] : lines[index].points) {
      svg += fmt::format("{:.2f},{:.2f} ", x_of(time), y_of(value));
    }
    svg += fmt::format(R"("><title>{}</title></polyline>)", label);
    legend += fmt::format(R"(<span class="key" style="{}">{}</span>)", colour_of(index), label);
  }
  return svg + "</svg></svg>\n" + legend + "</p>\n";
}

}  // namespace outboxlab::bench
