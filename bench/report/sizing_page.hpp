#pragma once

#include "bench/load/sizing.hpp"

namespace outboxlab::bench {

/// The results as one self-contained web page. The report must have at least one combination.
std::string sizing_page(const sizing& report, bool has_requirements, const std::vector<std::string>& notes);

}  // namespace outboxlab::bench
