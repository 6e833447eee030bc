#pragma once

#include "files/input/entry.hpp"
#include "scenarios/file/scenario.hpp"

/// The [[request]] and [[inject]] lists of a scenario file.
namespace outboxlab::scenarios {

/// These need the scenario's design, and add to its script.
void read_requests(const entry& list, scenario& into);
void read_injections(const entry& list, scenario& into);

std::string script_text(const sim::plan& planned, const scenario& subject);

}  // namespace outboxlab::scenarios
