#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/families/outbox/business_request.hpp"
#include "sim/kernel/node.hpp"

namespace outboxlab::model::outbox {

/// What the plan says about one request: its choices and its kind. All services read the same copy.
struct request_course {
  sim::choice_list choices;
  request_kind kind = request_kind::commit;
  /// The emission that the request's kind applies to.
  std::size_t affects = 0;
};

using request_courses = boost::unordered_flat_map<message_id, request_course>;

/// Uses up a request's next choice, if there are several ways. Returns a position below `ways`.
inline std::size_t take_choice(request_courses& courses, message_id request, std::size_t ways, sim::node& chooser) {
  const auto course = courses.find(request);
  if (ways < 2 || course == courses.end()) {
    return 0;
  }
  const sim::choice_list before = course->second.choices;
  const std::size_t way = course->second.choices.take(ways);
  if (course->second.choices != before) {
    chooser.changed();
  }
  return way;
}

}  // namespace outboxlab::model::outbox
