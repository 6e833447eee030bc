#pragma once

#include "bench/load/sizing.hpp"

namespace outboxlab::cli {

/// One self-contained web page. The report must have at least one combination.
std::string sizing_page(const bench::sizing& report, bool has_requirements, const std::vector<std::string>& notes);

}  // namespace outboxlab::cli
