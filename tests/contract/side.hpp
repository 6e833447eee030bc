#pragma once

#include "model/families/outbox/ports/inbox.hpp"
#include "model/families/outbox/ports/outbox.hpp"

/// One suite of tests for the ports, which the simulated servers and the real ones must both pass.
namespace outboxlab::tests::contract {

using namespace model;
using namespace model::outbox;

/// A process with a connection of each sort.
struct client {
  node_id id;
  service_connection& writer;
  relay_connection& reader;
  consumer_connection& inbox;
  producer& sender;
  subscription& receiver;
};

template <class Value>
using pending = std::shared_ptr<std::optional<result<Value>>>;

/// Servers, simulated or real, with a client for each relay of the design. Time passes only when a test lets it.
class side {
 public:
  virtual ~side() = default;

  virtual void wait(duration length) = 0;
  /// Until each call has been answered, or waits for a lock.
  virtual void settle() = 0;

  virtual void crash(const client& victim) = 0;
  virtual void pause(const client& victim, duration length) = 0;
  virtual void split(const client& victim, duration length) = 0;
  virtual void unbind(duration length) = 0;
  /// Writes to the outbox that begin from now on take this long.
  virtual void slow_down(duration length) = 0;

  template <class Value>
  pending<Value> send(const client& by, awaitable<result<Value>> call) {
    auto answer = std::make_shared<std::optional<result<Value>>>();
    ++unanswered_;
    spawn(by, keep_answer(std::move(call), answer));
    return answer;
  }

  std::vector<client> clients;

 protected:
  virtual void spawn(const client& by, awaitable<void> work) = 0;
  [[nodiscard]] std::size_t unanswered() const { return unanswered_; }

 private:
  template <class Value>
  awaitable<void> keep_answer(awaitable<result<Value>> call, pending<Value> answer) {
    result<Value> value = co_await std::move(call);
    *answer = std::move(value);
    --unanswered_;
  }

  std::size_t unanswered_ = 0;
};

/// Three clients, a queue, and no call that times out.
design plain_design();

std::unique_ptr<side> simulated_side(const design& config);

}  // namespace outboxlab::tests::contract
