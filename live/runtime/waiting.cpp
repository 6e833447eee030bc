#include "live/runtime/waiting.hpp"

#include <unistd.h>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/redirect_error.hpp>

namespace outboxlab::live {

awaitable<void> condition::wait() {
  boost::system::error_code notified;
  auto token = asio::redirect_error(asio::use_awaitable, notified);
  co_await timer_.async_wait(token);
}

awaitable<void> readable(int socket) {
  const auto executor = co_await asio::this_coro::executor;
  asio::posix::stream_descriptor copy(executor, ::dup(socket));
  co_await copy.async_wait(asio::posix::descriptor_base::wait_read, asio::use_awaitable);
}

}  // namespace outboxlab::live
