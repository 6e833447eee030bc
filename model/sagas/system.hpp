#pragma once

#include <algorithm>
#include <array>
#include <memory>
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
/// A request with more timeouts than this counts as endless. Rules must not form a cycle, but redeliveries can.
inline constexpr std::size_t most_timeouts = 200;

/// A position in a service's list of states.
enum class state_id : std::uint8_t { none = 0 };

enum class outside_step : std::uint8_t { none, act, undo, ask };
inline constexpr std::array<std::string_view, 4> outside_step_names{"", "act", "undo", "ask"};

/// What the outside API has answered. It is unknown after a timeout or an error, when the API may have acted or not.
enum class answer : std::uint8_t { done, refused, unknown };
inline constexpr std::array<std::string_view, 3> answer_names{"done", "refused", "unknown"};

/// One transaction of a service: what triggers it, the states that it fires in, and what it does.
struct rule {
  /// The triggering message, as a position in `system::messages`. A start rule has neither `message` nor `after`.
  std::optional<std::size_t> message = {};
  duration after{};
  /// The states in which the rule fires. Empty means any state.
  std::vector<state_id> when = {};
  std::optional<state_id> set = {};
  /// The messages that the rule sends, as positions in `system::emissions`.
  std::vector<std::size_t> emits = {};
  outside_step outside = outside_step::none;
  /// If set, the outside call comes first, and the rule fires only on this answer.
  std::optional<answer> on_answer = {};
  /// Where the rule is declared, as "file:line".
  std::string place = {};

  [[nodiscard]] bool fires_in(state_id state) const { return when.empty() || std::ranges::count(when, state) > 0; }
  [[nodiscard]] bool is_start() const { return !message && after == 0s; }
};

struct service {
  std::string name;
  std::vector<std::string> states = {"none"};
  std::vector<rule> rules = {};

  /// The name of a part of the service in a report: "orders relay", or just "relay" in a single hop.
  [[nodiscard]] std::string name_of_part(const std::string& part) const {
    return name.empty() ? part : name + " " + part;
  }
  [[nodiscard]] bool starts() const { return std::ranges::any_of(rules, &rule::is_start); }
  [[nodiscard]] bool has_timeouts() const {
    return std::ranges::any_of(rules, [](const rule& each) { return each.after > 0s; });
  }
  /// The outside API refuses to act only if a rule expects that.
  [[nodiscard]] bool can_be_refused() const {
    return std::ranges::any_of(
        rules, [](const rule& each) { return each.outside == outside_step::act && each.on_answer == answer::refused; });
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

/// One service reading one topic, in a consumer group of its own.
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
  /// One subscription for each consumer group. A group's number is its position here.
  std::vector<subscription> subscriptions;

  /// False only for a single hop, whose requests and handlers do one fixed thing and keep no states.
  [[nodiscard]] bool has_rules() const {
    return std::ranges::any_of(services, [](const service& each) { return !each.rules.empty(); });
  }
  /// The unit that a workload counts: requests in a system, and messages in a single hop.
  [[nodiscard]] std::string_view unit_of_work() const { return has_rules() ? "request" : "message"; }
  [[nodiscard]] std::size_t topic_of(const emission& sent) const { return messages[sent.message].topic; }
  [[nodiscard]] bool sends(std::size_t service) const {
    return std::ranges::count(emissions, service, &emission::sender) > 0;
  }
  [[nodiscard]] bool reads(std::size_t service) const {
    return std::ranges::count(subscriptions, service, &subscription::reader) > 0;
  }
};

/// The smallest system: one service with no name and no rules, which sends one type of message to one topic.
inline const std::shared_ptr<const system>& single_hop() {
  static const auto only =
      std::make_shared<const system>(system{.services = {{}}, .messages = {{}}, .topics = {""}, .emissions = {{0, 0}}});
  return only;
}

}  // namespace outboxlab::model::sagas
