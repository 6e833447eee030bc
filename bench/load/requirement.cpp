#include "bench/load/requirement.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>

#include "files/input/durations.hpp"
#include "files/input/input_error.hpp"
#include "files/input/spelling.hpp"

namespace outboxlab::bench {
namespace {

struct figure {
  std::string_view name;
  bool is_duration;
  double (*read)(const combination&);
};

/// A latency percentile in seconds. A message that never takes effect counts as infinitely slow.
double latency(const combination& one, double fraction, histogram readings::*since = &readings::commit_to_effect) {
  const readings& read = one.load.read;
  const double finished =
      static_cast<double>(read.applied) / static_cast<double>(std::max<std::uint64_t>(read.committed, 1));
  return fraction <= finished ? seconds((read.*since).percentile(fraction / finished)) : HUGE_VAL;
}

constexpr std::array<figure, 12> figures{{
    {"p50", true, [](const combination& one) { return latency(one, 0.5); }},
    {"p99", true, [](const combination& one) { return latency(one, 0.99); }},
    {"max", true, [](const combination& one) { return latency(one, 1); }},
    {"arrival-p50", true, [](const combination& one) { return latency(one, 0.5, &readings::arrival_to_effect); }},
    {"arrival-p99", true, [](const combination& one) { return latency(one, 0.99, &readings::arrival_to_effect); }},
    {"arrival-max", true, [](const combination& one) { return latency(one, 1, &readings::arrival_to_effect); }},
    {"throughput", false, [](const combination& one) { return one.load.throughput_per_s; }},
    {"backlog", false, [](const combination& one) { return static_cast<double>(one.load.read.backlog_peak); }},
    {"oldest", true, [](const combination& one) { return seconds(one.load.read.oldest_unsent); }},
    {"drain", true,
     [](const combination& one) { return one.load.read.drain ? seconds(*one.load.read.drain) : HUGE_VAL; }},
    {"duplicates", false, [](const combination& one) { return static_cast<double>(one.load.read.duplicates); }},
    {"headroom", false, [](const combination& one) { return one.headroom(); }},
}};

}  // namespace

requirement::requirement(std::string typed) : text_(std::move(typed)) {
  const std::string where = "--require " + text_;
  const std::size_t sign = text_.find_first_of("<>");
  if (sign == std::string::npos) {
    throw files::input_error(where, "write a figure, then <, <=, > or >=, then a bound, in quotes: 'p99<1s'");
  }
  const figure& named =
      figures.at(files::require_match("figure", text_.substr(0, sign), files::names_of(figures, &figure::name), where));
  figure_ = named.read;
  name_ = named.name;
  at_most_ = text_[sign] == '<';
  or_equal_ = text_[sign + 1] == '=';
  const std::string bound = boost::trim_copy(text_.substr(sign + (or_equal_ ? 2 : 1)));
  if (named.is_duration) {
    bound_ = seconds(files::parse_duration(bound, where));
    return;
  }
  const auto [end, error] = std::from_chars(bound.data(), bound.data() + bound.size(), bound_);
  if (error != std::errc{} || !std::isfinite(bound_) || !files::match(end, {"", "/s", "x"})) {
    throw files::input_error(where, "the bound must be a plain number, such as 5000");
  }
}

bool requirement::met_by(const combination& one) const {
  const double value = figure_(one);
  return value == bound_ ? or_equal_ : (value < bound_) == at_most_;
}

}  // namespace outboxlab::bench
