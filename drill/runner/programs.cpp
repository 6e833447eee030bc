#include "drill/runner/programs.hpp"

#include "sim/search/fault_space.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;

constexpr auto exited = sim::built_in({"exited", "exits with code {value}"});

}  // namespace

/// The copy of a program that has made a call, on one connection to one of its servers.
class program_set::caller final : public victim {
 public:
  caller(program_set& all, std::size_t node, std::size_t server, servers::loopback_connection connection)
      : all_(all), node_(node), server_(server), connection_(connection) {}

  [[nodiscard]] sim::node_id id() const { return sim::to_id<sim::node_id>(node_); }
  [[nodiscard]] const std::string& program() const { return all_.drill_.nodes.copies[node_].runs.name; }
  [[nodiscard]] server_role role() const { return all_.endpoints_[server_].role; }
  [[nodiscard]] bool is_child() const {
    return life() && !life()->children_holding(connection_, may_be_inherited()).empty();
  }

  bool kill() override { return all_.nodes_[node_]->kill(); }
  bool kill_children() override { return life() && life()->kill_children_holding(connection_, may_be_inherited()); }
  bool terminate() override { return all_.nodes_[node_]->terminate(connection_, all_.drill_.file.bounds.longest); }

  bool pause(sim::duration length) override {
    if (!life() || !life()->pause(connection_)) {
      return false;
    }
    after(length, [&all = all_, node = id(), paused = std::weak_ptr(life())] {
      all.note({.kind = &sim::events::resumed, .node = node});
      if (const auto still_there = paused.lock()) {
        still_there->resume();
      }
    });
    return true;
  }

  void cut_off(sim::duration length) override {
    for (const std::size_t node : all_.drill_.nodes.copies_of(program())) {
      const auto& proxies = all_.nodes_[node]->proxies_to(server_);
      std::ranges::for_each(proxies, &proxy::close);
      after(length, [&all = all_, node, &proxies] {
        all.note({.kind = &sim::events::reconnected, .node = sim::to_id<sim::node_id>(node)});
        std::ranges::for_each(proxies, &proxy::reopen);
      });
    }
  }

  bool deliver_again(sim::message_id message) override try {
    for (const std::size_t node : all_.drill_.nodes.copies_of(program())) {
      for (const auto& [messages, deliver] : all_.nodes_[node]->status().traffic.redeliveries) {
        if ((messages & set_of(message)) != 0) {
          deliver();
          return true;
        }
      }
    }
    return false;
  } catch (const std::runtime_error& /*the_broker_has_refused_the_copy*/) {
    return false;
  }

  [[nodiscard]] bool is_connected() const override { return client_socket_of(connection_).has_value(); }

  void record(sim::event what) override {
    what.node = id();
    all_.note(what);
  }

 private:
  [[nodiscard]] const std::shared_ptr<program_life>& life() const { return all_.nodes_[node_]->life(); }

  /// Whether a forked child may be using a connection that its parent opened. That is common for a database connection.
  /// It is rare for a broker connection, because the parent keeps reading from that connection.
  [[nodiscard]] bool may_be_inherited() const { return role() == server_role::database; }

  void after(sim::duration length, std::function<void()> work) const {
    const auto timer = std::make_shared<asio::steady_timer>(all_.io_, length);
    timer->async_wait([timer, work = std::move(work)](boost::system::error_code /*never_cancelled*/) { work(); });
  }

  program_set& all_;
  std::size_t node_;
  /// The position of the server among the endpoints.
  std::size_t server_;
  servers::loopback_connection connection_;
};

program_set::program_set(drill_context drill, std::vector<endpoint> endpoints, const sim::plan& planned,
                         token_book tokens)
    : drill_(drill),
      endpoints_(std::move(endpoints)),
      tokens_(std::move(tokens)),
      poison_(messages_of(planned, request_kind::poison)),
      injector_(planned),
      last_activity_(clock::now()) {
  for (std::size_t node = 0; node < drill.nodes.copies.size(); ++node) {
    const auto hooks_for = [this, node](std::size_t server) {
      const auto arrive = [this, node, server](const call& what, std::uint16_t client, std::uint16_t port) {
        return on_arrival(what,
                          std::make_shared<caller>(*this, node, server, servers::loopback_connection{client, port}));
      };
      return proxy_hooks{.on_arrival = arrive, .on_forward = std::bind_front(&program_set::on_forward, this, node)};
    };
    nodes_.push_back(std::make_unique<program_node>(io_, drill.nodes.copies[node], drill.file.folder, endpoints_,
                                                    tokens_, hooks_for));
  }
  supervise();
  running_ = std::async(std::launch::async, [this] { io_.run(); });
}

