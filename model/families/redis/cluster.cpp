#include "model/families/redis/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace outboxlab::model::redis {
namespace {

reply redirect(std::string_view code, slot hash_slot, std::size_t node) {
  return reply::error(fmt::format("{} {} redis-{}:6379", code, hash_slot, node + 1));
}

/// Leaves MULTI and drops the watches. Returns the session as it was.
session end_transaction(session& on) { return std::exchange(on, session{on.node}); }

}  // namespace

std::size_t slot_map::owner(slot hash_slot) const {
  if (const auto found = moved_.find(hash_slot); found != moved_.end()) {
    return found->second;
  }
  // These are the slot boundaries that `redis-cli --cluster create` gives three masters.
  constexpr std::array<slot, node_count - 1> first_of_next{5461, 10923};
  return static_cast<std::size_t>(std::ranges::upper_bound(first_of_next, hash_slot) - first_of_next.begin());
}

bool slot_map::learn(const reply& moved) {
  const auto hash_slot = static_cast<slot>(std::stoul(moved.text.substr(moved.text.find(' '))));
  const std::size_t node = std::stoul(moved.text.substr(moved.text.find('-') + 1)) - 1;
  const bool news = owner(hash_slot) != node;
  assign(hash_slot, node);
  return news;
}

reply cluster::execute(session& on, const command& given) {
  const bool ends = on.in_multi && given.size() == 1 && given.front() == "EXEC";
  std::optional<reply> refusal = syntax_error(given);
  if (!refusal) {
    // Redis checks each command alone when it is queued, and checks all the commands together at EXEC.
    refusal = redirection(on, ends ? std::span<const command>(on.queued) : std::span(&given, 1));
  }
  if (refusal && ends) {
    end_transaction(on);
  }
  on.spoilt = on.spoilt || (refusal && on.in_multi);
  reply answer = refusal ? std::move(*refusal) : dispatch(on, given);
  // ASKING covers one command, or one transaction.
  on.asking = on.asking && (on.in_multi || given.front() == "ASKING");
  return answer;
}

std::optional<reply> cluster::redirection(const session& on, std::span<const command> commands) const {
  std::vector<std::string_view> keys;
  for (const command& each : commands) {
    std::ranges::copy(keys_of(each), std::back_inserter(keys));
  }
  if (keys.empty()) {
    return std::nullopt;
  }
  const slot home = slot_of(keys.front());
  if (std::any_of(keys.begin() + 1, keys.end(), [home](std::string_view key) { return slot_of(key) != home; })) {
    return reply::error("CROSSSLOT Keys in request don't hash to the same slot");
  }

  const bool owns = owner(home) == on.node;
  const auto target = targets_.find(home);
  if (target != targets_.end() && (owns || (target->second == on.node && on.asking))) {
    const auto present = std::ranges::count_if(keys, [&](std::string_view key) { return data_[on.node].has(key); });
    const bool one_key = std::ranges::count(keys, keys.front()) == std::ssize(keys);
    if (present == std::ssize(keys) || (!owns && one_key)) {
      return std::nullopt;
    }
    return owns && present == 0 ? redirect("ASK", home, target->second)
                                : reply::error("TRYAGAIN Multiple keys request during rehashing of slot");
  }
  return owns ? std::nullopt : std::optional(redirect("MOVED", home, owner(home)));
}

reply cluster::dispatch(session& on, const command& given) {
  const std::string_view name = given.front();
  if (name == "MULTI") {
    return std::exchange(on.in_multi, true) ? reply::error("ERR MULTI calls can not be nested") : reply::status("OK");
  }
  if (name == "EXEC") {
    return on.in_multi ? exec(on) : reply::error("ERR EXEC without MULTI");
  }
  if (!on.in_multi) {
    return name == "DISCARD" ? reply::error("ERR DISCARD without MULTI") : run(on, given);
  }
  if (name == "DISCARD") {
    end_transaction(on);
    return reply::status("OK");
  }
  if (name == "WATCH") {
    return reply::error("ERR WATCH inside MULTI is not allowed");
  }
  // If the transaction is already certain to fail, queue nothing more.
  if (!on.spoilt && !watch_broken(on)) {
    on.queued.push_back(given);
  }
  return reply::status("QUEUED");
}

reply cluster::run(session& on, const command& given) {
  const std::string_view name = given.front();
  if (name == "WATCH") {
    for (const std::string_view key : keys_of(given)) {
      on.watched.emplace_back(key, data_[on.node].version(key));
    }
  } else if (name == "UNWATCH") {
    on.watched.clear();
  } else if (name == "ASKING") {
    on.asking = true;
  } else {
    return data_[on.node].run(given);
  }
  return reply::status("OK");
}

bool cluster::watch_broken(const session& on) const {
  return std::ranges::any_of(on.watched, [&](auto& each) { return data_[on.node].version(each.first) != each.second; });
}

reply cluster::exec(session& on) {
  const session ended = end_transaction(on);
  if (ended.spoilt) {
    return reply::error("EXECABORT Transaction discarded because of previous errors.");
  }
  if (watch_broken(ended)) {
    return {};
  }
  // There is no rollback: a command that fails leaves the others applied.
  reply results{reply::type::array};
  for (const command& each : ended.queued) {
    results.items.push_back(run(on, each));
  }
  return results;
}

void cluster::migrate(const std::string& key) {
  const slot home = slot_of(key);
  data_[owner(home)].move(key, data_[targets_.at(home)]);
}

void cluster::finish_migration(slot hash_slot) {
  for (const std::string& key : data_[owner(hash_slot)].keys()) {
    if (slot_of(key) == hash_slot) {
      migrate(key);
    }
  }
  slots_.assign(hash_slot, targets_.at(hash_slot));
  targets_.erase(hash_slot);
}

}  // namespace outboxlab::model::redis
