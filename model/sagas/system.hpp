#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/settings/vocabulary.hpp"

/// A system of several services, as data.
namespace outboxlab::model::sagas {

inline constexpr std::size_t most_services = 8;
inline constexpr std::size_t most_rules = 64;
inline constexpr std::size_t most_outcomes = 64;
inline constexpr std::size_t most_states = 100;
inline constexpr std::size_t most_emissions = 48;
inline constexpr std::size_t most_subscriptions = 64;
/// Rules may not form a cycle, but redeliveries can close one. A request with more timeouts is taken never to end.
inline constexpr std::size_t most_timeouts = 200;

/// A position in a service's list of states.
enum class state_id : std::uint8_t { none = 0 };

enum class outside_step : std::uint8_t { none, act, undo };

/// One transaction of a service: what sets it off, the states that it fires in, and what it does.
struct rule {
  /// A position in `system::messages`. A rule with neither this nor `after` starts a request.
  std::optional<std::size_t> message = {};
  duration after{};
  /// Empty for any state.
  std::vector<state_id> when = {};
  std::optional<state_id> set = {};
  /// Positions in `system::emissions`.
  std::vector<std::size_t> emits = {};
  outside_step outside = outside_step::none;
  /// "file:line".
  std::string place = {};

  [[nodiscard]] bool fires_in(state_id state) const { return when.empty() || std::ranges::count(when, state) > 0; }
  [[nodiscard]] bool is_start() const { return !message && after == 0s; }
};

struct service {
  std::string name;
  std::vector<std::string> states = {"none"};
  std::vector<rule> rules = {};

  [[nodiscard]] bool starts() const { return std::ranges::any_of(rules, &rule::is_start); }
  [[nodiscard]] bool has_timeouts() const {
    return std::ranges::any_of(rules, [](const rule& each) { return each.after > 0s; });
  }
  [[nodiscard]] bool calls_outside() const {
    return std::ranges::any_of(rules, [](const rule& each) { return each.outside != outside_step::none; });
  }
};

struct message_type {
  std::string name;
  /// A position in `system::topics`.
  std::size_t topic = 0;
};

/// One type of message, as one service sends it.
struct emission {
  std::size_t sender;
  std::size_t message;

  friend bool operator==(const emission&, const emission&) = default;
};

/// A service reads each topic in a consumer group of its own.
struct subscription {
  std::size_t reader;
  std::size_t topic;

  friend bool operator==(const subscription&, const subscription&) = default;
};

struct outcome {
  /// For each service, the states that it may be in; empty for any.
  std::vector<std::vector<state_id>> states;
  std::string place = {};
};

/// Services, the messages between them, and the ways in which a request may end.
struct system {
  std::vector<service> services;
  std::vector<message_type> messages;
  std::vector<std::string> topics;
  std::vector<emission> emissions;
  std::vector<outcome> outcomes;
  /// A group's number is its position here.
  std::vector<subscription> subscriptions;

  [[nodiscard]] std::size_t topic_of(const emission& sent) const { return messages[sent.message].topic; }
  [[nodiscard]] bool sends(std::size_t service) const {
    return std::ranges::count(emissions, service, &emission::sender) > 0;
  }
  [[nodiscard]] bool reads(std::size_t service) const {
    return std::ranges::count(subscriptions, service, &subscription::reader) > 0;
  }
};

}  // namespace outboxlab::model::sagas
