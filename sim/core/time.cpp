#include "sim/core/time.hpp"

#include <fmt/format.h>

#include <array>
#include <string_view>

namespace outboxlab::sim {

using namespace std::chrono_literals;

std::string exact_text(duration length) {
  struct unit {
    duration size;
    std::string_view name;
  };
  static constexpr std::array<unit, 7> units{
      {{24h, "d"}, {1h, "h"}, {1min, "m"}, {1s, "s"}, {1ms, "ms"}, {1us, "us"}, {1ns, "ns"}}};
  std::string text;
  for (const auto& [size, name] : units) {
    if (length >= size) {
      text += fmt::format("{}{}", length / size, name);
      length %= size;
    }
  }
  return text.empty() ? "0s" : text;
}

std::string rounded_text(duration length) {
  const double seconds = std::chrono::duration<double>(length).count();
  if (length < 999500us) {
    return fmt::format("{:.3g} ms", seconds * 1000);
  }
  if (length < 1min) {
    return fmt::format("{:.3g} s", seconds);
  }
  const auto rounded = std::chrono::round<std::chrono::seconds>(length);
  std::string text;
  const auto add = [&text](auto count, std::string_view name) {
    if (count > 0) {
      text += fmt::format("{}{} {}", text.empty() ? "" : " ", count, name);
    }
  };
  add(rounded / 24h, "d");
  add(rounded % 24h / 1h, "h");
  add(rounded % 1h / 1min, "min");
  add(rounded % 1min / 1s, "s");
  return text;
}

}  // namespace outboxlab::sim
