#pragma once

#include "live/runtime/real_time.hpp"
#include "sim/net/channel.hpp"

namespace outboxlab::live {

/// A client and the real server that it calls.
struct link {
  sim::node& client;
  sim::node& server;
  real_time& runtime;
  duration timeout;
  bool keeps_order = false;
};

/// A call in progress, as its `server_work` sees it.
struct call {
  /// The message that the call is about. A poll sets it to the first message that it finds.
  message_id about;
  /// Whether the caller still waits: it has not had its answer, timed out or crashed.
  std::function<bool()> awaited;
};

/// The work of a call at the real server. It may run twice, or after the caller has gone, so it must own its captures.
template <class Value>
using server_work = std::function<awaitable<result<Value>>(call&)>;

/// A `sim::channel` whose server is real.
class channel {
 public:
  /// After a failure or a crash, the channel calls `give_up`, which hands over the client's connection, if any. The
  /// channel closes that connection after everything already sent has arrived.
  explicit channel(const link& via, std::function<std::shared_ptr<void>()> give_up = {});

  [[nodiscard]] sim::node& client() const { return link_.client; }
  [[nodiscard]] sim::node& server() const { return link_.server; }
  [[nodiscard]] real_time& runtime() const { return link_.runtime; }

  template <class Value>
  awaitable<result<Value>> ask(const sim::operation& what, message_id about, server_work<Value> work) {
    auto arrive = [this, &what, about, work = std::move(work)](const sim::reply<Value>& answer) mutable {
      // Holding `work` keeps its connection open, so keep it only if a duplicate request would run it again. A
      // duplicate of a long poll only joins the first poll.
      const bool may_run_again = what.request.can_duplicate && !what.is_long_poll;
      if (server_work<Value> now = may_run_again ? work : std::exchange(work, nullptr)) {
        answer.park();
        runtime().launch(serve(what, about, answer, std::move(now)));
      }
    };
    return faulty_.ask<Value>(what, about, 0s, std::move(arrive));
  }

 private:
  template <class Value>
  awaitable<void> serve(const sim::operation& what, message_id about, sim::reply<Value> answer,
                        server_work<Value> work) {
    call made{about, [&answer] { return answer.awaited(); }};
    const std::optional<std::size_t> place = co_await wait_for_place(what, made);
    // The deadline starts here, so the time that the sequencer held the call back does not count.
    if (!what.is_long_poll) {
      answer.start_deadline();
    }
    result<Value> value = co_await work(made);
    runtime().call_order().end(place, made.about == message_id::none);
    // Declare a change. Otherwise a relay that drains a backlog would look like a loop that never waits.
    server().changed();
    answer.send_about(made.about, std::move(value));
  }

  awaitable<std::optional<std::size_t>> wait_for_place(const sim::operation& what, const call& made) const;
  void abandon();
  awaitable<void> close(std::shared_ptr<void> connection);

  link link_;
  std::function<std::shared_ptr<void>()> give_up_;
  sim::channel faulty_;
};

}  // namespace outboxlab::live
