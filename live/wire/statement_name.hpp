#pragma once

#include <string>

namespace outboxlab::live::wire {

/// The text on one line, without comments, and with "?" for each constant, parameter or list of them. It is the same
/// for every run of a statement, whatever the values.
std::string statement_name(const std::string& sql);

}  // namespace outboxlab::live::wire
