#include "drill/programs/programs.hpp"

#include <boost/asio/executor_work_guard.hpp>

#include "drill/programs/caller.hpp"

namespace outboxlab::drill {
namespace {

constexpr auto exited = sim::built_in({"exited", "exits with code {value}"});

}  // namespace

program_set::program_set(drill_context drill, const worker& place, std::vector<route> routes, const sim::plan* planned,
                         tracking_books books)
    : drill_(std::move(drill)),
      time_(*place.time),
      routes_(std::move(routes)),
      books_(std::move(books)),
      poison_(messages_of(planned != nullptr ? *planned : no_plan_, request_kind::poison)),
      injector_(planned != nullptr ? *planned : no_plan_, time_),
      log_(drill_.file.observe.follows_tokens()) {
  const bool is_setup = planned == nullptr;
  for (const program& each : drill_.nodes.copies) {
    // After `setup`, a server must get the chance to write its data to disk.
    node_place own{drill_.file,
                   time_,
                   place.networks.empty() ? nullptr : place.networks[nodes_.size()],
                   data_folder_for(nodes_.size(), is_setup),
                   is_setup && each.is == program::purpose::server ? SIGTERM : SIGKILL,
                   [ports = own_ports_](std::uint16_t port) { return ports->at(port).load(); }};
    nodes_.push_back(std::make_unique<program_node>(each, std::move(own), tracker_for(each)));
    own_ports_->at(std::stoul(nodes_.back()->status().port)) = true;
  }
  running_ = std::async(std::launch::async, [this] {
    const std::shared_ptr<void> watched = time_.watch_this_thread();
    const auto keep_running = asio::make_work_guard(io_);
    io_.run();
  });
}

program_set::~program_set() {
  io_.stop();
  running_.wait();
  time_.cancel_alarms();
  nodes_.clear();
}

std::unique_ptr<tracker> program_set::tracker_for(const program& runs) {
  if (runs.is == program::purpose::tool) {
    return std::make_unique<work_tracker>(unused_book_, runs.name, false);
  }
  if (drill_.file.observe.follows_tokens()) {
    return std::make_unique<token_tracker>(books_.tokens, runs.name);
  }
  return std::make_unique<work_tracker>(books_.work, runs.name, runs.is == program::purpose::workload);
}

std::filesystem::path program_set::data_folder_for(std::size_t node, bool is_setup) {
  if (drill_.nodes.copies[node].runs_once()) {
    return {};
  }
  std::filesystem::path saved = drill_.saved_data / drill_.nodes.copies[node].name;
  if (is_setup) {
    return saved;
  }
  std::filesystem::path own = (data_ ? *data_ : data_.emplace()).path() / std::to_string(node);
  copy(saved, own, std::filesystem::copy_options::recursive | std::filesystem::copy_options::copy_symlinks);
  return own;
}

void program_set::start(std::size_t node, const std::string& command) {
  on_own_thread([&] {
    for (const std::uint16_t port :
         nodes_[node]->connect({io_, routes_, std::bind_front(&program_set::hooks_for, this, node),
                                std::bind_front(&program_set::copy_for, this)})) {
      own_ports_->at(port) = true;
    }
    nodes_[node]->start(command);
  });
}

proxy_hooks program_set::hooks_for(std::size_t node, const route& way) {
  return {.on_arrival =
              [this, node, &way](const call& what, std::uint16_t client, std::uint16_t port) {
                return on_arrival(node, way, what, {client, port});
              },
          .on_forward = [this, node, &way](const call& what) { on_forward(node, way, what); },
          .after = std::bind_front(&program_set::after, this)};
}

// The copies that are listening take turns. If none is, the connection goes to one that will refuse it.
destination program_set::copy_for(const route& way) {
  std::vector<std::size_t> ready = way.copies;
  std::erase_if(ready, [this](std::size_t each) { return !nodes_[each]->status().listens; });
  return nodes_[ready.empty() ? way.copies.front() : ready[connections_to_programs_++ % ready.size()]]->entrance();
}

void program_set::after(sim::duration delay, std::function<void()> work) {
  time_.set_alarm(delay, [this, work = std::move(work)]() mutable { asio::post(io_, std::move(work)); });
}

void program_set::note_placed(sim::message_id request, const std::string& token) {
  on_own_thread([&] {
    books_.tokens.by_order.note_placed(set_of(request));
    // With `send.run`, the command's own requests open the messages.
    if (id_list ids; drill_.file.send.by != sending::way::run) {
      add_uuids(token, ids);
      books_.work.uuids[ids.front()] = books_.work.open_message();
    }
  });
}

program_set::snapshot program_set::look() {
  return on_own_thread([this] {
    supervise();
    snapshot now{{}, last_activity_, last_point_, injector_.calm_from(), injector_.faults_fired()};
    for (const auto& each : nodes_) {
      now.nodes.push_back(each->status());
      now.nodes.back().running &= !each->is_leaving();
    }
    return now;
  });
}

bool program_set::are_servers_up() {
  std::erase_if(restarting_, std::mem_fn(&server_part::is_back));
  return restarting_.empty();
}

program_set::record program_set::take_record() {
  return on_own_thread([this] {
    record taken{log_, injector_.misses(), books_};
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node]->messages().has_untied_message()) {
        taken.with_untied_messages.insert(drill_.nodes.copies[node].name);
      }
    }
    return taken;
  });
}

