#include <boost/container/flat_set.hpp>
#include <map>

#include "model/families/notify/design.hpp"
#include "model/families/notify/events.hpp"
#include "model/workload/request_queue.hpp"
#include "sim/kernel/scheduler.hpp"
#include "sim/net/channel.hpp"

namespace outboxlab::model::notify {
namespace {

/// A sender and a receiver. All their state is durable.
class notifier final : public sim::deployment {
 public:
  notifier(sim::scheduler& scheduler, const design& config)
      : design_(config),
        sender_(scheduler.at(node_id{0})),
        receiver_(scheduler.at(node_id{1})),
        requests_(sender_),
        to_receiver_({sender_, receiver_, config.costs.network, config.costs.timeout}),
        to_sender_({receiver_, sender_, config.costs.network, config.costs.timeout}) {
    sender_.record({.kind = &events::has_parts, .value = 1});
    sender_.on_start([this] { sender_.spawn(send()); });
    if (config.reconcile) {
      receiver_.on_start([this] { receiver_.spawn(reconcile()); });
    }
  }

  void offer(const sim::request& work) override { requests_.offer(work); }

  void conclude() override {
    for (const auto& [id, attempts] : failed_attempts_) {
      sender_.record({&events::pending, id});
    }
  }

  [[nodiscard]] std::vector<std::string> evidence(message_id about) const override {
    const std::string sender = failed_attempts_.contains(about) ? "still to be notified"
                               : committed_at_.contains(about)  ? "no notice due"
                                                                : "no record";
    return {"sender: " + sender, applied_.contains(about) ? "receiver: applied" : "receiver: not applied"};
  }

 private:
  using listing = std::vector<message_id>;

  awaitable<void> send() {
    for (const auto& [id, attempts] : failed_attempts_) {
      sender_.spawn(notify(id));
    }
    for (;;) {
      const sim::request work = co_await requests_.next();
      co_await sender_.sleep(local_transaction());
      sender_.changed();
      if (transaction::is_doomed(work)) {
        sender_.record({&events::dropped, work.id});
        continue;
      }
      // The change and its pending notice commit in one transaction.
      committed_at_[work.id] = sender_.timestamp();
      failed_attempts_[work.id] = 0;
      sender_.record({&events::forced, work.id});
      sender_.record({&events::saved, work.id, work.key});
      co_await sender_.pass(points::after_commit, work.id);
      sender_.spawn(notify(work.id));
    }
  }

  awaitable<void> notify(message_id id) {
    const auto serve = [this, id](const sim::reply<done>& answer) {
      receive(id);
      answer.send(done{});
    };
    for (;;) {
      auto sent = to_receiver_.ask<done>(operations::notice, id, local_transaction(), serve);
      const result<done> answer = co_await std::move(sent);
      if (answer) {
        break;
      }
      const std::size_t attempts = ++failed_attempts_[id];
      if (attempts > design_.schedule.size()) {
        sender_.record({.kind = &events::gave_up, .message = id, .value = static_cast<std::int64_t>(attempts)});
        break;
      }
      sender_.record({&events::unanswered, id});
      co_await sender_.sleep(design_.schedule[attempts - 1]);
    }
    failed_attempts_.erase(id);
  }

  /// The sender's answer to a query: every message that it has committed within the retention period.
  listing list_recent() {
    listing recent;
    for (auto each = committed_at_.begin(); each != committed_at_.end();) {
      if (sender_.has_reached(each->second + design_.retention)) {
        sender_.changed();
        sender_.record({&events::expired, each->first});
        each = committed_at_.erase(each);
      } else {
        recent.push_back(each++->first);
      }
    }
    return recent;
  }

  void receive(message_id id) {
    if (design_.dedupe && applied_.contains(id)) {
      receiver_.record({&events::skipped, id});
    } else {
      apply(id, events::notified);
    }
  }

  void apply(message_id id, const sim::event_kind& how) {
    applied_.insert(id);
    receiver_.changed();
    receiver_.record({&events::forced, id});
    receiver_.record({&how, id});
    receiver_.record({&events::took_effect});
  }

  awaitable<void> reconcile() {
    const auto unheard_of = [this](message_id id) { return !applied_.contains(id); };
    const auto serve = [this, unheard_of](const sim::reply<listing>& answer) {
      const listing recent = list_recent();
      // Faults can hit an answer only if it names a message. It names the first one that is new to the receiver.
      const auto news = std::ranges::find_if(recent, unheard_of);
      answer.send_about(news != recent.end() ? *news : message_id::none, recent);
    };
    for (sim::cycle turns;;) {
      co_await receiver_.idle(turns, design_.reconcile_every);
      auto sent = to_sender_.ask<listing>(operations::query, message_id::none, design_.costs.statement, serve);
      const result<listing> recent = co_await std::move(sent);
      for (std::size_t index = 0; recent && index < recent->size(); ++index) {
        const message_id id = (*recent)[index];
        if (unheard_of(id)) {
          co_await receiver_.pass(points::after_query, id);
          co_await receiver_.sleep(local_transaction());
        }
        // The message's notice may have arrived in the meantime.
        if (unheard_of(id)) {
          apply(id, events::reconciled);
        }
      }
    }
  }

  [[nodiscard]] duration local_transaction() const { return design_.costs.statement + design_.costs.commit; }

  const design& design_;
  sim::node& sender_;
  sim::node& receiver_;
  request_queue<sim::request> requests_;
  sim::channel to_receiver_;
  sim::channel to_sender_;
  std::map<message_id, instant> committed_at_;
  /// The number of failed attempts for each notice that the sender is still trying to deliver.
  std::map<message_id, std::size_t> failed_attempts_;
  boost::container::flat_set<message_id> applied_;
};

}  // namespace

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const design& config) {
  return std::make_unique<notifier>(scheduler, config);
}

}  // namespace outboxlab::model::notify
