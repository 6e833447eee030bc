#pragma once

#include "files/input/entry.hpp"
#include "scenarios/file/vocabulary.hpp"

namespace outboxlab::scenarios {

/// The defaults of a real library (`like`) or broker (`broker.like`).
struct preset {
  std::string name;
  /// The key that selects it.
  std::string selector;
  std::string follows;
  std::string leaves_out;
  /// The settings that the real thing gives its users no way to change as a remedy would.
  std::vector<std::string> fixed = {};
  /// Its settings, by table.
  toml::table tables = {};
  /// Settings of the consumer that stand for a broker's own redeliveries, which end once a message is acknowledged.
  toml::table redelivery = {};
};

const std::vector<preset>& presets();

/// The preset that an entry for `selector` names. Throws `input_error`.
const preset& preset_named_by(const entry& given, std::string_view selector);

}  // namespace outboxlab::scenarios
