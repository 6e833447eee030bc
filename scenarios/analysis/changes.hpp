#pragma once

#include "scenarios/file/scenario.hpp"

// The changes to a design that `advise` may try.
namespace outboxlab::scenarios {

struct change {
  /// The key that it sets, such as "relay.count", "topics.orders" or "services.billing.on".
  std::string path;
  /// For a service's rules, this is the whole list as TOML.
  model::value to;
  std::string in_practice;
  /// What the design loses by it, apart from speed.
  std::vector<std::string> gives_up = {};
  /// Null for a change to the topics or the rules.
  const model::setting* setting = nullptr;

  /// The change as an argument for `--set`: "table.key=value".
  [[nodiscard]] std::string as_override() const;
};

/// The change that replaces a service's rules, apart from its start rules.
change with_rules(const model::sagas::system& whole, const model::sagas::service& owner,
                  const std::vector<model::sagas::rule>& rules, std::string in_practice);

/// Lists the changes, except to what `keep` names. Those to a system's rules come from what has happened in `broken`,
/// the runs that break it. Throws `input_error`.
std::vector<change> possible_changes(const scenario& subject, const std::vector<std::string>& keep,
                                     const std::vector<sim::history>& broken);

}  // namespace outboxlab::scenarios
