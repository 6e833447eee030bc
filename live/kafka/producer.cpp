#include "live/kafka/sender.hpp"
#include "live/kafka/topic.hpp"
#include "live/runtime/payload.hpp"

namespace outboxlab::live::kafka {

class log_producer final : public producer {
 public:
  log_producer(const link& via, topic& to, const sim::operation& publish)
      : channel_(via), topic_(to), config_(to.design_.broker), publish_(publish) {
    via.client.on_crash([this] { session_.reset(); });
    connect();
  }

  awaitable<result<confirmation>> publish(const message& payload, std::optional<sequence> stamp) override {
    if (!session_) {
      connect();
    }
    return channel_.ask<confirmation>(publish_, payload.id, [this, on = session_, payload, stamp](call& made) {
      return store(*on, payload, stamp, made);
    });
  }

  awaitable<result<done>> take_transactional_id(std::uint32_t id) override {
    connect({{"transactional.id", fmt::format("{}.relay-{}", topic_.name_, id)},
             {"transaction.timeout.ms", std::to_string(config_.transaction_timeout / 1ms)}});
    require(rd_kafka_init_transactions(session_->client.handle(), longest_call_ms));
    session_->is_transactional = true;
    co_return done{};
  }

  awaitable<result<confirmation>> commit_transaction(message_id about) override {
    return channel_.ask<confirmation>(operations::commit_transaction, about,
                                      [this, on = session_, about](call& /*made*/) { return commit(*on, about); });
  }

 private:
  /// The producer state that lives in one process, and is lost when it crashes.
  struct session {
    session(asio::io_context& io, const topic& to, properties settings)
        : client(io, to.brokers_, to.name_, std::move(settings)) {}

    sender client;
    std::uint64_t expected_stamp = 0;
    bool is_transactional = false;
    bool in_transaction = false;
    bool is_fenced = false;
  };

  void connect(properties settings = {}) {
    // With linger.ms=0, publishes that are in flight together would each go in a separate request.
    settings.insert({{"linger.ms", "1"},
                     {"acks", config_.confirms_early() ? "1" : "all"},
                     {"enable.idempotence", config_.is_idempotent() ? "true" : "false"}});
    session_ = std::make_shared<session>(channel_.runtime().io(), topic_, std::move(settings));
  }

  /// Publishes one message. A repeated `stamp` is not sent as a new record. It stands for one of librdkafka's own
  /// retries, which Kafka would recognise by its sequence number.
  awaitable<result<confirmation>> store(session& on, message payload, std::optional<sequence> stamp, const call& made) {
    const bool is_stamped = stamp && config_.is_idempotent() && payload.defect != flaw::unpublishable;
    if (const sequence_status place = is_stamped ? admit(*stamp, on.expected_stamp) : sequence_status::next;
        place != sequence_status::next) {
      co_return place == sequence_status::early ? confirmation::out_of_sequence : confirmation::stored;
    }
    if (on.is_transactional && !std::exchange(on.in_transaction, true)) {
      on.is_fenced |= api_error(rd_kafka_begin_transaction(on.client.handle())) != nullptr;
    }
    const record sent = record_for(payload);
    const sender::report answer = co_await on.client.send(sent);
    if (answer.status == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
        (answer.status != RD_KAFKA_RESP_ERR_NO_ERROR && !on.is_transactional)) {
      channel_.server().record({&events::refused, payload.id});
      co_return failure::refused;
    }
    if (answer.status != RD_KAFKA_RESP_ERR_NO_ERROR) {
      on.is_fenced = true;
      co_return confirmation::fenced;
    }
    topic_.ends_[sent.partition] = std::max(topic_.ends_[sent.partition], answer.offset + 1);
    made.awaited() ? channel_.client().record({&events::published, payload.id, payload.key})
                   : channel_.server().record({&events::published_late, payload.id, payload.key});
    co_return confirmation::stored;
  }

  record record_for(const message& payload) {
    constexpr std::size_t too_large = 2'000'000;
    const std::uint32_t partition = topic_.partitioner_.choose(payload.key, config_.partitions);
    return {.topic = topic_.name_,
            .partition = static_cast<std::int32_t>(partition),
            .value = payload.defect == flaw::unpublishable ? std::string(too_large, ' ') : payload_of(payload)};
  }

  awaitable<result<confirmation>> commit(session& on, message_id about) {
    if (!on.is_fenced && std::exchange(on.in_transaction, false)) {
      on.is_fenced = api_error(rd_kafka_commit_transaction(on.client.handle(), longest_call_ms)) != nullptr;
      if (!on.is_fenced) {
        channel_.client().record({&events::transaction_committed, about});
      }
    }
    co_return on.is_fenced ? confirmation::fenced : confirmation::stored;
  }

  channel channel_;
  topic& topic_;
  const broker_config& config_;
  const sim::operation& publish_;
  std::shared_ptr<session> session_;
};

std::unique_ptr<producer> topic::connect_producer(const link& via, const sim::operation& publish) {
  return std::make_unique<log_producer>(via, *this, publish);
}

}  // namespace outboxlab::live::kafka
