#include "model/families/outbox/actors/consumer.hpp"

namespace outboxlab::model::outbox {

awaitable<void> consumer::run() {
  std::size_t room = prefetch_;
  const auto receive = [&] { return source_.receive(room); };
  for (;;) {
    deliveries received = co_await insist(host_, receive);
    room = co_await dispatcher_->dispatch(std::move(received));
  }
}

consumer::consumer(const consumer_ports& ports, const design& config)
    : host_(ports.host),
      prefetch_(config.consumer.prefetch),
      stored_(config.consumer.ack == ack_timing::after_store
                  ? std::make_unique<stored_subscription>(ports.host, ports.broker, ports.connect, config.consumer)
                  : nullptr),
      source_(stored_ ? *stored_ : ports.broker) {
  const auto make_worker = [this, ports, &config](std::uint32_t index) {
    const handler_ports own{host_, ports.connect(), ports.outside, std::uint32_t{ports.identity} << 16 | index};
    return worker(own, source_, config, memory_);
  };
  dispatcher_ = make_dispatcher(host_, make_worker, config.consumer);
}

}  // namespace outboxlab::model::outbox
