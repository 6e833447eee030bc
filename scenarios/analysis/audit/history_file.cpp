#include "scenarios/analysis/audit/history_file.hpp"

#include <fmt/format.h>

#include <boost/unordered/unordered_flat_set.hpp>
#include <charconv>
#include <nlohmann/json.hpp>
#include <numeric>

#include "model/families/outbox/claims/ledger.hpp"
#include "model/families/outbox/events.hpp"
#include "scenarios/analysis/audit/history_line.hpp"
#include "scenarios/analysis/audit/timestamps.hpp"
#include "scenarios/file/input_error.hpp"
#include "scenarios/file/spelling.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::scenarios {
namespace {

namespace facts = model::outbox::events;
using sim::to_id;
using json = nlohmann::ordered_json;

constexpr std::size_t longest_line = std::size_t{16} * 1024 * 1024;

constexpr auto unknown_key = sim::key_id{std::numeric_limits<std::uint32_t>::max()};
constexpr std::string_view foreign_trace = "outboxlab-other-family";

/// The first five are the core of a history: it must have one of them, and their misspellings are warned of.
constexpr std::array known_facts{&facts::committed,     &facts::applied,  &facts::published,  &facts::rolled_back,
                                 &facts::dead_lettered, &facts::parked,   &facts::alerted,    &facts::charged,
                                 &facts::refunded,      &facts::pending,  &facts::subscribed, &facts::pending_in_group,
                                 &facts::calls_outside, &sim::events::end};

constexpr auto core_facts = std::span(known_facts).first<5>();

bool is_about_a_message(const sim::event_kind& fact) {
  return fact != facts::subscribed && fact != facts::calls_outside && fact != sim::events::end;
}

bool is_about_a_group(const sim::event_kind& fact) {
  return std::ranges::count(std::array{&facts::applied, &facts::dead_lettered, &facts::alerted, &facts::subscribed,
                                       &facts::pending_in_group},
                            &fact) > 0;
}

/// Numbers names in the order they come. Each is stored once, in the list that labels use.
class name_index {
 public:
  explicit name_index(std::vector<std::string>& names)
      : names_(names), positions_(0, by_name{&names}, by_name{&names}) {}

  std::uint32_t position_of(const std::string& name) {
    names_.push_back(name);
    const auto [position, fresh] = positions_.insert(static_cast<std::uint32_t>(names_.size() - 1));
    if (!fresh) {
      names_.pop_back();
    }
    return *position;
  }

 private:
  struct by_name {
    const std::vector<std::string>* names;
    std::size_t operator()(std::uint32_t one) const { return std::hash<std::string>()((*names)[one]); }
    bool operator()(std::uint32_t one, std::uint32_t other) const { return (*names)[one] == (*names)[other]; }
  };

  std::vector<std::string>& names_;
  boost::unordered_flat_set<std::uint32_t, by_name, by_name> positions_;
};

class history_reader {
 public:
  explicit history_reader(std::string name) : name_(std::move(name)) {}

  logged_history read(std::istream& in) && {
    const auto buffer = std::make_unique_for_overwrite<char[]>(longest_line);  // NOLINT(*-avoid-c-arrays)
    for (std::string text; ++number_, in.getline(buffer.get(), longest_line);) {
      text.assign(buffer.get(), static_cast<std::size_t>(in.gcount()) - (in.eof() ? 0 : 1));
      if (text.find_first_not_of(" \t\r\xEF\xBB\xBF") != std::string::npos) {
        read_line(text, in.eof());
      }
    }
    if (!in.eof()) {
      throw refusal(in.bad() ? "cannot be read" : "is longer than the limit of 16 MiB for a line");
    }
    finish();
    return std::move(read_);
  }

 private:
  [[nodiscard]] input_error refusal(const std::string& cause) const {
    return {fmt::format("{}:{}", name_, number_), cause};
  }

  void read_line(const std::string& text, bool unterminated) {
    if (const auto complaint = line_.parse(text)) {
      read_.cut_short =
          unterminated && !ended_ && !read_.events.empty() && text.starts_with('{') && !text.ends_with('}');
      if (!read_.cut_short) {
        throw refusal(*complaint);
      }
    } else if (const sim::event_kind* fact = fact_named(line_.values[history_line::event])) {
      ended_ = ended_ || *fact == sim::events::end;
      read_.events.push_back(event_for(*fact));
      read_.lines.push_back(number_);
    } else if (line_.values[history_line::event] == foreign_trace) {
      throw refusal("this is a trace of another family, and audit judges only the outbox's claims");
    } else {
      ++read_.passed_over;
    }
  }

  const sim::event_kind* fact_named(const std::string& name) {
    constexpr std::size_t most_remembered = 1000;
    if (const auto seen = facts_by_name_.find(name); seen != facts_by_name_.end()) {
      return seen->second;
    }
    const auto position = match(name, names_of(known_facts, &sim::event_kind::name));
    const sim::event_kind* fact = position ? known_facts.at(*position) : nullptr;
    if (facts_by_name_.size() < most_remembered) {
      facts_by_name_.emplace(name, fact);
      const words core = names_of(core_facts, &sim::event_kind::name);
      if (const auto meant = near_miss(name, core); fact == nullptr && meant) {
        read_.warnings.push_back(
            fmt::format(R"(line {}: the event {:?} is passed over; did you mean "{}"?)", number_, name, *meant));
      }
    }
    return fact;
  }

