#pragma once

#include "scenarios/file/scenario.hpp"
#include "sim/search/search.hpp"

/// What the processes of a cluster send each other. They run one build, so this is no file format.
namespace outboxlab::cli {

std::string encode(const std::vector<scenarios::source>& sources);
std::vector<scenarios::source> decode_sources(const std::string& bytes);

std::string encode(const sim::search_result& searched, const scenarios::scenario& subject);
sim::search_result decode_search(const std::string& bytes, const scenarios::scenario& subject);

}  // namespace outboxlab::cli
