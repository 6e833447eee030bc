#pragma once

#include "live/runtime/real_time.hpp"

namespace outboxlab::live {

/// One request and its reply, as the caller and the coroutine that carries them both see it.
struct call {
  call(life& from, const sim::operation& asked, message_id subject)
      : caller(from), what(asked), about(subject), news(from.owner().scheduler().io()) {}

  /// False once the caller has had its answer, has timed out or has crashed.
  [[nodiscard]] bool awaited() const { return !outcome && caller.alive(); }

  life& caller;
  const sim::operation& what;
  /// A poll sets it to the first message that it finds.
  message_id about;
  std::optional<result<done>> outcome;
  instant deadline{};
  /// The deadline stands still while the call waits for its turn, and during a long poll.
  bool held = false;
  condition news;
};

/// What a call does at the real server. It may run twice, or after the caller has gone, so it owns what it captures.
template <class Value>
using server_work = std::function<awaitable<result<Value>>(call&)>;

/// A client's way to one real server, with the fault points, faults and timeouts of `sim::channel`.
class channel {
 public:
  channel(life& from, node& to, duration timeout) : client_(from), server_(to), timeout_(timeout) {}

  [[nodiscard]] life& client() const { return client_; }
  [[nodiscard]] node& server() const { return server_; }

  /// After any failure, and at a crash, `let_go` gives up its connection. That closes once what was sent has arrived.
  void on_abandon(std::function<std::shared_ptr<void>()> let_go) {
    let_go_ = std::move(let_go);
    client_.on_end([this] { abandon(); });
  }

  template <class Value>
  awaitable<result<Value>> ask(const sim::operation& what, message_id about, server_work<Value> work) {
    const auto value = std::make_shared<Value>();
    server_work<done> keeping = [work = std::move(work), value](call& made) { return keep(work(made), value); };
    const result<done> ended = co_await place(what, about, std::move(keeping));
    co_return ended ? result<Value>(std::move(*value)) : ended.error();
  }

 private:
  template <class Value>
  static awaitable<result<done>> keep(awaitable<result<Value>> work, std::shared_ptr<Value> into) {
    result<Value> answer = co_await std::move(work);
    if (!answer) {
      co_return answer.error();
    }
    *into = std::move(*answer);
    co_return done{};
  }

  awaitable<result<done>> place(const sim::operation& what, message_id about, server_work<done> work);
  void send(const std::shared_ptr<call>& made, server_work<done> work);
  awaitable<void> carry(std::shared_ptr<call> made, server_work<done> work, duration delay);
  awaitable<result<done>> serve(call& made, server_work<done> work);
  void abandon() const;
  awaitable<void> close(std::shared_ptr<void> connection) const;

  life& client_;
  node& server_;
  duration timeout_;
  std::function<std::shared_ptr<void>()> let_go_;
};

}  // namespace outboxlab::live