  sim::event event_for(const sim::event_kind& fact) {
    using enum history_line::field;
    const auto& values = line_.values;
    if (line_.misshapen) {
      throw refusal(fmt::format(R"("{}" must be text or a number)", history_line::names.at(*line_.misshapen)));
    }
    sim::event made{.kind = &fact, .time = time_of(values[time])};
    if (is_about_a_message(fact)) {
      if (values[message].empty()) {
        throw refusal(fmt::format(R"(a "{}" event needs a "message")", fact.name));
      }
      made.message = to_id<sim::message_id>(1 + messages_.position_of(values[message]));
      made.other =
          values[business].empty() ? made.message : to_id<sim::message_id>(1 + messages_.position_of(values[business]));
    }
    if (fact == facts::committed) {
      // A message with no key gets a key of its own. No valid UTF-8 starts with this byte, so it clashes with none.
      read_.keyless += values[key].empty() ? 1U : 0U;
      made.key = to_id<sim::key_id>(keys_.position_of(values[key].empty() ? "\xFF" + values[message] : values[key]));
      made.value = sequence_of(values[sequence]);
    } else if (fact == facts::applied) {
      made.key = values[key].empty() ? unknown_key : to_id<sim::key_id>(keys_.position_of(values[key]));
    }
    if (is_about_a_group(fact)) {
      made.group =
          static_cast<std::uint16_t>(groups_.position_of(values[group].empty() ? "the unnamed group" : values[group]));
      if (made.group >= model::outbox::ledger::most_groups) {
        throw refusal(fmt::format("more than {} groups", model::outbox::ledger::most_groups));
      }
    }
    return made;
  }

  /// A line with no time stays after the one before it.
  sim::instant time_of(const std::string& text) {
    if (text.empty()) {
      return read_.events.empty() ? sim::instant{} : read_.events.back().time;
    }
    read_.timed = true;
    const auto time = time_in_text(text);
    if (!time) {
      throw refusal(
          fmt::format(R"("time" is {:?}; write ISO 8601, such as 2026-01-31T12:00:00.25Z, or time since 1970)",
                      text.substr(0, 60)));
    }
    return *time;
  }

  std::int64_t sequence_of(const std::string& text) {
    if (std::exchange(sequenced_, !text.empty()).value_or(!text.empty()) == text.empty()) {
      throw refusal(R"(either every "committed" event has a "sequence", or none has)");
    }
    std::int64_t place = -1;
    const bool is_integer =
        std::from_chars(text.data(), text.data() + text.size(), place).ptr == text.data() + text.size();
    if (!text.empty() && (!is_integer || place < 0 || place == std::numeric_limits<std::int64_t>::max())) {
      throw refusal(R"("sequence" must be a whole number, 0 or more)");
    }
    return place + 1;
  }

  void finish() {
    if (std::ranges::none_of(read_.events,
                             [](const sim::event& each) { return std::ranges::count(core_facts, each.kind) > 0; })) {
      throw input_error(name_,
                        R"(has no line whose "event" is committed, rolled-back, published, applied or dead-lettered)");
    }

    if (!std::ranges::is_sorted(read_.events, {}, &sim::event::time)) {
      std::vector<std::uint32_t> order(read_.events.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [this](std::uint32_t index) { return read_.events[index].time; });
      std::ranges::transform(order, order.begin(), [this](std::uint32_t index) { return read_.lines[index]; });
      read_.lines = std::move(order);
      std::ranges::stable_sort(read_.events, {}, &sim::event::time);
    }
  }

  std::string name_;
  logged_history read_;
  name_index messages_{read_.names.messages};
  name_index keys_{read_.names.keys};
  name_index groups_{read_.names.groups};
  std::map<std::string, const sim::event_kind*> facts_by_name_;
  history_line line_;
  std::uint32_t number_ = 0;

  std::optional<bool> sequenced_;
  bool ended_ = false;
};

}  // namespace

logged_history read_history(std::istream& in, const std::string& name) { return history_reader(name).read(in); }

std::string foreign_trace_heading() { return json{{"event", foreign_trace}}.dump() + "\n"; }

std::string trace_of(const sim::history& events, const sim::plan& planned, const sim::labels& names) {
  std::string text;
  for (const sim::event& each : events) {
    const sim::event_kind& fact = each.kind->fact();
    json line{{"time", std::chrono::duration<double>(each.time).count()}, {"event", fact.name}};
    if (each.message != sim::message_id::none) {
      line["message"] = names.label(each.message);
    }
    if (fact == facts::committed || fact == facts::applied) {
      line["key"] = names.label(each.key);
    }
    if ((fact == facts::committed || fact == facts::charged || fact == facts::refunded) && each.other != each.message) {
      line["business"] = names.label(each.other);
    }
    if (is_about_a_group(fact)) {
      line["group"] = names.group_label(each.group);
    }
    if (each.kind->matters != sim::weight::silent) {
      line.update({{"node", names.label(each.node)}, {"text", describe(each, planned, names)}});
    }
    text += line.dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
  }
  return text;
}

}  // namespace outboxlab::scenarios