program_set::~program_set() {
  io_.stop();
  running_.wait();
  nodes_.clear();
}

program_set::snapshot program_set::look() {
  return on_own_thread([this] {
    snapshot now{{}, last_activity_, injector_.calm_from(), injector_.faults_fired()};
    for (const auto& each : nodes_) {
      now.nodes.push_back(each->status());
      now.nodes.back().running &= !each->is_leaving();
    }
    return now;
  });
}

program_set::record program_set::take_record() {
  return on_own_thread([this] {
    record_.misses = injector_.misses();
    record_.idle = tokens_.by_order.idle;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node]->has_untied_message()) {
        record_.with_untied_messages.insert(drill_.nodes.copies[node].runs.name);
      }
    }
    return std::exchange(record_, {});
  });
}

std::string program_set::output_of(std::size_t node) const {
  return nodes_[node]->output().text(std::bind_front(&server_list::without_passwords, &drill_.servers));
}

// NOLINTNEXTLINE(misc-no-recursion): it only sets its own timer
void program_set::supervise() {
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const node_status& status = nodes_[index]->status();
    const int exits = status.exits;
    const bool restarted = nodes_[index]->supervise();
    const auto node = sim::to_id<sim::node_id>(index);
    if (status.exits > exits && status.exit_code != 0) {
      note({.kind = &exited, .value = status.exit_code, .node = node});
    }
    // Do not record a restart after exit code 0: such a program is a job that is meant to run repeatedly.
    if (restarted && (status.exits == 0 || status.exit_code != 0)) {
      note({.kind = &sim::events::restarted, .node = node});
    }
  }
  tick_.expires_after(20ms);
  tick_.async_wait(
      [this](boost::system::error_code /*never_cancelled*/) { supervise(); });  // NOLINT(misc-no-recursion)
}

void program_set::note(const sim::event& what) {
  // Limit the number of events, as a program that retries without a pause would fill the memory.
  constexpr std::size_t most_events = 20'000;
  if (record_.events.size() < most_events || what.is(sim::events::fault)) {
    record_.events.push_back({what, clock::now()});
  }
}

treatment program_set::on_arrival(const call& what, const std::shared_ptr<caller>& from) {
  const wire_point& place = point_at(from->program(), what.from, what.name);
  if ((what.messages & ~poison_) != 0) {
    last_activity_ = clock::now();
  }
  const bool is_in_child = looks_for_children_ && from->is_child();
  for_each_message(what.messages, [&](sim::message_id about) {
    // Record a site only the first few times that a message passes a point. The sweep injects no fault at later passes.
    if (++passes_[{&place, about}] <= sim::deepest_occurrence) {
      note_site(what, {&place, about, from->id(), drill_.nodes.of_server(from->role()), {}, record_.events.size()},
                is_in_child);
    }
  });
  return injector_.on_arrival(what, place, from);
}

void program_set::note_site(const call& what, const sim::site& place, bool is_in_child) {
  const auto any_earlier = [&](const auto& test) {
    return std::ranges::any_of(record_.sites, [&](const sim::site& each) {
      return each.message == place.message && on_wire(each.at).program == on_wire(place.at).program && test(each);
    });
  };
  record_.facts.push_back(
      {.is_request = what.from == side::client,
       .is_delivery = is_delivery(what.name),
       .can_fail = what.can_fail,
       .is_in_child = is_in_child,
       .is_first = !any_earlier([](const sim::site& /*any*/) { return true; }),
       .is_first_at_server = !any_earlier([&](const sim::site& each) { return each.server == place.server; }),
       .follows_delivery = any_earlier([](const sim::site& each) { return on_wire(each.at).is_delivery(); })});
  record_.sites.push_back(place);
}

void program_set::on_forward(std::size_t node, const call& what) {
  injector_.on_forward(what, drill_.nodes.copies[node].runs.name);
  if (const sim::event_kind* kind = event_for(what)) {
    for (const message_set each : what.records.empty() ? std::vector{what.messages} : what.records) {
      for_each_message(each, [&](sim::message_id about) {
        note({.kind = kind, .message = about, .node = sim::to_id<sim::node_id>(node)});
      });
    }
  }
}

}  // namespace outboxlab::drill
