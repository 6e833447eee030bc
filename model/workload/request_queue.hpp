#pragma once

#include <boost/container/deque.hpp>
#include <list>

#include "model/settings/vocabulary.hpp"
#include "sim/kernel/node.hpp"
#include "sim/kernel/signal.hpp"

namespace outboxlab::model {

/// The port through which an actor takes the outside world's requests.
template <class Request>
class request_source {
 public:
  virtual ~request_source() = default;
  virtual awaitable<Request> next() = 0;
};

/// Holds requests outside a node while the node is busy or down. A crash loses any request that the node has taken.
template <class Request>
class request_queue final : public request_source<Request> {
 public:
  explicit request_queue(sim::node& at) {
    at.on_crash([this] { takers_.clear(); });
  }

  void offer(const Request& work) {
    waiting_.push_back(work);
    if (!takers_.empty()) {
      takers_.front().notify();
      takers_.pop_front();
    }
  }

  /// Moves the requests that are still waiting to `other`.
  void hand_over_to(request_queue& other) {
    for (const Request& each : std::exchange(waiting_, {})) {
      other.offer(each);
    }
  }

  awaitable<Request> next() override {
    while (waiting_.empty()) {
      co_await takers_.emplace_back().wait();
    }
    const Request work = waiting_.front();
    waiting_.pop_front();
    co_return work;
  }

 private:
  boost::container::deque<Request> waiting_;
  /// One signal for each task that waits for a request.
  std::list<sim::signal> takers_;
};

}  // namespace outboxlab::model
