#pragma once

#include "files/input/entry.hpp"
#include "model/sagas/system.hpp"
#include "scenarios/file/vocabulary.hpp"

namespace outboxlab::scenarios {

/// The entries of one [services.NAME], with the paths that they have below it.
struct service_entries {
  std::string name;
  std::string where;
  std::vector<entry> entries = {};
};

/// Takes all that lies under [services] from the entries. Adds its mistakes to `found`.
std::vector<service_entries> take_services(std::vector<entry>& entries, mistakes& found);

/// Takes each service's `start` and `on`, and [topics] and [[outcome]] from the top level. Throws `input_error`.
model::sagas::system take_system(std::vector<service_entries>& services, std::vector<entry>& top_level);

}  // namespace outboxlab::scenarios
