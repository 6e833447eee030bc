#pragma once

#include "files/input/keyed_table.hpp"
#include "scenarios/file/scenario.hpp"

/// The [[request]] and [[inject]] lists of a scenario file.
namespace outboxlab::scenarios {

/// Both functions read a list into the scenario's script. The scenario's design must already be built.
void read_requests(const entry& list, scenario& into);
void read_injections(const entry& list, scenario& into);

/// The values that an [[inject]] may have. Scenario files and drill files have different limits.
struct fault_limits {
  std::vector<const sim::fault_kind*> kinds;
  sim::duration usual_length;
  sim::duration shortest;
  sim::duration longest;
  std::int64_t highest_nth;
};

/// Reads `do`, `for` and `nth`: the keys of an [[inject]] that scenario files and drill files share.
sim::fault unaddressed_fault_in(const keyed_table& given, const fault_limits& limits);

std::string script_text(const sim::plan& planned, const scenario& subject);

}  // namespace outboxlab::scenarios
