#include "drill/runner/programs.hpp"

#include "drill/faults/points.hpp"
#include "sim/search/fault_space.hpp"

namespace outboxlab::live::drill {
namespace {

using namespace std::chrono_literals;

constexpr auto exited = sim::built_in({"exited", "exits with code {value}"});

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
      tokens_(std::move(tokens)),
      poison_(messages_of(planned, request_kind::poison)),
      injector_(planned, {nodes, nodes_, io_, where.file.bounds.longest, std::move(publish),
                          std::bind_front(&testbed::note, this)}),
      last_activity_(clock::now()) {
  for (std::size_t node = 0; node < nodes.members.size(); ++node) {
    const auto hooks_for = [this, node](server_kind server) {
      const auto arrive = [this, node, server](const wire::passage& what, std::uint16_t client, std::uint16_t port) {
        return on_arrival({node, server, {client, port}, what});
      };
      return wire::proxy_hooks{.on_arrival = arrive, .on_forward = std::bind_front(&testbed::on_forward, this, node)};
    };
    nodes_.push_back(std::make_unique<program_node>(io_, nodes.members[node], where, tokens_, hooks_for));
  }
  supervise();
  running_ = std::async(std::launch::async, [this] { io_.run(); });
}

testbed::~testbed() {
  io_.stop();
  running_.wait();
  nodes_.clear();
}

testbed::snapshot testbed::look() {
  return on_own_thread([this] {
    snapshot now{{}, last_activity_, injector_.calm_from(), injector_.strikes()};
    for (const auto& each : nodes_) {
      now.nodes.push_back(each->status());
      now.nodes.back().running &= !each->is_leaving();
    }
    return now;
  });
}

testbed::record testbed::take_record() {
  return on_own_thread([this] {
    record_.misses = injector_.misses();
    record_.idle = tokens_.by_order.idle;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node]->has_untied_message()) {
        record_.with_untied_messages.insert(cast_.members[node].runs.name);
      }
    }
    return std::exchange(record_, {});
  });
}

std::string testbed::output_of(std::size_t node) const {
  return nodes_[node]->output().text(std::bind_front(&drill_servers::without_passwords, &venue_.servers));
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

void testbed::note(const sim::event& what) {
  // A program that retries without a pause would fill the memory.
  constexpr std::size_t most_events = 20'000;
  if (record_.events.size() < most_events || what.is(sim::events::fault)) {
    record_.events.push_back({what, clock::now()});
  }
}

wire::treatment testbed::on_arrival(const arrival& call) {
  const wire_point& place = point_at(cast_.members[call.node].runs.name, call.what.from, call.what.call);
  const sim::node_id other_end = std::array{cast_.database, cast_.broker, cast_.external}.at(sim::number(call.server));
  if ((call.what.messages & ~poison_) != 0) {
    last_activity_ = clock::now();
  }
  const bool is_in_child = looks_for_children_ && injector_.is_made_by_child(call);
  for_each_message(call.what.messages, [&](sim::message_id about) {
    const std::uint32_t nth = ++passes_[{&place, about}];
    // No fault goes further into a retry loop than this.
    if (nth <= sim::deepest_occurrence) {
      record_.sites.push_back(
          {{&place, about, sim::to_id<sim::node_id>(call.node), other_end, {}, record_.events.size()},
           {call.what.can_fail, is_in_child}});
    }
  });
  return injector_.on_arrival(call, place);
}

void testbed::on_forward(std::size_t node, const wire::passage& what) {
  injector_.on_forward(node, what);
  if (const sim::event_kind* kind = event_for(what)) {
    for (const wire::message_set each : what.records.empty() ? std::vector{what.messages} : what.records) {
      for_each_message(each, [&](sim::message_id about) {
        note({.kind = kind, .message = about, .node = sim::to_id<sim::node_id>(node)});
      });
    }
  }
}

}  // namespace outboxlab::live::drill
