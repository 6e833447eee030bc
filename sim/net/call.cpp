#include "sim/net/call.hpp"

#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {

using call_ptr = boost::intrusive_ptr<call>;

instant call::send(duration service_time) {
  simulation& world = way_.client.world();
  deadline_ = world.now() + way_.timeout;
  origin_ = world.origin();
  way_.client.note_busy();
  if (awaited_) {
    way_.client.calls().add(*this);
  }

  const disturbance befell = world.faults().pass(what_.request, way_.client, way_.server, about_);
  if (befell.drop || way_.client.cut_off()) {
    arm_deadline();
    return world.now();
  }
  if (befell.error) {
    fail_at(world.now() + 2 * way_.latency, failure::error);
    return world.now();
  }

  instant arrival = world.now() + way_.latency + service_time + befell.delay;
  if (arrival > deadline_) {
    arm_deadline();
  }
  world.at(arrival, nullptr, [self = call_ptr(this)] { self->arrive(); });
  if (befell.copy_after) {
    arrival += *befell.copy_after;
    world.at(arrival, nullptr, [self = call_ptr(this)] { self->arrive(); });
  }
  return arrival;
}

void call::arrive() {
  node& server = way_.server;
  if (!server.up() || server.cut_off()) {
    arm_deadline();
  } else if (server.paused()) {
    arm_deadline();
    // Repeats may be skipped, so one that will have timed out is not added to the pile.
    if (!server.world().repeating() || deadline_ >= server.paused_until()) {
      server.hold(make_task(&server, origin_, [self = call_ptr(this)] { self->arrive(); }));
    }
  } else {
    if (wiretap* tap = server.world().tap()) {
      tap->taken_up(*this);
    }
    serve();
    if (!answered_ && !parked_) {
      arm_deadline();
    }
  }
}

std::optional<instant> call::dispatch_reply(message_id about, duration service_time) {
  simulation& world = way_.server.world();
  if (wiretap* tap = world.tap()) {
    tap->answered(*this, about);
  }
  answered_ = true;
  if (!awaited_) {
    return std::nullopt;
  }
  const disturbance befell = world.faults().pass(what_.reply, way_.client, way_.server, about);
  if (std::exchange(parked_, false)) {
    deadline_ = world.now() + way_.timeout;
  }
  const instant arrival = world.now() + service_time + way_.latency + befell.delay;
  if (befell.drop || befell.server_crashes || way_.server.cut_off() || arrival > deadline_) {
    arm_deadline();
    return std::nullopt;
  }
  if (befell.error) {
    fail_at(arrival, failure::error);
    return std::nullopt;
  }
  return arrival;
}

void call::deliver_at(instant time, task_ptr delivery) const { way_.client.world().at(time, std::move(delivery)); }

bool call::accept_reply() {
  if (way_.client.cut_off()) {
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
  if (awaited_ && !std::exchange(armed_, true)) {
    fail_at(parked_ ? way_.client.now() + way_.timeout : deadline_, failure::timeout);
  }
}

void call::fail_at(instant time, failure why) {
  deliver_at(time, make_task(&way_.client, origin_, [self = call_ptr(this), why] {
               if (self->awaited_) {
                 self->close();
                 self->resume_with(why);
               }
             }));
}

void call::close() {
  if (std::exchange(awaited_, false)) {
    way_.client.calls().remove(*this);
  }
}

void open_calls::add(call& opened) {
  opened.slot_ = calls_.size();
  calls_.emplace_back(&opened);
}

void open_calls::remove(const call& closed) {
  calls_.back()->slot_ = closed.slot_;
  calls_[closed.slot_].swap(calls_.back());
  calls_.pop_back();
}

void open_calls::abandon_all() {
  for (const call_ptr& each : calls_) {
    each->awaited_ = false;
    each->unwind();
  }
  calls_.clear();
}

}  // namespace outboxlab::sim
