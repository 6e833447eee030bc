#include "live/kafka/sender.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

namespace outboxlab::live::kafka {

sender::sender(asio::io_context& io, const std::string& brokers, const std::string& topic, properties settings)
    : client_(make_client(RD_KAFKA_PRODUCER, brokers, std::move(settings),
                          [](rd_kafka_conf_t* config) {
                            rd_kafka_conf_set_dr_msg_cb(config, [](rd_kafka_t* /*by*/, const rd_kafka_message_t* sent,
                                                                   void* /*opaque*/) {
                              *static_cast<std::optional<report>*>(sent->_private) = report{sent->err, sent->offset};
                            });
                          })),
      wake_up_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      news_(io) {
  const owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue(rd_kafka_queue_get_main(client_.get()));
  const eventfd_t one = 1;
  rd_kafka_queue_io_event_enable(queue.get(), wake_up_, &one, sizeof one);
  metadata_of(client_.get(), topic);
}

sender::~sender() {
  client_.reset();
  ::close(wake_up_);
}

awaitable<sender::report> sender::send(record sent) {
  const auto own = reports_.emplace(reports_.end());
  if (const rd_kafka_resp_err_t refusal = produce(client_.get(), sent, &*own); refusal != RD_KAFKA_RESP_ERR_NO_ERROR) {
    *own = report{refusal};
  }
  while (!*own) {
    awaitable<void> next = reading_ ? news_.wait() : read();
    co_await std::move(next);
  }
  const report outcome = **own;
  reports_.erase(own);
  co_return outcome;
}

awaitable<void> sender::read() {
  reading_ = true;
  co_await readable(wake_up_);
  eventfd_t count = 0;
  ::eventfd_read(wake_up_, &count);
  while (rd_kafka_poll(client_.get(), 0) > 0) {
  }
  reading_ = false;
  news_.notify_all();
}

}  // namespace outboxlab::live::kafka
