#include "drill/protocols/redis/commands.hpp"

#include <openssl/sha.h>

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string.hpp>

namespace outboxlab::drill::redis {
namespace {

std::string sha1_of(const std::string& script) {
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(script.data()), script.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  return boost::algorithm::hex_lower(digest);
}

/// A reply's values at every depth, the least deeply nested first.
std::vector<const value*> values_by_depth(const value& reply) {
  std::vector<const value*> all{&reply};
  for (std::size_t next = 0; next < all.size(); ++next) {
    std::ranges::transform(all[next]->items, std::back_inserter(all), [](const value& each) { return &each; });
  }
  return all;
}

}  // namespace

command::command(std::vector<std::string> words) : words_(std::move(words)) {
  words_.resize(std::max<std::size_t>(words_.size(), 1));
  boost::to_upper(words_.front(), std::locale::classic());
}

bool command::is(std::initializer_list<std::string_view> verbs) const { return std::ranges::count(verbs, verb()) > 0; }

bool command::is_in(const std::vector<std::string_view>& calls) const {
  return std::ranges::count(calls, "redis " + verb()) > 0;
}

bool command::is_script() const { return is({"EVAL", "EVALSHA", "EVAL_RO", "EVALSHA_RO", "FCALL", "FCALL_RO"}); }

call_kind command::kind() const {
  if (is({"ACL",      "AUTH",   "CLIENT", "CLUSTER", "COMMAND", "CONFIG", "DISCARD", "ECHO",
          "FUNCTION", "HELLO",  "INFO",   "MULTI",   "PING",    "QUIT",   "RESET",   "ROLE",
          "SCRIPT",   "SELECT", "TIME",   "UNWATCH", "WAIT",    "WATCH"})) {
    return call_kind::control;
  }
  const bool reads = is({"EXISTS",   "GET",       "HEXISTS",   "HGET",  "HGETALL", "HKEYS",  "HLEN",  "HMGET", "HSCAN",
                         "HVALS",    "KEYS",      "LINDEX",    "LLEN",  "LPOS",    "LRANGE", "MGET",  "PTTL",  "SCAN",
                         "SCARD",    "SISMEMBER", "SMEMBERS",  "SSCAN", "STRLEN",  "TTL",    "TYPE",  "XINFO", "XLEN",
                         "XPENDING", "XRANGE",    "XREVRANGE", "ZCARD", "ZCOUNT",  "ZRANK",  "ZSCAN", "ZSCORE"});
  return reads || verb().starts_with("ZRANGE") || verb().starts_with("ZREVRANGE") || verb().ends_with("_RO")
             ? call_kind::read
             : call_kind::write;
}

std::string command::name() const {
  std::string text = key_name(verb());
  if (is_script() && verb().starts_with("EVAL")) {
    text = "script " +
           (verb().starts_with("EVALSHA") ? boost::to_lower_copy(argument(1)) : sha1_of(argument(1))).substr(0, 8);
  } else if (is_script()) {
    text += " " + key_name(argument(1));
  }
  // Some clients shuffle the keys of a pop, to be fair to all their queues.
  const std::vector<std::string> all = keys();
  return all.empty() ? text : text + " " + key_name(std::ranges::min(all));
}

std::vector<std::string_view> command::values() const {
  const std::size_t first = std::min<std::size_t>(is_script() ? 3 : 1, words_.size());
  std::vector<std::string_view> found(words_.begin() + static_cast<std::ptrdiff_t>(first), words_.end());
  if (found.size() > 1 && (verb().ends_with("CRBY") || verb().ends_with("EXPIRE"))) {
    found.pop_back();
  }
  return found;
}

std::size_t command::position_of(std::string_view keyword) const {
  return static_cast<std::size_t>(
      std::ranges::find_if(words_, [keyword](const std::string& each) { return boost::iequals(each, keyword); }) -
      words_.begin());
}

std::vector<std::string> command::keys() const {
  std::size_t first = 1;
  std::size_t count = 1;
  if (is({"XREAD", "XREADGROUP"})) {
    first = position_of("STREAMS") + 1;
    count = (words_.size() - std::min(first, words_.size())) / 2;
  } else if (is({"BLPOP", "BRPOP"})) {
    count = std::max<std::size_t>(words_.size(), 2) - 2;
  } else if (is_script() || is({"LMPOP", "BLMPOP"})) {
    first = is({"LMPOP"}) ? 2 : 3;
    count =
        std::min<std::size_t>(std::strtoul(argument(first - 1).c_str(), nullptr, 10), is_script() ? 1 : words_.size());
  } else if (is({"XGROUP", "XINFO"})) {
    first = 2;
  }
  std::vector<std::string> found;
  for (std::size_t index = first; index < std::min(first + count, words_.size()); ++index) {
    found.push_back(words_[index]);
  }
  return found;
}

std::string key_name(std::string_view key) {
  constexpr std::size_t longest_word = 24;
  const auto is_separator = boost::is_any_of(":./{}|@# ");
  const auto is_plain = boost::is_alpha(std::locale::classic()) || boost::is_any_of("-_");
  std::string name;
  for (key = key.substr(0, 200); !key.empty();) {
    const std::string_view part(key.begin(), std::ranges::find_if(key, is_separator));
    const std::string_view separator = key.substr(part.size(), 1);
    name.append(part.size() <= longest_word && boost::all(part, is_plain) ? part : "?").append(separator);
    key.remove_prefix(part.size() + separator.size());
  }
  return name;
}

std::vector<std::string_view> strings_in(const value& reply) {
  std::vector<std::string_view> found;
  for (const value* each : values_by_depth(reply)) {
    if (each->type == '$' || each->type == '=') {
      found.emplace_back(each->text);
    }
  }
  return found;
}

std::vector<const value*> entries_in(const value& reply) {
  std::vector<const value*> found = values_by_depth(reply);
  std::erase_if(found, [](const value* each) {
    const std::string& id = each->at(0).text;
    return each->items.size() < 2 || each->at(1).at(0).type != '$' || std::ranges::count(id, '-') != 1 ||
           !boost::all(id, boost::is_digit() || boost::is_any_of("-"));
  });
  return found;
}

}  // namespace outboxlab::drill::redis
