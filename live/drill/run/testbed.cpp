#include "live/drill/run/testbed.hpp"

#include <fstream>

#include "live/drill/file/faults.hpp"

namespace outboxlab::live::drill {
namespace {

using namespace std::chrono_literals;
using action = wire::treatment::action;

/// Long enough for a program to make its next calls, though the one before has not been answered.
constexpr sim::duration a_moment = 250ms;

constexpr auto exited = sim::built_in({"exited", "exits with code {value}"});
constexpr auto crashed_in_stall = sim::built_in({"crashed-in-stall", "CRASHES, and what has stalled never arrives"});

}  // namespace

wire::message_set messages_of(const sim::plan& planned, request_kind kind) {
  wire::message_set messages = 0;
  for (const sim::request& each : planned.requests) {
    messages |= each.kind == sim::number(kind) ? set_of(each.id) : 0;
  }
  return messages;
}

testbed::testbed(const cast& nodes, const venue& where, const sim::plan& planned, wire::token_book tokens,
                 std::function<void(const wire::broker_message&)> publish)
    : cast_(nodes),
      venue_(where),
      plan_(planned),
      tokens_(std::move(tokens)),
      publish_(std::move(publish)),
      poison_(messages_of(planned, request_kind::poison)),
      matches_(planned.faults.size()),
      seen_{{}, clock::now(), clock::now(), 0} {
  for (std::size_t node = 0; node < nodes.members.size(); ++node) {
    const auto hooks_for = [this, node](server_kind server) {
      return wire::proxy_hooks{.on_arrival = std::bind_front(&testbed::on_arrival, this, node, server),
                               .on_forward = std::bind_front(&testbed::on_forward, this, node)};
    };
    std::ofstream(log_of(node)).close();
    nodes_.push_back(std::make_unique<program_node>(io_, nodes.members[node], where, log_of(node), tokens_, hooks_for));
  }
  supervise();
  running_ = std::async(std::launch::async, [this] { io_.run(); });
}

testbed::~testbed() {
  io_.stop();
  running_.wait();
  nodes_.clear();
  kill_marked(mark_for(venue_.servers.name_of(venue_.lane) + "_"));
}

testbed::snapshot testbed::look() {
  return on_own_thread([this] {
    snapshot now = seen_;
    for (const auto& each : nodes_) {
      now.nodes.push_back(each->status());
      now.nodes.back().running &= !each->is_leaving();
    }
    return now;
  });
}

std::filesystem::path testbed::log_of(std::size_t node) const {
  return venue_.logs / (cast_.names.nodes[node] + ".log");
}

std::string testbed::output_of(std::size_t node, std::size_t most) const {
  // A little more is read, so that no password is cut in two.
  constexpr std::size_t margin = 1000;
  std::ifstream log(log_of(node), std::ios::ate);
  const auto size = static_cast<std::size_t>(std::max<std::streamoff>(0, log.tellg()));
  std::string text(std::min(size, most + margin), '\0');
  log.seekg(static_cast<std::streamoff>(size - text.size())).read(text.data(), std::ssize(text));
  text = venue_.servers.without_passwords(std::move(text));
  return text.substr(text.size() - std::min(text.size(), most));
}

// NOLINTNEXTLINE(misc-no-recursion): it only sets its own timer
void testbed::supervise() {
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const node_status& status = nodes_[index]->status();
    const int exits = status.exits;
    const bool restarted = nodes_[index]->supervise();
    const auto node = sim::to_id<sim::node_id>(index);
    if (status.exits > exits && status.exit_code != 0) {
      note({.kind = &exited, .value = status.exit_code, .node = node});
    }
    // A program that ends well is one that is meant to be run again and again.
    if (restarted && (status.exits == 0 || status.exit_code != 0)) {
      note({.kind = &sim::events::restarted, .node = node});
    }
  }
  tick_.expires_after(20ms);
  tick_.async_wait(
      [this](boost::system::error_code /*never_cancelled*/) { supervise(); });  // NOLINT(misc-no-recursion)
}

void testbed::after(sim::duration length, std::function<void()> work) {
  const auto timer = std::make_shared<wire::asio::steady_timer>(io_, length);
  timer->async_wait([timer, work = std::move(work)](boost::system::error_code /*never_cancelled*/) { work(); });
}

void testbed::note(const sim::event& what) {
  // A program that retries without a pause would fill the memory.
  constexpr std::size_t most_events = 20'000;
  if (record_.events.size() < most_events || what.is(sim::events::fault)) {
    record_.events.push_back({what, clock::now()});
  }
}

