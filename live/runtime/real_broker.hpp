#pragma once

#include "live/runtime/channel.hpp"
#include "model/broker/ports.hpp"

namespace outboxlab::live {

/// Whether a topic keeps the data needed to count each message's copies afterwards. That slows some brokers down.
enum class auditing : std::uint8_t { off, on };

/// One run's topic on a real broker, under a unique name. The destructor removes all that it created on the broker.
class real_broker {
 public:
  virtual ~real_broker() = default;

  virtual std::unique_ptr<producer> connect_producer(const link& via, const sim::operation& publish) = 0;
  virtual std::unique_ptr<subscription> subscribe(const link& via, std::uint16_t group) = 0;

  /// Lets the existing subscriptions do their slow set-up before their first poll.
  virtual void warm_up() {}

  /// Makes every publish unroutable, until `bind` has been called as many times as `unbind`.
  virtual void unbind() { not_offered("an unbound topic"); }
  virtual void bind() {}

  [[nodiscard]] virtual bool has_work() = 0;
  /// The facts that the broker shows: published, dead-lettered and pending. Reading them may remove the messages.
  virtual sim::history take_facts() = 0;
};

}  // namespace outboxlab::live
