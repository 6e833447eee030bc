#include "model/families/redis/client.hpp"

#include "model/families/redis/events.hpp"
#include "model/families/retry.hpp"

namespace outboxlab::model::redis {

client::client(sim::node& host, servers& cluster, const design& config)
    : host_(host), servers_(cluster), design_(config), requests_(host) {
  links_.reserve(node_count);
  for (std::size_t node = 0; node < node_count; ++node) {
    links_.emplace_back(sim::link{host, cluster.host(node), config.costs.network, config.costs.timeout});
  }
  host.on_crash([this] { memory_ = {}; });
  host.on_start([this] { host_.spawn(run()); });
}

awaitable<void> client::run() {
  for (;;) {
    const sim::request work = co_await requests_.next();
    memory_.work = work;
    ending ended = co_await attempt();
    const bool resends = design_.on_timeout == timeout_policy::resend;
    for (sim::cycle retries; ended == ending::again || (ended == ending::unknown && resends);) {
      co_await host_.idle(retries, reconnect_pause);
      host_.record({&events::retried, work.id});
      ended = co_await attempt();
    }
    memory_.work.reset();
    host_.changed();
    const sim::event_kind& failure_report = ended == ending::refused ? events::failed : events::gave_up;
    host_.record({ended == ending::done ? &events::succeeded : &failure_report, work.id});
  }
}

awaitable<client::ending> client::attempt() {
  const sim::request work = *memory_.work;
  memory_.connections = {};
  memory_.opened.clear();
  memory_.worth_retrying = false;

  const std::optional<command> update = co_await plan_update();
  if (!update) {
    co_return ending::again;
  }
  const std::array writes{*update, command{"XADD", stream_name(work.key, design_), "*", "event", "changed"}};
  for (const command& each : writes) {
    const bool connected = co_await queue(each);
    if (!connected) {
      co_return ending::again;
    }
  }
  if (transaction::is_doomed(work)) {
    co_await discard();
    co_return ending::refused;
  }
  co_await host_.pass(points::before_exec, work.id);
  const ending ended = co_await exec();
  co_return ended;
}

// Reads the counter before MULTI. A read inside MULTI is answered only at EXEC, which is too late to compute the write.
awaitable<std::optional<command>> client::plan_update() {
  const sim::request work = *memory_.work;
  const std::string counter = counter_name(work.key, design_);
  if (design_.update == update_kind::incr) {
    co_return command{"INCR", counter};
  }
  std::vector<command> pipeline;
  if (design_.update == update_kind::watch) {
    pipeline.push_back({"WATCH", counter});
  }
  pipeline.push_back({"GET", counter});
  auto sent = send(memory_.slots.owner(slot_of(counter)), operations::read, std::move(pipeline));
  const result<reply> found = co_await std::move(sent);
  if (!found || found->is_error()) {
    co_return std::nullopt;
  }
  const std::int64_t count = found->is == reply::type::null ? 0 : std::stoll(found->text);
  host_.record({&events::read, work.id, work.key, count});
  co_await host_.pass(points::after_read, work.id);
  co_return command{"SET", counter, std::to_string(count + 1)};
}

// The client needs a key to choose the node. So it holds MULTI back, and sends it together with the first write.
awaitable<bool> client::queue(command write) {
  const bool pinned = design_.multi == multi_scope::single && !memory_.opened.empty();
  const std::size_t node = pinned ? memory_.opened.front() : memory_.slots.owner(slot_of(write[1]));
  std::vector<command> pipeline;
  if (std::ranges::count(memory_.opened, node) == 0) {
    memory_.opened.push_back(node);
    pipeline.push_back({"MULTI"});
  }
  pipeline.push_back(std::move(write));
  auto sent = send(node, operations::queue, std::move(pipeline));
  const result<reply> queued = co_await std::move(sent);
  co_return queued.has_value();
}

// Like a library's exec(), this sends every EXEC before the application sees any reply.
awaitable<client::ending> client::exec() {
  const message_id id = memory_.work->id;
  const std::vector<command> pipeline{{"EXEC"}};
  std::size_t ran = 0;
  bool unanswered = false;
  for (const std::size_t node : memory_.opened) {
    if (node != memory_.opened.front()) {
      co_await host_.pass(points::between_execs, id);
    }
    auto sent = send(node, operations::exec, pipeline);
    const result<reply> answer = co_await std::move(sent);
    if (!answer) {
      host_.record({&events::unanswered, id});
      unanswered = true;
    } else if (answer->is == reply::type::array) {
      ++ran;
    } else if (answer->is == reply::type::null) {
      memory_.worth_retrying = true;
    }
  }
  if (unanswered) {
    co_return ending::unknown;
  }
  if (ran > 0) {
    co_return ran == memory_.opened.size() ? ending::done : ending::partly_done;
  }
  co_return memory_.worth_retrying ? ending::again : ending::refused;
}

awaitable<void> client::discard() {
  const std::vector<command> pipeline{{"DISCARD"}};
  for (const std::size_t node : memory_.opened) {
    auto sent = send(node, operations::discard, pipeline);
    co_await std::move(sent);
  }
}

awaitable<result<reply>> client::send(std::size_t node, const sim::operation& what, std::vector<command> pipeline) {
  auto& connection = memory_.connections.at(node);
  if (!connection) {
    connection = std::make_shared<servers::connection>();
    connection->state.node = node;
  }
  auto serve = [this, connection, pipeline = std::move(pipeline), work = *memory_.work](
                   const sim::reply<reply>& answer) { answer.send(servers_.serve(*connection, pipeline, work)); };
  const duration service_time = design_.costs.statement + (what == operations::exec ? design_.costs.commit : 0s);
  auto sent = links_[node].ask<reply>(what, memory_.work->id, service_time, std::move(serve));
  result<reply> answer = co_await std::move(sent);

  // Retry after MOVED only if it changes the slot map. Otherwise the key and its MULTI are on different nodes, and a
  // retry cannot help.
  if (answer && answer->is_error("MOVED") && memory_.slots.learn(*answer)) {
    host_.changed();
    memory_.worth_retrying = true;
  } else if (answer && (answer->is_error("ASK") || answer->is_error("TRYAGAIN"))) {
    memory_.worth_retrying = true;
  }
  co_return answer;
}

void client::record_pending() const {
  if (memory_.work) {
    host_.record({&events::pending, memory_.work->id});
  }
}

}  // namespace outboxlab::model::redis
