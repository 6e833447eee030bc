#pragma once

#include <map>
#include <optional>
#include <span>

#include "model/families/redis/reply.hpp"

namespace outboxlab::model::redis {

/// Returns an error if the command is unknown, or has the wrong number of arguments.
std::optional<reply> syntax_error(const command& given);

/// The keys that a command names. The command must be well formed.
std::vector<std::string_view> keys_of(const command& given);

/// One node's data: strings and streams. For a stream, only the length is kept.
class keyspace {
 public:
  /// Runs a well-formed GET, SET, INCR, DEL, MGET, MSET, XADD or XLEN.
  reply run(const command& given);

  [[nodiscard]] bool has(std::string_view key) const { return values_.contains(key); }
  [[nodiscard]] std::vector<std::string> keys() const;
  /// The number of writes to a key, including deletions. WATCH compares this number.
  [[nodiscard]] std::uint64_t version(std::string_view key) const;

  /// Moves a key to another node, as MIGRATE does.
  void move(const std::string& key, keyspace& target);

 private:
  struct value {
    std::string text;
    /// The number of entries if the value is a stream, or 0 if it is a string.
    std::int64_t entries = 0;
  };

  reply get(const std::string& key) const;
  reply increment(const std::string& key);
  reply append(const std::string& key);
  reply length(const std::string& key) const;
  void set(const std::string& key, value to);
  bool erase(const std::string& key);

  std::map<std::string, value, std::less<>> values_;
  std::map<std::string, std::uint64_t, std::less<>> versions_;
};

}  // namespace outboxlab::model::redis
