#pragma once

#include <set>

#include "live/runtime/waiting.hpp"
#include "servers/rabbitmq/connection.hpp"

namespace outboxlab::live::rabbitmq {

/// A connection in confirm mode, on which any number of publishes can wait at once. It connects at the first publish.
class sender {
 public:
  sender(asio::io_context& io, std::string url) : url_(std::move(url)), news_(io) {}

  awaitable<notice::kind> send(envelope sent);

 private:
  awaitable<void> read();

  std::string url_;
  std::optional<rabbitmq::connection> connection_;
  std::set<std::uint64_t> unanswered_;
  std::map<std::uint64_t, notice::kind> answers_;
  bool reading_ = false;
  condition news_;
};

}  // namespace outboxlab::live::rabbitmq