wire::treatment testbed::on_arrival(std::size_t node, server_kind server, const wire::passage& what) {
  constexpr std::size_t most_sites = 2000;
  const wire_point& place = point_at(cast_.members[node].runs.name, what.from, what.call);
  const auto passer = sim::to_id<sim::node_id>(node);
  const sim::node_id other_end = std::array{cast_.database, cast_.broker, cast_.external}.at(sim::number(server));
  if ((what.messages & ~poison_) != 0) {
    seen_.last_activity = clock::now();
  }
  std::optional<wire::treatment> struck;
  for_each_message(what.messages, [&](sim::message_id about) {
    if (record_.sites.size() < most_sites) {
      record_.sites.push_back({{&place, about, passer, other_end, {}, record_.events.size()}, what.can_fail});
    }
    for (std::size_t index = 0; index < plan_.faults.size(); ++index) {
      const sim::fault& fault = plan_.faults[index];
      const std::uint32_t times = fault.kind == &faults::crash_loop ? faults::crashes_in_a_loop : 1;
      if (fault.is_addressed_to(place, about, passer, other_end) && ++matches_[index] - fault.nth < times && !struck &&
          can_strike(fault, what)) {
        note(
            {.kind = &sim::events::fault, .message = about, .value = static_cast<std::int64_t>(index), .node = passer});
        struck = strike(fault, node, server);
        seen_.calm_from = std::max(seen_.calm_from, clock::now() + std::max(fault.length, struck->hold));
        ++seen_.strikes;
      }
    }
  });
  return struck.value_or(wire::treatment{});
}

bool testbed::can_strike(const sim::fault& fault, const wire::passage& what) const {
  if (fault.kind == &faults::duplicate) {
    return delivery_for(fault) != nullptr;
  }
  return fault.kind != &faults::error || what.can_fail;
}

const wire::broker_message* testbed::delivery_for(const sim::fault& fault) const {
  for (const std::size_t node : cast_.copies_of(on_wire(fault.at).program)) {
    for (const auto& [messages, delivered] : nodes_[node]->status().traffic.deliveries) {
      if ((messages & set_of(fault.message)) != 0) {
        return &delivered;
      }
    }
  }
  return nullptr;
}

void testbed::on_forward(std::size_t node, const wire::passage& what) {
  if (const sim::event_kind* kind = event_for(what)) {
    for (const wire::message_set each : what.records.empty() ? std::vector{what.messages} : what.records) {
      for_each_message(each, [&](sim::message_id about) {
        note({.kind = kind, .message = about, .node = sim::to_id<sim::node_id>(node)});
      });
    }
  }
}

wire::treatment testbed::strike(const sim::fault& fault, std::size_t node, server_kind server) {
  program_node& victim = *nodes_[node];
  const sim::fault_kind* kind = fault.kind;
  if (kind == &faults::crash || kind == &faults::crash_loop) {
    return {action::cut, 0s, [&victim] { victim.kill(); }};
  }
  if (kind == &faults::hold_crash) {
    return {action::cut, a_moment, [this, &victim, &fault, node] {
              note({.kind = &crashed_in_stall, .message = fault.message, .node = sim::to_id<sim::node_id>(node)});
              victim.kill();
            }};
  }
  if (kind == &faults::error) {
    return {action::fail};
  }
  if (kind == &faults::delay) {
    return {action::forward, fault.length};
  }
  if (kind == &faults::pause) {
    after(fault.length, [this, node, thaw = victim.freeze()] {
      note({.kind = &sim::events::resumed, .node = sim::to_id<sim::node_id>(node)});
      thaw();
    });
    return {action::forward, fault.length};
  }
  if (kind == &faults::sigterm) {
    victim.terminate(venue_.file.bounds.longest);
    return {action::forward, a_moment};
  }
  if (kind == &faults::duplicate) {
    publish_(*delivery_for(fault));
    return {action::forward, 3 * a_moment};
  }
  if (kind == &faults::netsplit) {
    return {action::cut, 0s, [this, &fault, server] { split(on_wire(fault.at).program, server, fault.length); }};
  }
  return {action::cut};
}

void testbed::split(const std::string& program, server_kind server, sim::duration length) {
  for (const std::size_t node : cast_.copies_of(program)) {
    std::ranges::for_each(nodes_[node]->proxies_to(server), &wire::proxy::close);
    after(length, [this, node, server] {
      note({.kind = &sim::events::reconnected, .node = sim::to_id<sim::node_id>(node)});
      std::ranges::for_each(nodes_[node]->proxies_to(server), &wire::proxy::reopen);
    });
  }
}

}  // namespace outboxlab::live::drill
