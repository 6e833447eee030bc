#include "sim/kernel/signal.hpp"

#include <boost/asio/post.hpp>

namespace outboxlab::sim {

awaitable<void> signal::wait() {
  return suspend([this](continuation<> waiter) { waiter_.emplace(std::move(waiter)); });
}

void signal::notify() {
  if (waiter_) {
    asio::post(std::move(*waiter_));
    waiter_.reset();
  }
}

}  // namespace outboxlab::sim
