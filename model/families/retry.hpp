#pragma once

#include <vector>

#include "model/settings/vocabulary.hpp"

namespace outboxlab::model {

struct retry_policy {
  /// The waits between attempts. The last one repeats.
  std::vector<duration> backoff = {100ms, 1s};
  /// The most attempts to make, or 0 for no limit.
  std::size_t max_attempts = 0;

  [[nodiscard]] bool exhausted(std::size_t attempts) const { return max_attempts != 0 && attempts >= max_attempts; }

  [[nodiscard]] duration wait_after(std::size_t attempts) const {
    return backoff[std::min(attempts, backoff.size()) - 1];
  }

  /// The sum of the waits between all attempts. With unlimited attempts, the sum ends where the waits begin to repeat.
  [[nodiscard]] duration span() const {
    duration total{};
    for (std::size_t attempt = 1; attempt < (max_attempts != 0 ? max_attempts : backoff.size() + 1); ++attempt) {
      total += wait_after(attempt);
    }
    return total;
  }

  /// Waits after a failed attempt. If attempts are unlimited and the waits have stopped growing, the simulator may skip
  /// further attempts as repeats.
  awaitable<void> back_off(sim::host& host, sim::cycle& loop, std::size_t attempts) const {
    const bool repeats = max_attempts == 0 && attempts >= backoff.size();
    return repeats ? host.idle(loop, wait_after(attempts)) : host.sleep(wait_after(attempts));
  }
};

/// The pause before a client library tries a server again.
inline constexpr duration reconnect_pause = 100ms;

/// Repeats a call until it is answered, and returns the answer.
template <class Call>
auto insist(sim::host& host, Call call) -> awaitable<typename decltype(call())::value_type::value_type> {
  for (sim::cycle retries;;) {
    auto answer = co_await call();
    if (answer) {
      co_return std::move(*answer);
    }
    co_await host.idle(retries, reconnect_pause);
  }
}

}  // namespace outboxlab::model
