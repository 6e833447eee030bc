#include "model/families/redis/servers.hpp"

#include <fmt/format.h>

#include "model/families/redis/events.hpp"
#include "sim/core/labels.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::model::redis {
namespace {

std::string key_name(std::string prefix, key_id key, const design& config) {
  const std::string label = sim::labels().label(key);
  return std::move(prefix) + (config.hash_tags ? "{" + label + "}" : label);
}

constexpr std::array<std::pair<std::string_view, const sim::event_kind*>, 5> refusals{
    {{"CROSSSLOT", &events::cross_slot},
     {"MOVED", &events::moved},
     {"ASK", &events::ask},
     {"TRYAGAIN", &events::try_again},
     {"EXECABORT", &events::exec_abort}}};

void record_write(sim::node& server, const command& ran, const reply& answer, const sim::request& work) {
  server.changed();
  if (ran.front() == "XADD") {
    server.record({.kind = &events::appended, .message = work.id, .key = work.key, .group = 1});
  } else {
    server.record({&events::counted, work.id, work.key, std::stoll(ran.front() == "SET" ? ran.back() : answer.text)});
  }
  server.record({&events::took_effect});
}

}  // namespace

std::string counter_name(key_id key, const design& config) { return key_name("order:", key, config); }
std::string stream_name(key_id key, const design& config) { return key_name("events:", key, config); }

sim::node& servers::host(std::size_t node) const { return scheduler_.at(to_id<node_id>(node)); }

result<reply> servers::serve(connection& on, std::span<const command> pipeline, const sim::request& work) {
  const std::uint32_t now = host(on.state.node).incarnation();
  on.incarnation = on.incarnation.value_or(now);
  if (on.incarnation != now) {
    return failure::error;
  }
  reply last;
  for (const command& each : pipeline) {
    last = execute(on.state, each, work);
  }
  for (const auto& [code, kind] : refusals) {
    if (last.is_error(code)) {
      host(on.state.node).record({kind, work.id});
    }
  }
  return last;
}

reply servers::execute(session& on, const command& given, const sim::request& work) {
  if (given.front() != "EXEC") {
    return cluster_.execute(on, given);
  }
  sim::node& server = host(on.node);
  const std::vector<command> queued = on.queued;
  reply answer = cluster_.execute(on, given);
  for (std::size_t index = 0; index < answer.items.size(); ++index) {
    if (!answer.items[index].is_error()) {
      record_write(server, queued[index], answer.items[index], work);
    }
  }
  if (answer.is != reply::type::error) {
    server.record({answer.is == reply::type::null ? &events::conflict : &events::forced, work.id});
  }
  return answer;
}

void servers::migrate(key_id key, duration length) {
  const std::string counter = counter_name(key, design_);
  const slot moving = slot_of(counter);
  if (cluster_.migrating(moving)) {
    return;
  }
  const std::size_t target = (cluster_.owner(moving) + 1) % node_count;
  cluster_.begin_migration(moving, target);
  cluster_.migrate(counter);
  scheduler_.when_fault_ends(length, [this, moving, target, key] {
    cluster_.finish_migration(moving);
    host(target).record({.kind = &events::took_slot, .key = key});
  });
}

std::vector<std::string> servers::evidence(key_id key) const {
  cluster inspected = cluster_;
  std::vector<std::string> found;
  for (const command& query :
       {command{"GET", counter_name(key, design_)}, command{"XLEN", stream_name(key, design_)}}) {
    session there{inspected.owner(slot_of(query.back()))};
    const reply answer = inspected.execute(there, query);
    found.push_back(fmt::format("redis-{}: {} {} gives {}", there.node + 1, query.front(), query.back(),
                                answer.is == reply::type::null ? "nil" : answer.text));
  }
  return found;
}

}  // namespace outboxlab::model::redis
