#include "model/families/outbox/actors/relay/broker_transactions.hpp"

#include "model/families/outbox/events.hpp"

namespace outboxlab::model::outbox {
namespace {

class transactional_ownership final : public ownership {
 public:
  transactional_ownership(sim::host& host, producer& broker, std::uint32_t id, std::unique_ptr<ownership> inner)
      : host_(host), broker_(broker), id_(id), inner_(std::move(inner)) {}

  awaitable<shard_set> hold() override {
    const shard_set shards = co_await inner_->hold();
    if (shards.empty()) {
      note_holding_id(false);
    } else if (!holds_id_) {
      const result<done> taken = co_await broker_.take_transactional_id(id_);
      note_holding_id(taken.has_value());
    }
    co_return holds_id_ ? shards : no_shards;
  }

  void note_holding_id(bool holds) {
    if (std::exchange(holds_id_, holds) != holds) {
      host_.changed();
    }
  }

 private:
  static constexpr shard_set no_shards{.held = 0};

  sim::host& host_;
  producer& broker_;
  std::uint32_t id_;
  std::unique_ptr<ownership> inner_;
  bool holds_id_ = false;
};

class transactional_publisher final : public publisher {
 public:
  transactional_publisher(sim::host& host, producer& broker, transactional_ownership& holder,
                          std::unique_ptr<publisher> inner)
      : host_(host), broker_(broker), holder_(holder), inner_(std::move(inner)) {}

  awaitable<settlement> publish(std::span<const outbox_row> rows) override {
    settlement outcome = co_await inner_->publish(rows);
    const message_id first = rows.front().payload.id;
    const auto commit = [this, first] { return broker_.commit_transaction(first); };
    const confirmation answer = co_await insist(host_, commit);
    if (answer == confirmation::fenced) {
      host_.record({&events::fenced, first});
      holder_.note_holding_id(false);
      outcome = {.aborted = true};
    }
    co_return outcome;
  }

 private:
  sim::host& host_;
  producer& broker_;
  transactional_ownership& holder_;
  std::unique_ptr<publisher> inner_;
};

}  // namespace

void use_transactions(sim::host& host, producer& broker, std::uint32_t id, std::unique_ptr<ownership>& keys,
                      std::unique_ptr<publisher>& sender) {
  auto holder = std::make_unique<transactional_ownership>(host, broker, id, std::move(keys));
  sender = std::make_unique<transactional_publisher>(host, broker, *holder, std::move(sender));
  keys = std::move(holder);
}

}  // namespace outboxlab::model::outbox
