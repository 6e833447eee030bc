#include "model/families/outbox/actors/relay/relay.hpp"

#include "model/families/outbox/actors/relay/broker_transactions.hpp"
#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {
namespace {

std::unique_ptr<source> make_source(const relay_ports& ports, const relay_config& config) {
  switch (config.source) {
    case source_kind::cursor:
      return make_cursor_source(ports.host, ports.database, config);
    case source_kind::log:
      return make_log_source(ports.host, ports.database, config);
    default:
      return make_scan_source(ports.host, ports.database, ports.spare_database, config);
  }
}

}  // namespace

awaitable<void> relay::run() {
  for (sim::cycle polling; !drain_.requested();) {
    drain_.take();
    const shard_set shards = co_await ownership_->hold();
    batch fetched;
    if (!shards.empty()) {
      fetched = co_await source_->next(shards);
    }
    bool more_waiting = false;
    if (!fetched.rows.empty()) {
      co_await host_.pass(points::relay_after_fetch, fetched.name());
      settlement outcome = co_await publisher_->publish(fetched.rows);
      // The broker has these messages, but the database does not know yet. After a crash here, they are sent again.
      co_await host_.pass(points::relay_after_publish, fetched.name());
      more_waiting = fetched.full && !outcome.sent.empty();
      co_await source_->settle(fetched, std::move(outcome));
      co_await host_.pass(points::relay_after_mark, fetched.name());
    }
    drain_.finish();
    if (!more_waiting) {
      co_await host_.idle(polling, poll_);
    }
  }
}

relay::relay(const relay_ports& ports, const relay_config& config, std::size_t index)
    : host_(ports.host),
      drain_(ports.work),
      poll_(config.poll),
      ownership_(make_ownership(ports.database, config, index)),
      source_(make_source(ports, config)),
      publisher_(config.mark == mark_timing::after_send
                     ? make_unconfirmed_publisher(ports.host, ports.broker)
                     : make_confirming_publisher(ports.host, ports.broker, config.publisher)) {
  if (config.mark == mark_timing::before_publish) {
    source_ = settling_first(std::move(source_));
  }
  if (ports.transactional_id) {
    use_transactions(host_, ports.broker, *ports.transactional_id, ownership_, publisher_);
  }
}

}  // namespace outboxlab::model::outbox
