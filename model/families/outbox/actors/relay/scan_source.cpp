#include "model/families/outbox/actors/relay/source.hpp"

namespace outboxlab::model::outbox {
namespace {

scan_query query_for(const relay_config& config) {
  const bool leases = config.coordination == coordination_kind::lease;
  const bool skips = leases || config.coordination == coordination_kind::skip_locked;
  const bool waits = config.coordination == coordination_kind::row_lock;
  return {.limit = config.batch,
          .order = config.order,
          .min_age = config.min_age,
          .locking = skips ? row_locking::skip : (waits ? row_locking::wait : row_locking::none),
          .lease = leases ? config.lease : 0s,
          .head_of_key = config.head_of_key};
}

class scan_source final : public source {
 public:
  scan_source(sim::host& host, relay_connection& database, relay_connection& spare, const relay_config& config)
      : host_(host),
        database_(database),
        query_(query_for(config)),
        holds_locks_(query_.locking != row_locking::none && query_.lease == 0s),
        check_token_(config.mark_checks_lease && query_.lease > 0s) {
    if (config.renew && query_.lease > 0s) {
      host.spawn(keep_renewing(spare));
    }
  }

  awaitable<batch> next(shard_set shards) override {
    query_.shards = shards;
    if (holds_locks_) {
      database_.begin();
    }
    result<batch> found = co_await database_.scan(query_);
    if (found && !found->rows.empty()) {
      work_under(found->token);
      co_return std::move(*found);
    }
    if (holds_locks_) {
      co_await database_.rollback(message_id::none);
    }
    co_return batch();
  }

  awaitable<void> settle(const batch& fetched, settlement outcome) override {
    work_under(lease_token::none);
    outcome.token = fetched.token;
    outcome.check_token = check_token_;
    return write_settlement(host_, database_, std::move(outcome), fetched.name(), holds_locks_);
  }

 private:
  void work_under(lease_token token) {
    token_ = token;
    host_.changed();
  }

  awaitable<void> keep_renewing(relay_connection& spare) {
    for (sim::cycle renewals;;) {
      co_await host_.idle(renewals, query_.lease / 3);
      if (token_ != lease_token::none) {
        co_await spare.renew(token_, query_.lease);
      }
    }
  }

  sim::host& host_;
  relay_connection& database_;
  scan_query query_;
  bool holds_locks_;
  bool check_token_;
  lease_token token_{};
};

}  // namespace

std::unique_ptr<source> make_scan_source(sim::host& host, relay_connection& database, relay_connection& spare,
                                         const relay_config& config) {
  return std::make_unique<scan_source>(host, database, spare, config);
}

}  // namespace outboxlab::model::outbox
