#include "audit/timestamps.hpp"

#include <cctz/time_zone.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace outboxlab::audit {
namespace {

using namespace std::chrono_literals;

std::optional<sim::instant> epoch_time(long double count) {
  const long double nanoseconds = count * (count < 1e11L ? 1e9L : count < 1e14L ? 1e6L : count < 1e17L ? 1e3L : 1);
  return nanoseconds >= 0 && nanoseconds < 9e18L ? std::optional(sim::instant{std::llround(nanoseconds)})
                                                 : std::nullopt;
}

std::optional<sim::instant> calendar_time(std::string text) {
  // A space in a format stands for any white space, or none; %Ez is Z or an offset.
  static const std::array<std::string, 6> formats{"%Y-%m-%d %H:%M:%E*S %Ez", "%Y-%m-%d %H:%M:%E*S",
                                                  "%Y-%m-%d %H:%M:%E*S UTC", "%Y-%m-%d %H:%M %Ez",
                                                  "%Y-%m-%d %H:%M",          "%Y-%m-%d %H:%M UTC"};
  constexpr std::size_t date_length = 10;
  if (text.size() <= date_length || text.compare(0, 4, "1700") < 0 || text.compare(0, 4, "2250") > 0) {
    return std::nullopt;
  }
  // ISO 8601 allows a decimal comma, and hour 24 for the end of a day. cctz knows neither.
  std::ranges::replace(text, ',', '.');
  const bool next_day = text.compare(date_length + 1, 2, "24") == 0;
  if (next_day) {
    text.replace(date_length + 1, 2, "00");
  }
  if (text[date_length] == 'T' || text[date_length] == 't') {
    text[date_length] = ' ';
  }

  cctz::time_point<sim::duration> parsed;
  const auto reads = [&](const std::string& format) {
    return cctz::parse(format, text, cctz::utc_time_zone(), &parsed);
  };
  return std::ranges::any_of(formats, reads) ? std::optional(parsed.time_since_epoch() + (next_day ? 24h : 0h))
                                             : std::nullopt;
}

}  // namespace

std::optional<sim::instant> time_in_text(const std::string& text) {
  if (text.find(':') != std::string::npos) {
    return calendar_time(text);
  }
  long double count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  return error == std::errc{} && end == text.data() + text.size() ? epoch_time(count) : std::nullopt;
}

}  // namespace outboxlab::audit
