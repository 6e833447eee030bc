#include "audit/vocabulary.hpp"

#include <boost/algorithm/string.hpp>

#include "files/input/input_error.hpp"

namespace outboxlab::audit {

namespace {

/// The objects in which common logging libraries nest an application's fields.
const words envelopes{"", "properties.", "state.", "fields.", "mdc.", "context.", "extra.", "meta.", "attributes."};

/// Parses "OURS=THEIRS". Returns the position of OURS in `ours`, and the text of THEIRS.
std::pair<std::size_t, std::string> mapping_in(const std::string& flag, const std::string& typed, const words& ours,
                                               const char* example) {
  const std::string where = "--" + flag + " " + typed;
  const std::size_t equals = typed.find('=');
  if (equals == std::string::npos || boost::trim_copy(typed.substr(equals + 1)).empty()) {
    throw input_error(where, std::string("write OURS=THEIRS, such as ") + example);
  }
  const std::string left = typed.substr(0, equals);
  const std::string right = boost::trim_copy(typed.substr(equals + 1));
  if (!match(left, ours) && match(right, ours)) {
    throw input_error(where, "the audit's own name comes first: " + right + "=" + left);
  }
  return {require_match(flag, left, ours, where), right};
}

}  // namespace

bool is_about_a_message(const sim::event_kind& fact) {
  return fact != facts::subscribed && fact != facts::calls_outside && fact != sim::events::end;
}

bool is_about_a_group(const sim::event_kind& fact) {
  return std::ranges::count(
             std::array{&facts::applied, &facts::dead_lettered, &facts::alerted, &facts::subscribed,
                        &facts::pending_in_group, &facts::letter_redriven, &facts::ignored, &facts::effect_lost},
             &fact) > 0;
}

vocabulary::vocabulary(const std::vector<std::string>& fields, const std::vector<std::string>& events) {
  mistakes found;
  for (const std::string& each : fields) {
    found.attempt([&] { map_field(each); });
  }
  for (const std::string& each : events) {
    found.attempt([&] {
      const auto [ours, theirs] =
          mapping_in("event", each, names_of(known_facts, &sim::event_kind::name), "applied=OrderBilled");
      events_.emplace_back(theirs, known_facts.at(ours));
    });
  }
  found.raise();

  mapped_events_ = events_.size();
  for (const sim::event_kind* each : known_facts) {
    // After --event end=NAME, "end" itself is not a known event. This lets users skip an application's own "end".
    if (*each != sim::events::end || !is_mapped(*each)) {
      events_.emplace_back(each->name, each);
    }
  }
  add_usual(field::event, {"event"});
  add_usual(field::message, {"message", "messageId", "msgId"});
  add_usual(field::key, {"key", "aggregateId", "partitionKey"});
  add_usual(field::group, {"group", "consumerGroup", "consumerGroupId"});
  add_usual(field::time, {"time", "@timestamp", "timestamp", "ts", "@t", "datetime", "asctime", "timeMillis"});
  add_usual(field::sequence, {"sequence"});
  add_usual(field::business, {"business"});
  add_usual(field::topic, {"topic"});
  add_usual(field::saga_state, {"saga_state"});
  add_usual(field::other_id, {"messageId", "msgId", "message.id", "outboxId", "eventId", "id"});
  add_clues(field::other_group, {"group", "groupId", "consumerGroup", "subscription"});
  add_clues(field::other_event, {"event", "log"});
  add_usual(field::service, {"subscriber", "consumer", "service", "service.name", "serviceName", "application", "app"});
}

std::size_t vocabulary::add_path(const std::string& path) {
  const auto known = match(path, names_of(paths, std::identity()));
  if (!known) {
    paths.push_back(path);
  }
  return known.value_or(paths.size() - 1);
}

void vocabulary::map_field(const std::string& typed) {
  const auto [ours, theirs] = mapping_in("field", typed, field_names, "message=messageId");
  std::vector<std::string> parts;
  boost::split(parts, theirs, boost::is_any_of("+"));
  flags_.at(ours) = "--field " + typed;
  for (const std::string_view envelope : theirs == no_path ? words() : envelopes) {
    source& joined = sources_.at(ours).emplace_back(source{{}, envelope.empty()});
    for (const std::string& each : parts) {
      joined.parts.push_back(add_path(each == file_path ? each : std::string(envelope) + each));
    }
  }
}

void vocabulary::add_clues(field wanted, const words& paths_anywhere) {
  for (const std::string_view each : paths_anywhere) {
    sources_.at(sim::number(wanted)).push_back({{add_path("*." + std::string(each))}, false});
  }
}

void vocabulary::add_usual(field wanted, const words& names) {
  // A --field replaces a field's usual names. But "event" stays valid, so that an added {"event": "end"} still counts.
  if (is_mapped(wanted) && wanted != field::event) {
    return;
  }
  for (const std::string_view name : names) {
    for (const std::string_view envelope : envelopes) {
      // A nested "Sequence" or "Business" field is unlikely to mean what the audit's field means.
      if (!envelope.empty() && (wanted == field::sequence || wanted == field::business)) {
        continue;
      }
      const bool is_own_name = envelope.empty() && wanted < field::topic && name == names.front();
      sources_.at(sim::number(wanted)).push_back({{add_path(std::string(envelope).append(name))}, is_own_name});
    }
  }
}

bool vocabulary::is_mapped(const sim::event_kind& fact) const {
  return std::ranges::any_of(mapped_events(), [&fact](const auto& each) { return *each.second == fact; });
}

const sim::event_kind* vocabulary::fact_named(std::string_view name) const {
  const auto position = match(name, names_of(events_, [](const auto& each) { return std::string_view(each.first); }));
  return position ? events_[*position].second : nullptr;
}

bool vocabulary::may_hide_an_event(std::string_view text) const {
  const auto has_quoted = [text](const std::string& word) { return boost::icontains(text, '"' + word + '"'); };
  const auto names_the_field = [&](const source& each) {
    const std::string& path = paths[each.parts.front()];
    return each.is_certain && has_quoted(path.substr(path.rfind('.') + 1));
  };
  return text.find('"') != std::string_view::npos && std::ranges::any_of(sources_of(field::event), names_the_field) &&
         std::ranges::any_of(events_, [&](const auto& each) { return has_quoted(each.first); });
}

}  // namespace outboxlab::audit
