#include "files/input/durations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "files/input/input_error.hpp"

namespace outboxlab::files {
namespace {

using namespace std::chrono_literals;

struct unit {
  sim::duration size;
  std::array<std::string_view, 6> names;
};

constexpr std::array<unit, 8> units{{
    {1ns, {"ns", "nanos", "nanosecond", "nanoseconds"}},
    {1us, {"us", "\u00b5s", "\u03bcs", "micros", "microsecond", "microseconds"}},
    {1ms, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
    {1s, {"s", "sec", "secs", "second", "seconds"}},
    {1min, {"m", "min", "mins", "minute", "minutes"}},
    {1h, {"h", "hr", "hrs", "hour", "hours"}},
    {24h, {"d", "day", "days"}},
    {7 * 24h, {"w", "week", "weeks"}},
}};

std::string_view take_while(std::string_view& text, std::string_view letters, bool among) {
  const std::string_view taken = text.substr(0, among ? text.find_first_not_of(letters) : text.find_first_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

/// Removes the P and T of an ISO 8601 duration. Returns nothing if the duration has months or years.
std::optional<std::string> without_iso_marks(std::string text) {
  if (!text.starts_with('p')) {
    return text;
  }
  const std::size_t time_part = text.find('t');
  if (text.substr(0, time_part).find_first_of("my") != std::string::npos) {
    return std::nullopt;
  }
  std::erase_if(text, [](char letter) { return letter == 'p' || letter == 't'; });
  return text;
}

}  // namespace

sim::duration parse_duration(std::string_view text, const std::string& where) {
  const auto refusal = [&](std::string_view cause) {
    return input_error(where, fmt::format("{:?} {}", text.substr(0, 80), cause));
  };
  constexpr std::string_view not_one = R"(is not a duration; write one like "200ms", "1.5s", "1m30s" or "7d")";
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const std::optional<std::string> plain = without_iso_marks(lowered);
  if (!plain) {
    throw refusal(R"(counts months or years, which have no fixed length; five minutes is "PT5M")");
  }

  std::string_view rest = *plain;
  double total = 0;
  sim::duration last_unit = sim::never;
  do {
    take_while(rest, " \t", true);
    const std::string_view digits = take_while(rest, "0123456789.", true);
    take_while(rest, " \t", true);
    const std::string_view name = take_while(rest, "0123456789. \t", false);
    take_while(rest, " \t", true);

    double count = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (error != std::errc{} || end != digits.data() + digits.size()) {
      throw refusal(name.starts_with('-') ? "is negative" : not_one);
    }
    if (name.empty() && count != 0) {
      throw refusal(fmt::format(R"(has no unit; write "{0}ms" or "{0}s")", digits));
    }
    const auto* found =
        std::ranges::find_if(units, [name](const unit& each) { return std::ranges::count(each.names, name) > 0; });
    if (found == units.end() || found->size >= std::exchange(last_unit, found->size)) {
      throw refusal(not_one);
    }
    total += count * static_cast<double>(found->size.count());
  } while (!rest.empty());

  if (total > 1e18) {
    throw refusal("is too long");
  }
  return sim::duration{std::llround(total)};
}

}  // namespace outboxlab::files
