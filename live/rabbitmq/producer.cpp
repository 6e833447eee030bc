#include "live/rabbitmq/sender.hpp"
#include "live/rabbitmq/topic.hpp"
#include "live/runtime/channel.hpp"
#include "live/runtime/payload.hpp"
#include "model/families/outbox/events.hpp"

namespace outboxlab::live::rabbitmq {
namespace {

class real_producer final : public producer {
 public:
  real_producer(const link& via, const topic& queues, const design& config, const sim::operation& publish)
      : channel_(via), topic_(queues), publish_(publish), unroutable_(config.broker.unroutable) {
    via.client.on_crash([this] { sender_.reset(); });
  }

  awaitable<result<confirmation>> publish(const message& payload, std::optional<sequence> /*stamp*/) override {
    if (!sender_) {
      sender_ = std::make_shared<sender>(channel_.runtime().io(), topic_.url());
    }
    return channel_.ask<confirmation>(publish_, payload.id,
                                      [this, on = sender_, payload](call& made) { return store(*on, payload, made); });
  }

 private:
  awaitable<result<confirmation>> store(sender& on, message payload, const call& made) {
    const envelope sent{topic_.routes_of(payload), payload_of(payload)};
    const notice::kind answer = co_await on.send(sent);
    sim::node& broker = channel_.server();
    if (answer == notice::kind::confirmed && made.awaited()) {
      channel_.client().record({&events::published, payload.id, payload.key});
    } else if (answer == notice::kind::confirmed) {
      broker.record({&events::published_late, payload.id, payload.key});
    } else if (answer == notice::kind::returned && unroutable_ == unroutable_policy::drop &&
               payload.defect != flaw::unpublishable) {
      // A producer that does not listen for returns sees only the confirm.
      broker.record({&events::discarded, payload.id});
    } else {
      broker.record({&events::refused, payload.id});
      co_return failure::refused;
    }
    co_return confirmation::stored;
  }

  channel channel_;
  const topic& topic_;
  const sim::operation& publish_;
  unroutable_policy unroutable_;
  std::shared_ptr<sender> sender_;
};

}  // namespace

std::unique_ptr<producer> topic::connect_producer(const link& via, const sim::operation& publish) {
  return std::make_unique<real_producer>(via, *this, design_, publish);
}

}  // namespace outboxlab::live::rabbitmq