std::string program_set::output_of(std::size_t node) const {
  return nodes_[node]->output().text(std::bind_front(&server_list::without_passwords, &drill_.servers));
}

void program_set::supervise() {
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    const node_status& status = nodes_[index]->status();
    const int exits = status.exits;
    const bool restarted = nodes_[index]->supervise();
    const auto node = sim::to_id<sim::node_id>(index);
    if (status.exits > exits && status.exit_code != 0 && drill_.nodes.copies[index].is != program::purpose::tool) {
      note({.kind = &exited, .value = status.exit_code, .node = node});
    }
    // Do not record a restart after exit code 0: such a program is a job that is meant to run repeatedly.
    if (restarted && (status.exits == 0 || status.exit_code != 0)) {
      note({.kind = &sim::events::restarted, .node = node});
    }
  }
}

void program_set::note(const sim::event& what) {
  time_.note_activity();
  log_.add({what, time_.now()});
}

treatment program_set::on_arrival(std::size_t node, const route& way, const call& what,
                                  servers::loopback_connection connection) {
  const program& runs = drill_.nodes.copies[node];
  const wire_point& place = point_at(runs.name, what.from, what.name);
  const auto from = std::make_shared<caller>(*this, node, way, connection);
  time_.note_activity();
  if ((what.messages & ~poison_) != 0) {
    last_activity_ = time_.now();
    last_point_ = &place;
  }
  log_.add_sites(what, {.at = &place, .passer = sim::to_id<sim::node_id>(node), .server = way.node},
                 {.is_in_child = looks_for_children_ && from->is_child(),
                  .is_test_client = runs.is == program::purpose::workload && !way.copies.empty(),
                  .can_restart_server = way.restartable != nullptr || !way.copies.empty()},
                 from->repeatable_deliveries());
  const std::size_t events_before = log_.events.size();
  treatment treated = injector_.on_arrival(what, place, from);
  for (timed_event& fault : std::span(log_.events).subspan(events_before)) {
    fault.made = std::make_shared<const call>(what);
    fault.server = way.node;
  }
  return treated;
}

void program_set::on_forward(std::size_t node, const route& way, const call& what) {
  injector_.on_forward(what, drill_.nodes.copies[node].name);
  if (what.from == side::client) {
    std::ranges::for_each(way.copies, [&](std::size_t each) { nodes_[each]->messages().note_received(what.messages); });
  }
  const auto made = std::make_shared<const call>(what);
  for (const message_set each : what.records.empty() ? std::vector{what.messages} : what.records) {
    for_each_message(each, [&](sim::message_id about) {
      log_.add({{.message = about, .node = sim::to_id<sim::node_id>(node)}, time_.now(), made, way.node});
    });
  }
}

}  // namespace outboxlab::drill
