#include "model/families/outbox/actors/source.hpp"

namespace outboxlab::model::outbox {
namespace {

scan_query query_for(const relay_setup& setup) {
  const bool leases = setup.coordination == coordination_kind::lease;
  const bool skips = leases || setup.coordination == coordination_kind::skip_locked;
  const bool waits = setup.coordination == coordination_kind::row_lock;
  return {.limit = setup.batch,
          .order = setup.order,
          .min_age = setup.min_age,
          .locking = skips ? row_locking::skip : (waits ? row_locking::wait : row_locking::none),
          .lease = leases ? setup.lease : 0s,
          .head_of_key = setup.head_of_key};
}

class scan_source final : public source {
 public:
  scan_source(sim::host& host, relay_connection& database, relay_connection& spare, const relay_setup& setup)
      : host_(host),
        database_(database),
        query_(query_for(setup)),
        holds_locks_(query_.locking != row_locking::none && query_.lease == 0s),
        check_token_(setup.mark_checks_lease && query_.lease > 0s) {
    if (setup.renew && query_.lease > 0s) {
      host.spawn(keep_renewing(spare));
    }
  }

  awaitable<batch> next(share_set shares) override {
    query_.shares = shares;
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
                                         const relay_setup& setup) {
  return std::make_unique<scan_source>(host, database, spare, setup);
}

}  // namespace outboxlab::model::outbox
