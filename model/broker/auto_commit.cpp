#include "model/broker/auto_commit.hpp"

#include <boost/container/deque.hpp>

#include "model/broker/events.hpp"
#include "model/broker/forwarding_subscription.hpp"

namespace outboxlab::model {
namespace {

class auto_committer final : public forwarding_subscription {
 public:
  auto_committer(sim::node& host, subscription& inner, duration interval, auto_commit_place place,
                 std::function<bool()> is_stopping)
      : forwarding_subscription(inner), host_(host), place_(place), is_stopping_(std::move(is_stopping)) {
    host.on_start([this, interval] {
      handed_out_.clear();
      polling_ = overdue_ = false;
      host_.spawn(commit_every(interval));
    });
  }

  awaitable<result<deliveries>> receive(std::size_t most) override {
    if (overdue_) {
      co_await commit();
    }
    if (!std::exchange(polling_, true) && !handed_out_.empty()) {
      host_.changed();
    }
    result<deliveries> received = co_await inner().receive(most);
    // A real client retries inside its poll, so after a failure the application still counts as polling.
    polling_ = !received;
    if (received && is_stopping_()) {
      received->clear();
    }
    if (received && !received->empty()) {
      handed_out_.insert(handed_out_.end(), received->begin(), received->end());
      host_.changed();
    }
    co_return received;
  }

  awaitable<result<done>> acknowledge(const delivery& /*handled*/) override { co_return done{}; }
  [[nodiscard]] bool trusts(const delivery& held) const override { return inner().trusts(held); }
  awaitable<result<ownership_status>> confirm(const delivery& held) override { return inner().confirm(held); }

  awaitable<void> close() override {
    co_await commit();
    co_await inner().close();
  }

 private:
  awaitable<void> commit_every(duration interval) {
    for (sim::cycle ticks;;) {
      co_await host_.idle(ticks, interval);
      if (polling_ || place_ == auto_commit_place::background) {
        co_await commit();
      } else if (!handed_out_.empty() && !std::exchange(overdue_, true)) {
        host_.changed();
      }
    }
  }

  /// Acknowledges every delivery that has been handed out. After a failure, the rest wait for the next commit.
  awaitable<void> commit() {
    if (std::exchange(overdue_, false)) {
      host_.changed();
    }
    for (const deliveries due(handed_out_.begin(), handed_out_.end()); const delivery& each : due) {
      const result<done> committed = co_await inner().acknowledge(each);
      if (!committed) {
        co_return;
      }
      host_.changed();
      host_.record({&events::auto_committed, each.payload.id});
      // A concurrent commit may have removed this delivery already.
      if (!handed_out_.empty() && place_of(handed_out_.front()) == place_of(each)) {
        handed_out_.pop_front();
      }
    }
  }

  static std::tuple<std::uint32_t, std::uint32_t, std::uint64_t> place_of(const delivery& held) {
    return {held.lane, held.generation, held.receipt};
  }

  sim::node& host_;
  auto_commit_place place_;
  std::function<bool()> is_stopping_;
  boost::container::deque<delivery> handed_out_;
  bool polling_ = false;
  /// Whether a commit interval has ended while the application was not polling.
  bool overdue_ = false;
};

}  // namespace

std::unique_ptr<subscription> auto_committing(sim::node& host, subscription& inner, duration interval,
                                              auto_commit_place place, std::function<bool()> is_stopping) {
  return std::make_unique<auto_committer>(host, inner, interval, place, std::move(is_stopping));
}

}  // namespace outboxlab::model
