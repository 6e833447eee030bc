#include "drill/tracking/work_tracker.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cctype>
#include <utility>

namespace outboxlab::drill {
namespace {

std::size_t hash_of_values(std::string_view text, value_list values) {
  std::size_t hash = boost::hash_value(text);
  boost::hash_range(hash, values.begin(), values.end());
  return hash;
}

/// Adds a text to a hash, except its values: the quoted strings, and the words that hold a digit.
void hash_without_values(std::size_t& hash, std::string_view text) {
  const auto is_in_word = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_' || each == '-'; };
  while (!text.empty()) {
    if (text.front() == '\'') {
      text.remove_prefix(std::min(text.find('\'', 1), text.size() - 1) + 1);
      continue;
    }
    const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_in_word));
    if (!word.empty() && word.find_first_of("0123456789") == std::string_view::npos) {
      boost::hash_combine(hash, word);
    }
    text.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
}

struct found_ids {
  explicit found_ids(value_list values) {
    for (const std::string_view each : values) {
      add_uuids(each, uuids);
      add_json_ids(each, integers);
      if (std::string whole = integer_in(each); !whole.empty()) {
        integers.push_back(std::move(whole));
      }
    }
  }

  id_list uuids;
  id_list integers;
};

}  // namespace

message_set work_book::open_message() {
  constexpr message_set last = message_set{1} << 31;
  return newest = newest == 0 ? 1 : std::max(newest, (newest << 1) | (newest & last));
}

std::size_t work_tracker::key_of(std::string_view sort, std::string_view text) const {
  std::size_t key = hash_of_values(program_, std::array{sort});
  hash_without_values(key, text);
  return key;
}

const idle_calls::habit* work_tracker::habit_of(std::size_t key, std::size_t values) {
  if (book_.now == work_book::phase::idling) {
    idle_calls::habit& habit = book_.idle.habits[key];
    habit.varies |= habit.sightings++ > 0 && habit.values != values;
    habit.values = values;
  }
  const auto found = book_.idle.habits.find(key);
  return found != book_.idle.habits.end() ? &found->second : nullptr;
}

bool work_tracker::is_work(call_kind kind, std::size_t key, std::size_t values) {
  if (kind == call_kind::control) {
    return false;
  }
  const bool is_working = book_.now == work_book::phase::working;
  if (const idle_calls::habit* habit = habit_of(key, values)) {
    // A write that is always the same when idle, such as saving a position, is work when its values change.
    const bool has_changed = std::exchange(latest_values_.try_emplace(key, values).first->second, values) != values;
    return is_working && has_changed && kind == call_kind::write && habit->sightings > 1 && !habit->varies &&
           is_within_limit(key);
  }
  return is_working && (kind == call_kind::write || seen_.insert(values).second) && is_within_limit(key);
}

// Without a limit, a loop that only begins with the first request would keep the run going for ever.
bool work_tracker::is_within_limit(std::size_t key) {
  constexpr int most_occurrences = 64;
  return ++counts_[key] <= most_occurrences;
}

message_set work_tracker::current() {
  return current_ != 0 ? current_ : (book_.newest != 0 ? book_.newest : book_.open_message());
}

void work_tracker::learn(const id_list& uuids) {
  std::ranges::for_each(uuids, [this](const std::string& each) { book_.uuids.try_emplace(each, current()); });
}

message_set work_tracker::take_over(const id_list& uuids, const id_list& integers) {
  // An id such as a customer's belongs to an older message than the order's own id does. So the newest match wins.
  message_set named = named_by(uuids, book_.uuids);
  const auto last_known = std::find_if(integers.rbegin(), integers.rend(),
                                       [this](const auto& each) { return book_.integers.contains(each); });
  named |= last_known != integers.rend() ? book_.integers.at(*last_known) : 0;
  note_received(named != 0 ? std::bit_floor(named) : current());
  learn(uuids);
  return current_;
}

