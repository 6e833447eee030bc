#include "model/families/redis/keyspace.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <limits>

namespace outboxlab::model::redis {
namespace {

struct signature {
  std::string_view name;
  /// The number of words, as COMMAND INFO gives it. A negative number means at least that many.
  int arity;
  /// The distance from one key to the next, or 0 if only the first argument is a key.
  std::size_t key_step = 0;
};

constexpr std::array<signature, 14> signatures{{{"GET", 2},
                                                {"SET", -3},
                                                {"INCR", 2},
                                                {"XADD", -5},
                                                {"XLEN", 2},
                                                {"DEL", -2, 1},
                                                {"MGET", -2, 1},
                                                {"MSET", -3, 2},
                                                {"WATCH", -2, 1},
                                                {"UNWATCH", 1},
                                                {"MULTI", 1},
                                                {"EXEC", 1},
                                                {"DISCARD", 1},
                                                {"ASKING", 1}}};

const signature* signature_of(const command& given) {
  const auto* found = std::ranges::find(signatures, given.front(), &signature::name);
  return found != signatures.end() ? found : nullptr;
}

reply wrong_count(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char each) { return static_cast<char>(std::tolower(each)); });
  return reply::error("ERR wrong number of arguments for '" + name + "' command");
}

reply wrong_type() { return reply::error("WRONGTYPE Operation against a key holding the wrong kind of value"); }

}  // namespace

std::optional<reply> syntax_error(const command& given) {
  const signature* known = signature_of(given);
  if (known == nullptr) {
    return reply::error("ERR unknown command '" + given.front() + "'");
  }
  const bool fits = known->arity < 0 ? std::ssize(given) >= -known->arity : std::ssize(given) == known->arity;
  return fits ? std::nullopt : std::optional(wrong_count(given.front()));
}

std::vector<std::string_view> keys_of(const command& given) {
  const std::size_t step = signature_of(given)->key_step;
  std::vector<std::string_view> keys;
  for (std::size_t index = 1; index < given.size(); index += step != 0 ? step : given.size()) {
    keys.emplace_back(given[index]);
  }
  return keys;
}

reply keyspace::run(const command& given) {
  const std::string_view name = given.front();
  if (name == "GET") {
    return get(given[1]);
  }
  if (name == "INCR") {
    return increment(given[1]);
  }
  if (name == "XADD") {
    return append(given[1]);
  }
  if (name == "XLEN") {
    return length(given[1]);
  }
  if (name == "DEL") {
    return reply::integer(
        std::count_if(given.begin() + 1, given.end(), [this](const auto& key) { return erase(key); }));
  }
  if (name == "MGET") {
    reply all{reply::type::array};
    for (const std::string& key : std::span(given).subspan(1)) {
      const reply one = get(key);
      all.items.push_back(one.is_error() ? reply{} : one);
    }
    return all;
  }
  if (name == "SET" && given.size() > 3) {
    return reply::error("ERR syntax error");
  }
  if (given.size() % 2 == 0) {
    return wrong_count(given.front());
  }
  for (std::size_t index = 1; index < given.size(); index += 2) {
    set(given[index], {given[index + 1]});
  }
  return reply::status("OK");
}

reply keyspace::get(const std::string& key) const {
  const auto found = values_.find(key);
  if (found == values_.end()) {
    return {};
  }
  return found->second.entries > 0 ? wrong_type() : reply{reply::type::bulk, found->second.text};
}

reply keyspace::increment(const std::string& key) {
  reply before = get(key);
  if (before.is_error()) {
    return before;
  }
  std::int64_t count = 0;
  std::from_chars(before.text.data(), before.text.data() + before.text.size(), count);
  if (before.is == reply::type::bulk && std::to_string(count) != before.text) {
    return reply::error("ERR value is not an integer or out of range");
  }
  if (count == std::numeric_limits<std::int64_t>::max()) {
    return reply::error("ERR increment or decrement would overflow");
  }
  set(key, {std::to_string(count + 1)});
  return reply::integer(count + 1);
}

reply keyspace::append(const std::string& key) {
  reply before = length(key);
  if (before.is_error()) {
    return before;
  }
  const std::int64_t entries = std::stoll(before.text) + 1;
  set(key, {{}, entries});
  return {reply::type::bulk, std::to_string(entries) + "-0"};
}

reply keyspace::length(const std::string& key) const {
  const auto found = values_.find(key);
  if (found == values_.end()) {
    return reply::integer(0);
  }
  return found->second.entries > 0 ? reply::integer(found->second.entries) : wrong_type();
}

void keyspace::set(const std::string& key, value to) {
  values_[key] = std::move(to);
  ++versions_[key];
}

bool keyspace::erase(const std::string& key) {
  const bool present = values_.erase(key) > 0;
  if (present) {
    ++versions_[key];
  }
  return present;
}

std::vector<std::string> keyspace::keys() const {
  std::vector<std::string> all;
  all.reserve(values_.size());
  for (const auto& [key, held] : values_) {
    all.push_back(key);
  }
  return all;
}

std::uint64_t keyspace::version(std::string_view key) const {
  const auto found = versions_.find(key);
  return found != versions_.end() ? found->second : 0;
}

void keyspace::move(const std::string& key, keyspace& target) {
  if (const auto found = values_.find(key); found != values_.end()) {
    target.set(key, found->second);
    erase(key);
  }
}

}  // namespace outboxlab::model::redis
