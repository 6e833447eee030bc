#include "model/broker/broker.hpp"
#include "model/broker/events.hpp"
#include "model/broker/operations.hpp"

namespace outboxlab::model {
namespace {

class producer_link final : public producer {
 public:
  producer_link(sim::node& from, broker& to, const producer_config& config, const sim::operation& publish)
      : channel_({.client = from,
                  .server = to.host(),
                  .latency = config.costs.network,
                  .timeout = config.costs.timeout,
                  .keeps_order = config.broker.keeps_send_order}),
        broker_(to),
        config_(config),
        publish_(publish),
        client_(to.new_client()) {}

  awaitable<result<confirmation>> publish(const message& payload, std::optional<sequence> stamp) override {
    const duration work = broker_.book_publish(config_);
    if (!config_.broker.is_idempotent()) {
      stamp.reset();
    }
    return channel_.ask<confirmation>(
        publish_, payload.id, work, [this, who = identity(), payload, stamp, holder = holder_](const auto& answer) {
          publication sent{who, payload, stamp, !answer.awaited()};
          if (holder) {
            sent.transaction = broker_.transactions().join(*holder, payload.id, config_.broker.transaction_timeout);
          }
          answer.send(holder && !sent.transaction ? confirmation::fenced : broker_.topic_of(payload).publish(sent));
        });
  }

  awaitable<result<done>> take_transactional_id(std::uint32_t id) override {
    const auto take = [this, id](const sim::reply<transaction_holder>& answer) {
      answer.send(broker_.transactions().take_id(id));
    };
    const result<transaction_holder> taken =
        co_await channel_.ask<transaction_holder>(operations::upkeep, message_id::none, 0s, take);
    if (!taken) {
      co_return taken.error();
    }
    holder_ = *taken;
    co_return done{};
  }

  awaitable<result<confirmation>> commit_transaction(message_id about) override {
    return channel_.ask<confirmation>(operations::commit_transaction, about, broker_.book_publish(config_),
                                      [this, holder = holder_.value()](const auto& answer) {
                                        answer.send(broker_.transactions().commit(holder, answer.client()));
                                      });
  }

 private:
  [[nodiscard]] producer_id identity() const { return {identity_of(channel_), client_}; }

  sim::channel channel_;
  broker& broker_;
  const producer_config& config_;
  const sim::operation& publish_;
  std::uint32_t client_;
  std::optional<transaction_holder> holder_;
};

}  // namespace

std::unique_ptr<producer> connect_producer(sim::node& from, broker& to, const producer_config& config,
                                           const sim::operation& publish) {
  return std::make_unique<producer_link>(from, to, config, publish);
}

}  // namespace outboxlab::model
