#include "live/runtime/channel.hpp"

#include "model/families/outbox/operations.hpp"

namespace outboxlab::live {

awaitable<result<done>> link::place(const sim::operation& what, message_id about, deed<done> work) {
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

void link::send(const std::shared_ptr<call>& made, deed<done> work) {
  stage& world = server_.world();
  const sim::disturbance befell = world.pass(made->what.request, client_.owner(), server_, made->about);
  if (befell.drop || client_.owner().cut_off()) {
    return;
  }
  if (befell.error) {
    made->outcome = failure::error;
    return;
  }
  // The copy of a long poll would only join the first.
  if (befell.copy_after && &made->what != &operations::receive) {
    world.launch(carry(made, work, befell.delay + *befell.copy_after));
  }
  world.launch(carry(made, std::move(work), befell.delay));
}

awaitable<void> link::carry(std::shared_ptr<call> made, deed<done> work, duration delay) {
  stage& world = server_.world();
  co_await world.sleep_until(world.now() + delay);
  if (server_.cut_off()) {
    co_return;
  }
  co_await world.sleep_until(server_.paused_until());
  const result<done> outcome = co_await serve(*made, std::move(work));
  if (!made->awaited()) {
    co_return;
  }

  const sim::disturbance befell = world.pass(made->what.reply, client_.owner(), server_, made->about);
  if (befell.drop || server_.cut_off()) {
    co_return;
  }
  co_await world.sleep_until(world.now() + befell.delay);
  if (made->awaited() && !client_.owner().cut_off()) {
    made->outcome = befell.error ? failure::error : outcome;
    made->news.notify_all();
  }
}

awaitable<result<done>> link::serve(call& made, deed<done> work) {
  stage& world = server_.world();
  const bool long_poll = &made.what == &operations::receive;
  const instant arrived = world.now();
  const auto release = [&] {
    made.deadline += world.now() - arrived;
    made.held = false;
    made.news.notify_all();
  };

  made.held = true;
  const std::function<bool()> wanted = [&] { return !long_poll || made.awaited(); };
  const errand asked{client_.owner().id(), server_.id(), &made.what, made.about};
  const std::optional<std::size_t> taken = co_await world.order().begin(asked, wanted);
  if (!long_poll) {
    release();
  }
  const result<done> outcome = co_await work(made);
  if (long_poll) {
    release();
  }
  world.order().end(taken, made.about == message_id::none);
  co_return outcome;
}

void link::abandon() const {
  if (std::shared_ptr<void> connection = let_go_ ? let_go_() : nullptr) {
    server_.world().launch(close(std::move(connection)));
  }
}

awaitable<void> link::close(std::shared_ptr<void> connection) const {
  constexpr duration time_to_notice = 10ms;
  stage& world = server_.world();
  co_await world.sleep_until(std::max(client_.owner().cut_off_until(), server_.cut_off_until()));
  const errand asked{client_.owner().id(), server_.id(), &hang_up};
  const std::function<bool()> wanted = [] { return true; };
  const std::optional<std::size_t> taken = co_await world.order().begin(asked, wanted);
  connection.reset();
  co_await world.sleep_until(world.now() + time_to_notice);
  world.order().end(taken, false);
}

}  // namespace outboxlab::live
