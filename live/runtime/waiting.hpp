#pragma once

#include "live/runtime/vocabulary.hpp"
// clang-format off: these must come after the include that fixes Asio 1.81
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
// clang-format on

namespace outboxlab::live {

/// A condition variable for coroutines.
class condition {
 public:
  explicit condition(asio::io_context& io) : timer_(io, asio::steady_timer::time_point::max()) {}

  awaitable<void> wait();
  void notify_all() { timer_.cancel(); }

 private:
  asio::steady_timer timer_;
};

/// Waits for data on a socket that a client library owns.
awaitable<void> readable(int socket);

}  // namespace outboxlab::live
