#include "sim/net/call.hpp"

#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {

using call_ptr = boost::intrusive_ptr<call>;

instant call::send(duration service_time) {
  scheduler& scheduler = link_.client.scheduler();
  const instant now = scheduler.now();
  deadline_ = now + link_.timeout;
  origin_ = scheduler.origin();
  link_.client.note_busy();
  if (awaited_) {
    link_.client.calls().add(*this);
  }

  const disturbance injected = scheduler.pass(what_.request, link_.client, link_.server, about_, link_.timeout);
  if (injected.drop || link_.client.cut_off()) {
    arm_deadline();
    return now;
  }
  if (injected.error) {
    fail_at(now + 2 * link_.latency, failure::error);
    return now;
  }

  instant arrival = now + link_.latency + service_time + injected.delay;
  if (link_.keeps_order) {
    arrival = link_.latest_arrival = std::max(arrival, link_.latest_arrival);
  }
  if (arrival > deadline_) {
    arm_deadline();
  }
  scheduler.schedule(arrival, nullptr, [self = call_ptr(this)] { self->arrive(); });
  if (injected.copy_after) {
    // A stray copy cannot keep a connection open, and is lost once the connection is closed.
    scheduler.schedule(arrival + *injected.copy_after, nullptr, [self = call_ptr(this), hang_ups = link_.hang_ups] {
      if (self->link_.hang_ups == hang_ups) {
        self->arrive();
      }
    });
  }
  return arrival;
}

void call::arrive() {
  node& server = link_.server;
  if (!server.up() || server.cut_off()) {
    arm_deadline();
  } else if (server.paused()) {
    arm_deadline();
    // A repeated turn may be skipped, so its request must leave no trace. Drop such a request if it would time out.
    if (!server.scheduler().repeating() || deadline_ >= server.paused_until()) {
      server.hold(make_task(&server, origin_, [self = call_ptr(this)] { self->arrive(); }));
    }
  } else {
    if (call_observer* observer = server.scheduler().calls()) {
      observer->on_request(as_observed());
    }
    serve();
    if (!answered_ && !parked_) {
      arm_deadline();
    }
  }
}

std::optional<instant> call::dispatch_reply(message_id about, duration service_time) {
  scheduler& scheduler = link_.server.scheduler();
  if (call_observer* observer = scheduler.calls()) {
    observer->on_reply(as_observed(), about);
  }
  answered_ = true;
  if (!awaited_) {
    return std::nullopt;
  }
  const disturbance injected = scheduler.pass(what_.reply, link_.client, link_.server, about, link_.timeout);
  const instant now = scheduler.now();
  if (std::exchange(parked_, false)) {
    deadline_ = now + link_.timeout;
  }
  const instant arrival = now + service_time + link_.latency + injected.delay;
  if (injected.drop || injected.server_crashes || link_.server.cut_off() || arrival > deadline_) {
    arm_deadline();
    return std::nullopt;
  }
  if (injected.error) {
    fail_at(arrival, failure::error);
    return std::nullopt;
  }
  return arrival;
}

void call::deliver_at(instant time, task_ptr delivery) const {
  link_.client.scheduler().schedule(time, std::move(delivery));
}

bool call::accept_reply() {
  if (link_.client.cut_off()) {
    arm_deadline();
    return false;
  }
  if (!awaited_) {
    return false;
  }
  reply_received_ = true;
  close();
  return true;
}

void call::arm_deadline() {
  if (awaited_ && timer_ == nullptr) {
    timer_ = &fail_at(parked_ ? link_.client.now() + link_.timeout : deadline_, failure::timeout);
  }
}

task& call::fail_at(instant time, failure why) {
  task_ptr failing = make_task(&link_.client, origin_, [self = call_ptr(this), why] {
    if (self->awaited_) {
      self->close();
      self->link_.latest_arrival = {};
      self->resume_with(why);
    }
  });
  task& scheduled = *failing;
  deliver_at(time, std::move(failing));
  return scheduled;
}

void call::close() {
  if (std::exchange(awaited_, false)) {
    link_.client.calls().remove(*this);
    // A skipped turn would have set no timer, so the timer of a repeated turn must not count as a step of the run.
    if (timer_ != nullptr && link_.client.scheduler().quiet().repeats(origin_)) {
      quiet_time::disregard(*timer_);
    }
  }
}

void call::abandon() {
  awaited_ = false;
  link_.latest_arrival = {};
  unwind();
}

}  // namespace outboxlab::sim
