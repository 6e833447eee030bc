#pragma once

#include "files/input/keyed_table.hpp"
#include "scenarios/file/scenario.hpp"

/// The [[request]] and [[inject]] lists of a scenario file.
namespace outboxlab::scenarios {

/// These need the scenario's design, and add to its script.
void read_requests(const entry& list, scenario& into);
void read_injections(const entry& list, scenario& into);

/// What an [[inject]] may say, in one sort of file.
struct fault_limits {
  std::vector<const sim::fault_kind*> kinds;
  sim::duration usual_length;
  sim::duration shortest;
  sim::duration longest;
  std::int64_t highest_nth;
};

/// Reads the keys that an [[inject]] has in scenario files and drill files alike: `do`, `for` and `nth`.
sim::fault unaddressed_fault_in(const keyed_table& given, const fault_limits& limits);

std::string script_text(const sim::plan& planned, const scenario& subject);

}  // namespace outboxlab::scenarios
