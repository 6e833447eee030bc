#include "model/families/outbox/actors/consumer/consumer.hpp"

namespace outboxlab::model::outbox {

awaitable<void> consumer::run() {
  std::size_t room = prefetch_;
  const auto receive = [&] { return source_.receive(room); };
  for (;;) {
    deliveries received = co_await insist(host_, receive);
    if (drain_.requested()) {
      co_return;
    }
    drain_.take(received.size());
    room = co_await dispatcher_->dispatch(std::move(received));
  }
}

consumer::consumer(const consumer_ports& ports, const design& config)
    : host_(ports.host),
      prefetch_(config.consumer.prefetch),
      drain_(ports.work),
      stored_(config.consumer.ack == ack_timing::after_store
                  ? std::make_unique<stored_subscription>(ports.host, ports.broker, ports.connect, config.consumer,
                                                          ports.work)
                  : nullptr),
      source_(stored_ ? *stored_ : ports.broker) {
  const auto make_worker = [this, equip = ports.equip_thread, &config] {
    return worker(equip(), source_, config, memory_, drain_);
  };
  dispatcher_ = make_dispatcher(host_, make_worker, config.consumer);
}

}  // namespace outboxlab::model::outbox
