#include "model/families/outbox/actors/relay/source.hpp"

namespace outboxlab::model::outbox {
namespace {

/// Reads the commit log. It saves its position only at checkpoints, so a crash repeats all rows since the last one.
class log_source final : public source {
 public:
  log_source(sim::host& host, relay_connection& database, const relay_config& config)
      : host_(host), database_(database), limit_(config.batch), interval_(config.checkpoint), saved_at_(host.now()) {}

  awaitable<batch> next(shard_set /*shards*/) override {
    co_await checkpoint();
    result<batch> found = co_await database_.read_log(reached_, limit_);
    co_return found ? std::move(*found) : batch();
  }

  awaitable<void> settle(const batch& fetched, settlement outcome) override {
    if (outcome.aborted) {
      co_return;
    }
    if (!outcome.parked.empty()) {
      outcome.sent.clear();
      const auto park = [&] { return database_.settle(outcome, fetched.name()); };
      co_await insist(host_, park);
    }
    reached_ = {fetched.from.major + static_cast<std::uint32_t>(fetched.rows.size()), fetched.rows.back().id};
    unsaved_ = fetched.rows.back().payload.id;
    host_.changed();
    co_await checkpoint();
  }

 private:
  awaitable<void> checkpoint() {
    if (unsaved_ == message_id::none) {
      co_return;
    }
    if (host_.now() < saved_at_ + interval_) {
      host_.changes_at(saved_at_ + interval_);
      co_return;
    }
    settlement place;
    place.reached = reached_;
    const result<done> saved = co_await database_.settle(std::move(place), unsaved_);
    if (saved) {
      unsaved_ = message_id::none;
      saved_at_ = host_.now();
      host_.changed();
    }
  }

  sim::host& host_;
  relay_connection& database_;
  std::size_t limit_;
  duration interval_;
  instant saved_at_;
  std::optional<position> reached_;
  /// The last message published since the last checkpoint.
  message_id unsaved_{};
};

}  // namespace

std::unique_ptr<source> make_log_source(sim::host& host, relay_connection& database, const relay_config& config) {
  return std::make_unique<log_source>(host, database, config);
}

}  // namespace outboxlab::model::outbox
