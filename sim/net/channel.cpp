#include "sim/net/channel.hpp"

#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {

void channel::tell(const operation& what, message_id about, duration service_time, std::function<void()> serve) {
  struct one_way_call final : call {
    using call::call;
    void serve() override { body(); }
    void resume_with(failure /*why*/) override {}
    void unwind() override {}
    std::function<void()> body;
  };
  const boost::intrusive_ptr sent(new one_way_call(link_, what, about));
  sent->body = std::move(serve);
  sent->make_one_way();
  sent->send(service_time);
}

void channel::hang_up(std::function<void()> notice) {
  ++link_.hang_ups;
  // The close arrives at least one nanosecond after the last request, so it cannot overtake that request.
  const instant after_requests = std::exchange(last_arrival_, {}) + duration{1};
  notify_at(std::max(link_.client.now() + link_.latency, after_requests), std::move(notice));
}

void channel::notify_at(instant time, std::function<void()> notice) const {
  scheduler& scheduler = link_.server.scheduler();
  scheduler.schedule(time, nullptr, [this, &scheduler, notice = std::move(notice)] {
    node& server = link_.server;
    if (!server.up() || (scheduler.repeating() && (link_.client.cut_off() || !server.reachable()))) {
      // The server has nothing to close: it is down, or it never received a request on this connection.
      return;
    }
    if (link_.client.cut_off() || server.cut_off()) {
      notify_at(std::max(link_.client.cut_off_until(), server.cut_off_until()) + link_.latency, notice);
    } else {
      if (call_observer* observer = scheduler.calls()) {
        observer->on_hang_up(link_.client, link_.server);
      }
      scheduler.soon(&server, notice);
    }
  });
}

}  // namespace outboxlab::sim
