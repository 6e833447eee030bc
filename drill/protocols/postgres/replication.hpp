#pragma once

#include "drill/proxy/codec.hpp"

namespace outboxlab::drill::postgres {

inline constexpr const char* replicated_change = "a replicated change";

/// Follows the CopyData frames of a connection after START_REPLICATION. The server sends changes, and the client now
/// and then confirms a position, after which the server will never send the earlier changes again.
class replication_stream {
 public:
  explicit replication_stream(tracker& messages) : messages_(messages) {}

  /// Takes the contents of one CopyData frame, and returns the call that it is.
  call call_in(side from, std::string_view data);

 private:
  call change_in(std::string_view data);
  call confirmation_in(std::string_view data);

  tracker& messages_;
  /// The messages of the changes that have not been confirmed, by their position in the log.
  std::map<std::uint64_t, message_set> unconfirmed_;
};

}  // namespace outboxlab::drill::postgres
