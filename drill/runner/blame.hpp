#pragma once

#include "drill/programs/programs.hpp"

namespace outboxlab::drill {

/// Makes an error about a node's program. The error has the end of the program's output, and advice for a known cause.
/// It names the line `where`, or else the line of the program's command.
input_error blame(program_set& programs, std::size_t node, const std::string& what, const std::string& where = "");

/// A sentence that introduces the last lines of a program's output, followed by those lines.
std::string end_of_output(const std::string& whole_output);

}  // namespace outboxlab::drill
