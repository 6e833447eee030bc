#include "live/runtime/channel.hpp"

#include "model/families/outbox/operations.hpp"

namespace outboxlab::live {

awaitable<result<done>> channel::place(const sim::operation& what, message_id about, server_work<done> work) {
  co_await client_.running();
  const auto made = std::make_shared<call>(client_, what, about);
  made->deadline = client_.now() + timeout_;
  send(made, std::exchange(work, nullptr));

  while (!made->outcome && (made->held || client_.now() < made->deadline)) {
    const duration left = made->held ? 1h : made->deadline - client_.now();
    co_await made->news.wait_for(left);
  }
  const result<done> outcome = made->outcome.value_or(failure::timeout);
  made->outcome = outcome;
  co_await client_.running();
  if (!outcome) {
    abandon();
  }
  co_return outcome;
}

void channel::send(const std::shared_ptr<call>& made, server_work<done> work) {
  real_time& scheduler = server_.scheduler();
  const sim::disturbance injected = scheduler.pass(made->what.request, client_.owner(), server_, made->about);
  if (injected.drop || client_.owner().cut_off()) {
    return;
  }
  if (injected.error) {
    made->outcome = failure::error;
    return;
  }
  // The copy of a long poll would only join the first.
  if (injected.copy_after && !made->what.is_long_poll) {
    scheduler.launch(carry(made, work, injected.delay + *injected.copy_after));
  }
  scheduler.launch(carry(made, std::move(work), injected.delay));
}

awaitable<void> channel::carry(std::shared_ptr<call> made, server_work<done> work, duration delay) {
  real_time& scheduler = server_.scheduler();
  co_await scheduler.sleep_until(scheduler.now() + delay);
  if (server_.cut_off()) {
    co_return;
  }
  co_await scheduler.sleep_until(server_.paused_until());
  const result<done> outcome = co_await serve(*made, std::move(work));
  if (!made->awaited()) {
    co_return;
  }

  const sim::disturbance injected = scheduler.pass(made->what.reply, client_.owner(), server_, made->about);
  if (injected.drop || server_.cut_off()) {
    co_return;
  }
  co_await scheduler.sleep_until(scheduler.now() + injected.delay);
  if (made->awaited() && !client_.owner().cut_off()) {
    made->outcome = injected.error ? failure::error : outcome;
    made->news.notify_all();
  }
}

awaitable<result<done>> channel::serve(call& made, server_work<done> work) {
  real_time& scheduler = server_.scheduler();
  const bool long_poll = made.what.is_long_poll;
  const instant arrived = scheduler.now();
  const auto release = [&] {
    made.deadline += scheduler.now() - arrived;
    made.held = false;
    made.news.notify_all();
  };

  made.held = true;
  const std::function<bool()> wanted = [&] { return !long_poll || made.awaited(); };
  const call_id asked{client_.owner().id(), server_.id(), &made.what, made.about};
  const std::optional<std::size_t> taken = co_await scheduler.call_order().begin(asked, wanted);
  if (!long_poll) {
    release();
  }
  const result<done> outcome = co_await work(made);
  if (long_poll) {
    release();
  }
  scheduler.call_order().end(taken, made.about == message_id::none);
  co_return outcome;
}

void channel::abandon() const {
  if (std::shared_ptr<void> connection = let_go_ ? let_go_() : nullptr) {
    server_.scheduler().launch(close(std::move(connection)));
  }
}

awaitable<void> channel::close(std::shared_ptr<void> connection) const {
  constexpr duration time_to_notice = 10ms;
  real_time& scheduler = server_.scheduler();
  co_await scheduler.sleep_until(std::max(client_.owner().cut_off_until(), server_.cut_off_until()));
  const call_id asked{client_.owner().id(), server_.id(), &hang_up};
  const std::function<bool()> wanted = [] { return true; };
  const std::optional<std::size_t> taken = co_await scheduler.call_order().begin(asked, wanted);
  connection.reset();
  co_await scheduler.sleep_until(scheduler.now() + time_to_notice);
  scheduler.call_order().end(taken, false);
}

}  // namespace outboxlab::live
