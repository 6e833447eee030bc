#include "live/runtime/channel.hpp"

namespace outboxlab::live {

channel::channel(const link& via, std::function<std::shared_ptr<void>()> give_up)
    : link_(via),
      give_up_(std::move(give_up)),
      faulty_({via.client, via.server, 0s, via.timeout, [this] { abandon(); }, via.keeps_order}) {
  via.client.on_crash([this] { abandon(); });
}

awaitable<std::optional<std::size_t>> channel::wait_for_place(const sim::operation& what, const call& made) const {
  return runtime().call_order().begin({client().id(), server().id(), what.request.id, made.about},
                                      [&what, &made] { return !what.is_long_poll || made.awaited(); });
}

void channel::abandon() {
  if (std::shared_ptr<void> connection = give_up_ ? give_up_() : nullptr) {
    faulty_.hang_up([this, connection] { runtime().launch(close(connection)); });
  }
}

awaitable<void> channel::close(std::shared_ptr<void> connection) {
  constexpr duration time_to_notice = 10ms;
  const call closing{};
  const std::optional<std::size_t> place = co_await wait_for_place(hang_up, closing);
  connection.reset();
  co_await runtime().sleep_until(runtime().now() + time_to_notice);
  runtime().call_order().end(place, false);
}

}  // namespace outboxlab::live
