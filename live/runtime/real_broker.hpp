#pragma once

#include "live/runtime/channel.hpp"
#include "model/broker/ports.hpp"

namespace outboxlab::live {

/// An audited topic keeps what is needed to count its copies afterwards, which costs some brokers time.
enum class auditing : std::uint8_t { off, on };

/// One run's topic on a real broker, under a unique name. All that it has made there goes with this object.
class real_broker {
 public:
  virtual ~real_broker() = default;

  virtual std::unique_ptr<producer> connect_producer(const link& via, const sim::operation& publish) = 0;
  virtual std::unique_ptr<subscription> subscribe(const link& via, std::uint16_t group) = 0;

  /// Lets the subscriptions so far do what would be slow at their first poll.
  virtual void warm_up() {}

  /// No publish has a route until each `unbind` has had its `bind`.
  virtual void unbind() { not_offered("an unbound topic"); }
  virtual void bind() {}

  [[nodiscard]] virtual bool has_work() = 0;
  /// The facts that the broker shows: published, dead-lettered, and what is pending. It may take the messages away.
  virtual sim::history take_facts() = 0;
};

}  // namespace outboxlab::live
