#pragma once

#include "scenarios/file/entry.hpp"

namespace outboxlab::scenarios {

/// The defaults of a real library (`like`) or broker (`broker.like`).
struct preset {
  std::string name;
  /// The key that selects it.
  std::string selector;
  std::string follows;
  std::string leaves_out;
  /// Its settings, by table.
  toml::table tables;
};

const std::vector<preset>& presets();

/// The preset that an entry for `selector` names. Throws `input_error`.
const preset& preset_named_by(const entry& given, std::string_view selector);

}  // namespace outboxlab::scenarios
