#pragma once

#include "files/input/entry.hpp"
#include "model/sagas/system.hpp"
#include "scenarios/file/vocabulary.hpp"

namespace outboxlab::scenarios {

/// The entries of one [services.NAME] table. Their paths are relative to that table.
struct service_entries {
  std::string name;
  std::string where;
  std::vector<entry> entries = {};
};

/// Removes everything under [services] from `entries`, and returns it by service. Adds any errors to `found`.
std::vector<service_entries> take_services(std::vector<entry>& entries, mistakes& found);

/// Builds the system from the `start`, `on`, [topics] and [[outcome]] entries, and removes them. Throws `input_error`.
model::sagas::system take_system(std::vector<service_entries>& services, std::vector<entry>& top_level);

}  // namespace outboxlab::scenarios
