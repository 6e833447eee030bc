#include "model/families/outbox/actors/relay/source.hpp"

#include "model/families/outbox/events.hpp"

namespace outboxlab::model::outbox {
namespace {

class settle_first final : public source {
 public:
  explicit settle_first(std::unique_ptr<source> inner) : inner_(std::move(inner)) {}

  awaitable<batch> next(shard_set shards) override {
    batch fetched = co_await inner_->next(shards);
    if (!fetched.rows.empty()) {
      settlement all_sent;
      std::ranges::transform(fetched.rows, std::back_inserter(all_sent.sent), &outbox_row::id);
      co_await inner_->settle(fetched, std::move(all_sent));
    }
    co_return fetched;
  }

  awaitable<void> settle(const batch& /*fetched*/, settlement /*outcome*/) override { co_return; }

 private:
  std::unique_ptr<source> inner_;
};

}  // namespace

std::unique_ptr<source> settling_first(std::unique_ptr<source> inner) {
  return std::make_unique<settle_first>(std::move(inner));
}

awaitable<void> write_settlement(sim::host& host, relay_connection& database, settlement outcome, message_id about,
                                 bool in_transaction) {
  result<done> written = co_await database.settle(std::move(outcome), about);
  if (written && in_transaction) {
    written = co_await database.commit(about);
  }
  if (!written) {
    host.record({&events::mark_failed, about});
  }
}

}  // namespace outboxlab::model::outbox
