#include "model/families/outbox/actors/consumer/dedupe.hpp"

#include "model/families/outbox/events.hpp"

namespace outboxlab::model::outbox {
namespace {

class guarded_effect : public dedupe {
 public:
  explicit guarded_effect(effect guarded, const sim::event_kind& skip = events::skipped)
      : effect_(std::move(guarded)), skip_(skip) {}

 protected:
  static bool fresh(const result<novelty>& answer) { return answer && *answer == novelty::fresh; }

  /// Ends an attempt that found a duplicate (returns true) or got no answer from the database (returns false).
  awaitable<bool> stop(const message& received, bool answered) {
    if (answered) {
      effect_.host().record({&skip_, received.id});
      co_await database().rollback(received.id);
    }
    co_return answered;
  }

  awaitable<bool> apply(const message& received) { return effect_.commit(received); }

  awaitable<bool> apply_if(const result<novelty>& answer, const message& received) {
    return fresh(answer) ? apply(received) : stop(received, answer.has_value());
  }

  [[nodiscard]] consumer_connection& database() const { return effect_.database(); }

 private:
  effect effect_;
  const sim::event_kind& skip_;
};

struct no_dedupe final : guarded_effect {
  using guarded_effect::guarded_effect;
  awaitable<bool> handle(const message& received) override { return apply(received); }
};

/// Dedupes with an inbox row that commits together with the effect. The row's unique key makes a second consumer wait.
struct inbox final : guarded_effect {
  using guarded_effect::guarded_effect;
  awaitable<bool> handle(const message& received) override {
    database().begin();
    const result<novelty> answer = co_await database().record(received);
    co_return co_await apply_if(answer, received);
  }
};

/// Dedupes by version: skips any message that is no newer than its key's stored version, even if it is not a repeat.
struct by_version final : guarded_effect {
  explicit by_version(effect guarded) : guarded_effect(std::move(guarded), events::outdated) {}
  awaitable<bool> handle(const message& received) override {
    database().begin();
    const result<novelty> answer = co_await database().advance_version(received);
    co_return co_await apply_if(answer, received);
  }
};

/// Looks for the id, then inserts it with no unique key. Two consumers can both look before either has committed.
struct check_then_insert final : guarded_effect {
  using guarded_effect::guarded_effect;
  awaitable<bool> handle(const message& received) override {
    database().begin();
    result<novelty> answer = co_await database().look_up(received);
    if (fresh(answer)) {
      const result<done> noted = co_await database().record_unchecked(received);
      answer = noted ? answer : noted.error();
    }
    co_return co_await apply_if(answer, received);
  }
};

/// Commits the id first, then the effect. A failure between the two transactions loses the effect.
struct record_before_effect final : guarded_effect {
  using guarded_effect::guarded_effect;
  awaitable<bool> handle(const message& received) override {
    const result<novelty> answer = co_await database().record(received);
    co_return co_await apply_if(answer, received);
  }
};

/// Commits the effect first, then the id. A failure between the two transactions repeats the effect.
struct record_after_effect final : guarded_effect {
  using guarded_effect::guarded_effect;
  awaitable<bool> handle(const message& received) override {
    result<novelty> answer = co_await database().look_up(received);
    const bool handled = co_await apply_if(answer, received);
    if (handled && fresh(answer)) {
      answer = co_await database().record(received);
    }
    co_return handled&& answer.has_value();
  }
};

/// Keeps the ids in the process's memory. A crash loses them, and other consumers never see them.
class in_memory final : public guarded_effect {
 public:
  in_memory(effect guarded, remembered_ids& seen) : guarded_effect(std::move(guarded)), seen_(seen) {}

  awaitable<bool> handle(const message& received) override {
    const result<novelty> answer = seen_.contains(received.id) ? novelty::seen : novelty::fresh;
    const bool handled = co_await apply_if(answer, received);
    if (handled) {
      seen_.insert(received.id);
    }
    co_return handled;
  }

 private:
  remembered_ids& seen_;
};

}  // namespace

std::unique_ptr<dedupe> make_dedupe(effect guarded, dedupe_kind kind, remembered_ids& memory) {
  switch (kind) {
    case dedupe_kind::none:
      return std::make_unique<no_dedupe>(std::move(guarded));
    case dedupe_kind::memory:
      return std::make_unique<in_memory>(std::move(guarded), memory);
    case dedupe_kind::check_then_insert:
      return std::make_unique<check_then_insert>(std::move(guarded));
    case dedupe_kind::record_before_effect:
      return std::make_unique<record_before_effect>(std::move(guarded));
    case dedupe_kind::record_after_effect:
      return std::make_unique<record_after_effect>(std::move(guarded));
    case dedupe_kind::version:
      return std::make_unique<by_version>(std::move(guarded));
    default:
      return std::make_unique<inbox>(std::move(guarded));
  }
}

}  // namespace outboxlab::model::outbox
