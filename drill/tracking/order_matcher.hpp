#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "drill/tracking/message_set.hpp"

namespace outboxlab::drill {

/// What programs do when they have no request to work on. One run learns it, and passes it to the later ones.
struct idle_traffic {
  /// The statements that have found no row.
  std::set<std::string> polls;
  /// The sources that have records all the same, such as heartbeats.
  std::set<std::string> noise;
};

/// Ties a record to a request when it shows neither a token nor a known id, as an event that holds only a row's number
/// does. It goes by order: the first new record of a *source*, which is a topic, an exchange or a poll, belongs to the
/// first request. A wrong match only mislabels a call in a story; verdicts come from tokens in the database's log.
class order_matcher {
 public:
  void note_placed(message_set requests) { placed_ |= requests; }
  [[nodiscard]] bool has_requests() const { return placed_ != 0; }

  /// `identity` is the same whenever the record is seen again. `known` are the requests that have shown their tokens
  /// here, and so need no match. Returns 0 for a record that seems to belong to no request.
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
  /// By the hash of their identity.
  std::map<std::size_t, matched_record> records_;
};

}  // namespace outboxlab::drill
