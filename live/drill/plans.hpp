#pragma once

#include "live/drill/run/trial.hpp"

namespace outboxlab::live::drill {

/// The plans with no fault. In the first, one request is followed by two more, of another key and of its own. In the
/// others, requests overlap, are rolled back, or are poison, as far as the file says how.
std::vector<sim::plan> plain_plans(const drill_file& file);

/// A pass of a point: its message, and how many times that message has passed it.
using site_address = std::tuple<const sim::point*, sim::message_id, std::uint32_t>;
std::set<site_address> addresses_in(const sim::outcome& ran);

/// Each fault that can strike at a site of the run from `first_site` on: by message, and then the most fruitful kinds
/// first. It passes over the middle one of three requests, which only stands by.
std::vector<sim::fault> faults_for(const drill_file& file, const sim::plan& planned, const trial_result& run,
                                   std::size_t first_site = 0);

/// The plan without any of its requests that no fault strikes, or without one fault of a pair; the smallest first.
std::vector<sim::plan> plans_with_fewer_parts(const sim::plan& planned);

}  // namespace outboxlab::live::drill
