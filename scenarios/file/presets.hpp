#pragma once

#include "files/input/entry.hpp"
#include "scenarios/file/vocabulary.hpp"

namespace outboxlab::scenarios {

/// The defaults of a real library (`like`) or broker (`broker.like`).
struct preset {
  std::string name;
  /// The key that selects the preset: "like" or "broker.like".
  std::string selector;
  std::string follows;
  std::string leaves_out;
  /// The settings that the real product does not let users change. A remedy that changes one needs another product.
  std::vector<std::string> fixed = {};
  /// The preset's settings, by table.
  toml::table tables = {};
  /// Consumer settings that model the broker's own redeliveries. Those stop when a message is acknowledged.
  toml::table redelivery = {};
};

const std::vector<preset>& presets();

/// The preset that the value of a `selector` key names. Throws `input_error`.
const preset& preset_named_by(const entry& given, std::string_view selector);

}  // namespace outboxlab::scenarios