message_set work_tracker::in_statement(call_kind kind, std::string_view text, value_list values, bool has_empty_list) {
  if (!is_work(kind, key_of(has_empty_list ? "empty statement" : "statement", text), hash_of_values(text, values))) {
    return 0;
  }
  found_ids ids(values);
  add_uuids(text, ids.uuids);
  add_numbers(values.empty() ? text : "", ids.integers);
  for (const message_set named : {named_by(ids.integers, book_.integers), named_by(ids.uuids, book_.uuids)}) {
    current_ = std::has_single_bit(named & batch_) ? named & batch_ : current_;
  }
  learn(ids.uuids);
  is_receiving_ = false;
  awaits_new_id_ = kind == call_kind::write;
  return current();
}

message_set work_tracker::in_record(value_list values) {
  if (book_.now == work_book::phase::working) {
    seen_.insert(hash_of_values("", values));
    const found_ids ids(values);
    learn(ids.uuids);
    const auto has_id = [this](const auto& each) { return each.second == current(); };
    if (std::exchange(awaits_new_id_, false) && !ids.integers.empty() && std::ranges::none_of(book_.integers, has_id)) {
      book_.integers[ids.integers.front()] = current();
    }
  }
  return 0;
}

message_set work_tracker::in_polled_row(call_kind kind, std::string_view statement, value_list values) {
  const std::size_t key = key_of("row", statement);
  const std::size_t row = hash_of_values("", values);
  const idle_calls::habit* habit = habit_of(key, row);
  const bool is_new = seen_.insert(row).second || (values.empty() && habit == nullptr);
  // A poll that returns the same row whenever the program is idle, such as a count of 0, has found work if the row
  // changes.
  const bool is_noise = habit != nullptr && (habit->varies || habit->sightings == 1 || habit->values == row);
  if (book_.now != work_book::phase::working || kind == call_kind::control || is_noise || !is_new ||
      !is_within_limit(key)) {
    return 0;
  }
  const found_ids ids(values);
  return take_over(ids.uuids, ids.integers);
}

message_set work_tracker::in_message(const std::string& source, value_list values) {
  const std::size_t key = key_of("message", source);
  // A topic may carry heartbeats and work together. If its idle messages all look alike, any other message is work.
  std::size_t form = 0;
  hash_without_values(form, values.back());
  const idle_calls::habit* habit = habit_of(key, form);
  if ((habit != nullptr && (habit->varies || habit->values == form)) || book_.now != work_book::phase::working ||
      !is_within_limit(key)) {
    return 0;
  }
  const found_ids ids(values);
  return take_over(ids.uuids, ids.integers);
}

message_set work_tracker::in_request(call_kind kind, std::string_view name, value_list values) {
  // Leave out the headers. They hold sessions and trace ids, which say nothing of the message.
  values = values.first(std::min<std::size_t>(values.size(), 2));
  if (!is_work(kind, key_of("request", name), hash_of_values(name, values))) {
    return 0;
  }
  // The workload goes on with an earlier message only if the target names it, as in POST /orders/7/pay.
  found_ids ids(is_workload_ ? values.first(1) : values);
  add_numbers(values.front(), ids.integers);
  if (is_workload_ && kind == call_kind::write &&
      (named_by(ids.uuids, book_.uuids) | named_by(ids.integers, book_.integers)) == 0) {
    current_ = book_.open_message();
  }
  take_over(ids.uuids, ids.integers);
  learn(found_ids(values).uuids);
  return current_;
}

void work_tracker::note_reply(message_set about, std::string_view body) {
  const found_ids ids(std::array{body});
  std::ranges::for_each(ids.uuids, [&](const std::string& each) { book_.uuids.try_emplace(each, about); });
  if (is_workload_ && about == book_.newest && !ids.integers.empty()) {
    book_.integers[ids.integers.front()] = about;
  }
}

void work_tracker::note_received(message_set about) {
  batch_ = (std::exchange(is_receiving_, true) ? batch_ : 0) | about;
  current_ = about;
}

void work_tracker::note_start() {
  seen_.clear();
  latest_values_.clear();
  current_ = batch_ = 0;
}

}  // namespace outboxlab::drill
