#include "audit/misreadings.hpp"

#include <fmt/format.h>

#include "files/input/input_error.hpp"

namespace outboxlab::audit {

namespace {

/// A service's name without its instance suffix: "billing" for billing-1, billing2 or billing-x7d9f-klmnp.
std::string service_in(const std::string& name) {
  const std::size_t digit = name.find_first_of("0123456789", name.find_first_of("-_."));
  const std::string words = name.substr(0, digit == std::string::npos ? digit : name.find_last_of("-_.", digit));
  return words.substr(0, words.find_last_not_of("0123456789") + 1);
}

}  // namespace

void misreadings::watch(const logged_history& log, log_line& line, bool has_time) {
  const std::string& id = line(field::message).text;
  if (prose_line_ == 0 && id.find(' ') != std::string::npos) {
    prose_line_ = log.lines.back();
  }
  if (const log_line::value& other = line(field::other_id);
      other_id_line_ == 0 && !other.text.empty() && other.text != id) {
    other_id_line_ = log.lines.back();
    other_id_path_ = other.path;
  }

  const sim::event& what = log.events.back();
  const bool is_commit = what.is(facts::committed);
  if (!is_commit && !what.is(facts::applied)) {
    return;
  }
  messages_.resize(std::max<std::size_t>(messages_.size(), number(what.message) + 1));
  messages_[number(what.message)].applied |= !is_commit;
  if (is_commit) {
    watch_commit(log);
  } else {
    watch_group(log, line);
  }
  if (log_line::value& last = last_time_.at(is_commit ? 0 : 1); !has_time && !line.unknown_time.text.empty()) {
    unordered_time_ =
        line.unknown_time.path == last.path && line.unknown_time.text < last.text ? last.path : unordered_time_;
    last = line.unknown_time;
  }
}

void misreadings::watch_other(logged_history& log, log_line& line, std::uint32_t number) {
  const log_line::value& stray = line(field::other_event);
  if (has_met_stray_event_ || stray.text.empty()) {
    return;
  }
  const bool is_wrapped = stray.text.starts_with('{') && names_.may_hide_an_event(stray.text);
  has_met_stray_event_ = is_wrapped || std::ranges::count(core_facts, names_.fact_named(stray.text)) > 0;
  if (has_met_stray_event_) {
    log.warnings.push_back(
        fmt::format("{}: this line is passed over, though {:?} seems to hold an event; if it does, {}",
                    log.place_of(number), stray.path,
                    is_wrapped ? "unwrap it with `jq -r ." + stray.path + "`"
                               : "add --field event=" + stray.path + ", and so for its other fields"));
  }
}

bool misreadings::is_recommit(const logged_history& log) const {
  const sim::event& what = log.events.back();
  return what.is(facts::committed) && number(what.message) < messages_.size() &&
         messages_[number(what.message)].commit != 0;
}

void misreadings::watch_commit(const logged_history& log) {
  const sim::event& what = log.events.back();
  std::uint32_t& first = messages_[number(what.message)].commit;
  if (first == 0) {
    first = static_cast<std::uint32_t>(log.events.size());
    return;
  }
  recommitted_ = true;
  const auto has_key = [&log](const sim::event& each) { return !log.names.label(each.key).starts_with('\xFF'); };
  if (const sim::event& earlier = log.events[first - 1];
      !clash_ && earlier.key != what.key && has_key(earlier) && has_key(what)) {
    clash_.emplace(first - 1, log.events.size() - 1);
  }
}

void misreadings::watch_group(const logged_history& log, log_line& line) {
  if (!line(field::group).text.empty() || names_.is_mapped(field::group)) {
    return;
  }
  const bool is_group = !line(field::other_group).text.empty();
  const log_line::value& service = line(is_group ? field::other_group : field::service);
  const std::string path = service.text.empty() ? std::string(vocabulary::file_path) : service.path;
  const std::string name = service.text.empty() ? log.files.back().stem() : service.text;
  if (const std::string& first = first_consumer_.try_emplace(path, name).first->second;
      first != name && (is_group || service_in(first) != service_in(name))) {
    throw input_error(log.place_of(log.lines.back()),
                      fmt::format("effects name no group, and come from both {:?} and {:?}; if those are consumer "
                                  "groups, add --field group={}; "
                                  "if they are one, --field group=none",
                                  first, name, path));
  }
}

void misreadings::require_real_ids(const logged_history& log) const {
  const auto any = [this](auto test) { return std::ranges::any_of(messages_, test); };
  const bool has_both =
      any([](message each) { return each.commit != 0; }) && any([](message each) { return each.applied; });
  const bool none_match = !any([](message each) { return each.commit != 0 && each.applied; });
  const bool is_prose = prose_line_ != 0;
  const bool has_other = other_id_line_ != 0;
  const bool other_is_id_elsewhere = log.fields_used.at(sim::number(field::message)).contains(other_id_path_);
  if ((is_prose || has_other) &&
      (other_is_id_elsewhere || recommitted_ || (none_match && (has_both || (is_prose && has_other))))) {
    throw input_error(
        log.place_of(has_other ? other_id_line_ : prose_line_),
        fmt::format(
            R"("message" seems to be the log's text, not a message's id; add --field message={} (or, if it is the id, --field message=message))",
            has_other ? other_id_path_ : "THE_FIELD_WITH_THE_ID"));
  }
}

void misreadings::conclude(logged_history& log) const {
  if (!names_.is_mapped(field::message)) {
    require_real_ids(log);
  }
  if (clash_) {
    const auto [first, second] = *clash_;
    throw input_error(
        log.place_of(log.lines[second]),
        fmt::format("the id {:?} is committed with the key {:?}, but at {} with {:?}; if an id is unique only "
                    "within its key or topic, add --field message=key+message or message=topic+message",
                    log.names.label(log.events[second].message), log.names.label(log.events[second].key),
                    log.place_of(log.lines[first]), log.names.label(log.events[first].key)));
  }
  if (!unordered_time_.empty()) {
    log.warnings.push_back(
        fmt::format("the lines are not in the order of {0:?}; if that is when each event happened, add --field "
                    "time={0}, and one for each other name",
                    unordered_time_));
  }
}

}  // namespace outboxlab::audit
