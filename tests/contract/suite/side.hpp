#pragma once

#include "model/families/outbox/family.hpp"
#include "model/families/outbox/operations.hpp"
#include "model/families/outbox/points.hpp"
#include "model/families/outbox/ports/servers.hpp"
#include "sim/kernel/scheduler.hpp"

/// One suite of tests for the ports, which the simulated servers and the real ones must both pass.
namespace outboxlab::tests::contract {

using namespace model;
using namespace model::outbox;
namespace operations = model::outbox::operations;

/// A process with one connection of each kind.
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

/// Simulated or real servers, with a client for each relay of the design. Time passes only when a test allows it.
class side {
 public:
  side(design config, const server_factory& make_servers, sim::idling idle);
  side(const side&) = delete;
  side& operator=(const side&) = delete;
  virtual ~side() { scheduler_.halt(); }

  virtual void wait(duration length) = 0;
  /// Waits until each call has been answered, or is blocked by a lock.
  virtual void settle() = 0;
  /// Makes each later write to the outbox last for `length`.
  virtual void slow_down(duration length) = 0;

  void crash(const client& victim) { scheduler_.at(victim.id).crash(1h); }
  void pause(const client& victim, duration length) { scheduler_.at(victim.id).pause(length); }
  void split(const client& victim, duration length) { scheduler_.at(victim.id).split(length); }
  void unbind(duration length) { servers_->inject({.kind = &faults::unbind, .length = length}); }

  template <class Value>
  pending<Value> send(const client& by, awaitable<result<Value>> call) {
    auto answer = std::make_shared<std::optional<result<Value>>>();
    ++unanswered_;
    scheduler_.at(by.id).spawn(keep_answer(std::move(call), answer));
    return answer;
  }

  std::vector<client> clients;

 protected:
  [[nodiscard]] std::size_t unanswered() const { return unanswered_; }

  topology topology_;
  sim::scheduler scheduler_;
  std::unique_ptr<server_ports> servers_;

 private:
  template <class Value>
  awaitable<void> keep_answer(awaitable<result<Value>> call, pending<Value> answer) {
    result<Value> value = co_await std::move(call);
    *answer = std::move(value);
    --unanswered_;
  }

  template <class Port>
  Port& keep(std::unique_ptr<Port> port) {
    return *static_cast<Port*>(ports_.emplace_back(std::move(port)).get());
  }

  std::vector<std::shared_ptr<void>> ports_;
  std::size_t unanswered_ = 0;
};

/// A design with three clients and a queue, in which no call times out.
design plain_design();

std::unique_ptr<side> simulated_side(const design& config);

}  // namespace outboxlab::tests::contract
