#include "scenarios/analysis/audit/timestamps.hpp"

#include <charconv>
#include <cmath>

namespace outboxlab::cli {
namespace {

using namespace std::chrono_literals;

/// Takes a timestamp apart from the left. After a mismatch, `good` stays false.
struct time_reader {
  std::string_view rest;
  bool good = true;

  bool skip(std::string_view any_of) {
    const bool there = !rest.empty() && any_of.find(rest.front()) != std::string_view::npos;
    rest.remove_prefix(there ? 1 : 0);
    return there;
  }

  int digits(std::size_t count, int most) {
    const std::string_view field = rest.substr(0, count);
    unsigned value = 0;
    good = good && field.size() == count &&
           std::from_chars(field.data(), field.data() + count, value).ptr == field.data() + count &&
           value <= static_cast<unsigned>(most);
    rest.remove_prefix(field.size());
    return static_cast<int>(value);
  }

  int after(std::string_view separators, int most) {
    good = skip(separators) && good;
    return digits(2, most);
  }

  sim::duration fraction() {
    sim::duration total{};
    if (skip(".,")) {
      for (sim::duration place = 100ms; !rest.empty() && rest.front() >= '0' && rest.front() <= '9'; place /= 10) {
        total += place * digits(1, 9);
      }
    }
    return total;
  }

  sim::duration zone() {
    skip(" ");
    const int sign = rest.starts_with('-') ? -1 : 1;
    if (!skip("+-")) {
      good = good && (rest.empty() || rest == "Z" || rest == "z" || rest == "UTC");
      return {};
    }
    sim::duration offset = 1h * digits(2, 23);
    skip(":");
    offset += rest.empty() ? 0min : 1min * digits(2, 59);
    good = good && rest.empty();
    return sign * offset;
  }
};

}  // namespace

std::optional<sim::instant> epoch_time(long double count) {
  const long double nanoseconds = count * (count < 1e11L ? 1e9L : count < 1e14L ? 1e6L : count < 1e17L ? 1e3L : 1);
  return nanoseconds >= 0 && nanoseconds < 9e18L ? std::optional(sim::instant{std::llround(nanoseconds)})
                                                 : std::nullopt;
}

std::optional<sim::instant> time_in_text(std::string_view text) {
  if (text.find(':') == std::string_view::npos) {
    long double count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    return error == std::errc{} && end == text.data() + text.size() ? epoch_time(count) : std::nullopt;
  }
  time_reader read{text};
  const int year = read.digits(4, 2250);
  const int month = read.after("-", 12);
  const int day = read.after("-", 31);
  sim::duration of_day = 1h * read.after("Tt ", 24);
  of_day += 1min * read.after(":", 59);
  of_day += read.rest.starts_with(':') ? 1s * read.after(":", 60) : 0s;
  of_day += read.fraction();
  of_day -= read.zone();
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!read.good || !date.ok() || year < 1700) {
    return std::nullopt;
  }
  return std::chrono::sys_days(date).time_since_epoch() + of_day;
}

}  // namespace outboxlab::cli
