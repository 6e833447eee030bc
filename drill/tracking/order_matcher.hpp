#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "drill/tracking/message_set.hpp"

namespace outboxlab::drill {

/// The traffic of programs that have no request to work on. The first run records it, and later runs use it.
struct idle_traffic {
  /// The statements that found no row before the first request was sent, as hashes of their text.
  std::set<std::string> polls;
  /// The sources that carry records even when there is no request, such as a topic for heartbeats.
  std::set<std::string> noise;
};

/// Matches records to requests by their order: the first new record of a *source* (a topic, an exchange or a poll)
/// belongs to the first request. This is for records with no token and no known id, such as an event with only a row
/// number. A wrong match only mislabels a call in a report, because verdicts come from tokens in the database's log.
class order_matcher {
 public:
  void note_placed(message_set requests) { placed_ |= requests; }
  [[nodiscard]] bool has_requests() const { return placed_ != 0; }

  /// Returns the record's request, or 0 if no request fits. `identity` must be the same each time a record is seen.
  /// `known` holds the requests that need no match, because their tokens have already appeared in this source.
  message_set match(const std::string& source, const std::string& identity, message_set known);

  idle_traffic idle;

 private:
  struct matched_record {
    message_set request;
    int sightings = 0;
  };

  struct source_state {
    message_set matched = 0;
    int records = 0;
  };

  message_set placed_ = 0;
  std::map<std::string, source_state> sources_;
  /// The records matched so far, by the hash of their identity.
  std::map<std::size_t, matched_record> records_;
};

}  // namespace outboxlab::drill
