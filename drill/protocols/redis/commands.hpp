#pragma once

#include <optional>

#include "drill/tracking/tracker.hpp"
#include "servers/redis/resp.hpp"

// What Redis's commands mean to the drill.
namespace outboxlab::drill::redis {

using servers::redis::value;

/// The commands that add a message to a stream, a list or a channel, and those whose reply delivers one.
inline const std::vector<std::string_view> publish_calls{"redis XADD", "redis LPUSH", "redis RPUSH", "redis PUBLISH",
                                                         "redis SPUBLISH"};
inline const std::vector<std::string_view> delivery_calls{
    "redis XREADGROUP", "redis XREAD",     "redis XAUTOCLAIM", "redis BLPOP",  "redis BRPOP",
    "redis BLMPOP",     "redis BLMOVE",    "redis BRPOPLPUSH", "redis LPOP",   "redis RPOP",
    "redis LMPOP",      "redis RPOPLPUSH", "redis LMOVE",      "redis message"};

/// One command of a client.
class command {
 public:
  explicit command(std::vector<std::string> words);

  /// The command's first word, in capitals.
  [[nodiscard]] const std::string& verb() const { return words_.front(); }
  [[nodiscard]] bool is(std::initializer_list<std::string_view> verbs) const;
  [[nodiscard]] bool is_in(const std::vector<std::string_view>& calls) const;
  [[nodiscard]] call_kind kind() const;
  /// Such as "LPUSH queue:default". A script is named by the start of its SHA-1, whether it is sent as text or not.
  [[nodiscard]] std::string name() const;

  /// The arguments, without the text of a script, and without an amount, which could be taken for an id.
  [[nodiscard]] std::vector<std::string_view> values() const;
  /// The keys that a pop or a stream's read takes from; for any other command, its first key, if it has one.
  [[nodiscard]] std::vector<std::string> keys() const;
  /// An argument, or an empty text if there is no such argument. The first has the position 1.
  [[nodiscard]] std::string argument(std::size_t position) const {
    return position < words_.size() ? words_[position] : "";
  }
  /// The argument after a keyword, as in "GROUP billing".
  [[nodiscard]] std::string argument_after(std::string_view keyword) const {
    return argument(position_of(keyword) + 1);
  }

 private:
  [[nodiscard]] bool is_script() const;
  [[nodiscard]] std::size_t position_of(std::string_view keyword) const;

  std::vector<std::string> words_;
};

/// A key or a channel, with "?" for each part that may be an id.
std::string key_name(std::string_view key);

/// The strings in a reply, the least deeply nested first. A script often returns a job's id beside its fields.
std::vector<std::string_view> strings_in(const value& reply);

/// The stream entries in a reply. Each is a list of an id and its fields.
std::vector<const value*> entries_in(const value& reply);

}  // namespace outboxlab::drill::redis
