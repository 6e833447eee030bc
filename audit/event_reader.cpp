#include "audit/event_reader.hpp"

#include <fmt/format.h>

#include <charconv>
#include <numeric>

#include "audit/timestamps.hpp"
#include "model/families/outbox/claims/ledger.hpp"

namespace outboxlab::audit {

using sim::to_id;

bool event_reader::read(log_line& line, std::uint32_t number) {
  line_ = &line;
  number_ = number;
  const auto [fact, named] = fact_of_line();
  if (fact == nullptr || is_the_applications_own(*fact, named->text)) {
    constexpr std::size_t most_names = 100;
    if (const std::string& name = line(field::event).text;
        !name.empty() && (log_.other_events.size() < most_names || log_.other_events.contains(name))) {
      ++log_.other_events[name.substr(0, 60)];
    }
    signs_.watch_other(log_, line, number);
    return false;
  }
  log_.fields_used.at(sim::number(field::event)).insert(named->path);
  sim::event& made = log_.events.emplace_back(event_for(*fact));
  log_.lines.push_back(number);
  const std::optional<sim::instant> time = own_time();
  // A line with no time gets the time of the line before it.
  last_time_ = time ? time : last_time_;
  made.time = last_time_.value_or(sim::instant{});
  note_topic(made);
  if (*fact == sim::events::end) {
    ends_.push_back({log_.events.size() - 1, time.has_value(), line.size <= (time ? 2U : 1U)});
  } else if (is_about_a_message(*fact)) {
    last_event_in_[log_.files.size() - 1] = log_.events.size() - 1;
    signs_.watch(log_, line, time.has_value());
  }
  return true;
}

/// The line's event. Several fields may name an event, and the first field that names a known one is used.
std::pair<const sim::event_kind*, const log_line::value*> event_reader::fact_of_line() {
  for (std::size_t skipped = 0;; ++skipped) {
    const log_line::value& named = (*line_)(field::event, skipped);
    if (const sim::event_kind* fact = named.text.empty() ? nullptr : fact_named(named.text);
        fact != nullptr || named.text.empty()) {
      return {fact, &named};
    }
  }
}

const sim::event_kind* event_reader::fact_named(const std::string& name) {
  constexpr std::size_t most_remembered = 1000;
  if (const auto seen = facts_by_name_.find(name); seen != facts_by_name_.end()) {
    return seen->second;
  }
  if (name == foreign_trace) {
    throw refusal("this is a trace of another family, and audit judges only the outbox's claims");
  }
  const sim::event_kind* fact = names_.fact_named(name);
  if (facts_by_name_.size() < most_remembered || (fact != nullptr && facts_by_name_.size() < 2 * most_remembered)) {
    facts_by_name_.emplace(name, fact);
    if (const auto meant = near_miss(name, names_of(core_facts, &sim::event_kind::name)); fact == nullptr && meant) {
      log_.warnings.push_back(
          fmt::format(R"({}: the event {:?} is passed over; did you mean "{}"? Then add --event {}={})",
                      log_.files.size() > 1 ? log_.place_of(number_) : fmt::format("line {}", number_), name, *meant,
                      *meant, name));
    }
  }
  return fact;
}

/// Whether the line is an application's own event that only shares its name with an audit event. The sign is that the
/// line lacks a field that the audit event needs.
bool event_reader::is_the_applications_own(const sim::event_kind& fact, const std::string& name) {
  if (fact == facts::subscribed) {
    return (*line_)(field::group).text.empty();
  }
  const log_line::value& id = (*line_)(field::message);
  const bool is_core = std::ranges::count(core_facts, &fact) > 0;
  const bool goes_by_another_name = names_.is_mapped(fact) && match(name, {fact.name});
  return is_about_a_message(fact) && id.text.empty() && (!is_core || goes_by_another_name);
}

const std::string& event_reader::take(field wanted) {
  const log_line::value& found = (*line_)(wanted);
  if (found.is_misshapen) {
    throw refusal(fmt::format(R"("{0}" must be text or a number; for a field inside it, add --field {1}={0}.NAME)",
                              found.path, field_names[sim::number(wanted)]));
  }
  if (!found.text.empty()) {
    log_.fields_used.at(sim::number(wanted)).insert(found.path);
  }
  return found.text;
}

sim::event event_reader::event_for(const sim::event_kind& fact) {
  constexpr auto unknown_key = sim::key_id{std::numeric_limits<std::uint32_t>::max()};
  sim::event made{.kind = &fact};
  if (is_about_a_message(fact)) {
    const std::string& id = take(field::message);
    if (id.empty()) {
      const std::string& other = (*line_)(field::other_id).path;
      throw refusal(fmt::format(
          R"(a "{0}" event needs a "message", its id; add --field message={1}. If the event is the application's own, name yours with --event {0}=NAME)",
          fact.name, other.empty() ? "NAME" : other));
    }
    made.message = to_id<sim::message_id>(1 + messages_.position_of(id));
    const std::string& business = take(field::business);
    made.other = business.empty() ? made.message : to_id<sim::message_id>(1 + messages_.position_of(business));
  }
  if (fact == facts::committed) {
    // A message with no key gets a key of its own. No valid UTF-8 starts with 0xFF, so it cannot clash with a real key.
    const std::string& key = take(field::key);
    log_.keyless += key.empty() ? 1U : 0U;
    made.key = to_id<sim::key_id>(keys_.position_of(key.empty() ? "\xFF" + log_.names.label(made.message) : key));
    made.value = sequence();
  } else if (fact == facts::applied) {
    const std::string& key = take(field::key);
    made.key = key.empty() ? unknown_key : to_id<sim::key_id>(keys_.position_of(key));
  } else if (fact == facts::moved) {
    const std::string& state = take(field::saga_state);
    if (state.empty()) {
      throw refusal(
          R"(a "saga-state" event needs a "saga_state", such as "orders.placed"; add --field saga_state=NAME)");
    }
    made.value = static_cast<std::int64_t>(states_.position_of(state));
  }
  if (is_about_a_group(fact)) {
    const std::string& group = take(field::group);
    made.group = static_cast<std::uint16_t>(groups_.position_of(group.empty() ? unnamed_group : group));
    if (made.group >= model::outbox::ledger::most_groups) {
      throw refusal(fmt::format("more than {} groups", model::outbox::ledger::most_groups));
    }
  }
  return made;
}

std::optional<sim::instant> event_reader::own_time() {
  using namespace std::chrono_literals;
  const log_line::value* found = &(*line_)(field::time);
  if (found->text.empty()) {
    take(field::time);
    return std::nullopt;
  }
  std::optional<sim::instant> time = time_in_text(found->text);
  // A field named "time" may hold a duration. If the value does not look like a timestamp, try the next time field.
  if (const auto* second = !time || *time < 24h * 365 ? &(*line_)(field::time, 1) : nullptr;
      second != nullptr && time_in_text(second->text)) {
    time = time_in_text((found = second)->text);
  }
  if (!time) {
    const std::string cause = fmt::format(
        "{:?} is {:?}; write ISO 8601, such as 2026-01-31T12:00:00.25Z, or time since 1970, or name another field with "
        "--field time=NAME",
        found->path, found->text.substr(0, 60));
    if (found->is_certain) {
      throw refusal(cause);
    }
    if (!std::exchange(has_warned_of_time_, true)) {
      log_.warnings.emplace_back(refusal("a time is passed over: " + cause).what());
    }
    return std::nullopt;
  }
  log_.timed = true;
  log_.fields_used.at(sim::number(field::time)).insert(found->path);
  return time;
}

std::int64_t event_reader::sequence() {
  const std::string& text = take(field::sequence);
  log_.sequenced = !text.empty();
  if (std::exchange(sequenced_, log_.sequenced).value_or(log_.sequenced) != log_.sequenced) {
    throw refusal(R"(either every "committed" event has a "sequence", or none has)");
  }
  std::int64_t place = -1;
  const bool is_integer =
      std::from_chars(text.data(), text.data() + text.size(), place).ptr == text.data() + text.size();
  if (!text.empty() && (!is_integer || place < 0 || place == std::numeric_limits<std::int64_t>::max())) {
    throw refusal(
        R"("sequence" must be a whole number, 0 or more; if it is not the key's commit order, add --field sequence=none)");
  }
  return place + 1;
}

void event_reader::note_topic(const sim::event& what) {
  constexpr std::size_t most_topics = 60'000;
  const std::string& name = take(field::topic);
  if (name.empty()) {
    return;
  }
  const auto topic = static_cast<std::uint16_t>(topics_.position_of(name));
  if (topic > most_topics) {
    throw refusal("more than 60,000 topics; to judge them as one, add --field topic=none");
  }
  const auto entry_in = [&what](std::vector<std::uint16_t>& topics) -> std::uint16_t& {
    topics.resize(std::max<std::size_t>(topics.size(), number(what.message) + 1));
    return topics[number(what.message)];
  };
  if (what.is(facts::subscribed)) {
    log_.subscriptions.emplace(topic, what.group);
  } else if (what.is(facts::committed) || (what.is(facts::published) && entry_in(log_.topic_of) == 0)) {
    if (const std::uint16_t earlier = std::exchange(entry_in(log_.topic_of), topic);
        earlier != 0 && earlier != topic && signs_.is_recommit(log_)) {
      throw refusal(
          fmt::format("the id {:?} is committed to the topics {:?} and {:?}; if those are two messages, add --field "
                      "message=topic+message; if one, --field topic=none",
                      log_.names.label(what.message), log_.topics[earlier], name));
    }
  } else if (what.is(facts::applied)) {
    const std::uint16_t earlier = std::exchange(entry_in(topic_as_read_), topic);
    readers_disagree_ |= earlier != 0 && earlier != topic;
  }
}

bool event_reader::is_premature(const end_line& end, sim::instant latest) const {
  if (end.has_time) {
    return latest > log_.events[end.event].time;
  }
  const auto file = static_cast<std::size_t>(&log_.file_of(log_.lines[end.event]) - log_.files.data());
  const bool is_followed = last_event_in_.contains(file) && last_event_in_.at(file) > end.event;
  // The file may be several logs joined together. So if other lines have times, the position of a bare "end" without a
  // time proves nothing.
  return is_followed && !(log_.timed && end.is_bare);
}

/// Drops each "end" that has events after it, because such an "end" is the application's own event. If any "end" is
/// dropped for that reason, every "end" with extra fields is dropped too.
void event_reader::drop_premature_ends() {
  sim::instant latest{};
  for (const sim::event& each : log_.events) {
    latest = is_about_a_message(*each.kind) ? std::max(latest, each.time) : latest;
  }
  const auto first = std::ranges::find_if(ends_, [&](const end_line& each) { return is_premature(each, latest); });
  if (first == ends_.end()) {
    return;
  }
  const std::string place = log_.place_of(log_.lines[first->event]);
  std::size_t kept = 0;
  for (const end_line& each : ends_) {
    const bool counts = each.is_bare && !is_premature(each, latest);
    kept += counts ? 1 : 0;
    log_.lines[each.event] = counts ? log_.lines[each.event] : 0;
  }
  std::erase_if(log_.events, [this](const sim::event& each) {
    return log_.lines[static_cast<std::size_t>(&each - log_.events.data())] == 0;
  });
  log_.passed_over += std::erase(log_.lines, 0U);
  if (kept == 0) {
    log_.warnings.push_back(fmt::format(
        R"({}: this "end" has events after it, so it is not the end of the history; to name another event as that, add --event end=NAME)",
        place));
  }
}

void event_reader::sort_by_time() {
  if (!std::ranges::is_sorted(log_.events, {}, &sim::event::time)) {
    std::vector<std::uint32_t> order(log_.events.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [this](std::uint32_t index) { return log_.events[index].time; });
    std::ranges::transform(order, order.begin(), [this](std::uint32_t index) { return log_.lines[index]; });
    log_.lines = std::move(order);
    std::ranges::stable_sort(log_.events, {}, &sim::event::time);
  }
}

void event_reader::note_unused_names() {
  const words met = names_of(facts_by_name_, [](const auto& each) { return std::string_view(each.first); });
  for (const auto& [name, fact] : names_.mapped_events()) {
    // If an --event for commits or effects matches no line, the audit is inconclusive. Other events may simply not have
    // happened, so they get only a warning.
    if (const bool is_needed = *fact == facts::committed || *fact == facts::applied; !match(name, met)) {
      (is_needed ? log_.inconclusive_reasons : log_.warnings)
          .push_back(fmt::format("--event {}={}: no line has that event; give a flag for each name, as it is logged",
                                 fact->name, name));
    }
  }
}

void event_reader::finish() {
  note_unused_names();
  signs_.conclude(log_);
  log_.has_bare_end = std::ranges::any_of(ends_, &end_line::is_bare);
  drop_premature_ends();
  sort_by_time();
  if (std::ranges::all_of(log_.topic_of, std::logical_not()) && !readers_disagree_) {
    log_.topic_of = std::move(topic_as_read_);
  }
  log_.topic_of.resize(log_.names.messages.size() + 1);
}

}  // namespace outboxlab::audit
