#pragma once

#include "drill/config/drill_file.hpp"
#include "sim/core/outcome.hpp"

namespace outboxlab::drill {

/// Looks for a diagnosis's call in the source files under the drill's folder, and fills in the file and the line. It
/// leaves them empty if the call is not there, or is there more than once.
void find_in_source(const drill_file& file, sim::diagnosis& found);

}  // namespace outboxlab::drill
