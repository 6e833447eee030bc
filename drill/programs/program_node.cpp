#include "drill/programs/program_node.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "servers/process/ports.hpp"

namespace outboxlab::drill {

using namespace std::chrono_literals;

bool takes_requests(const program& runs, const drill_file& file) {
  return !runs.address.ports.empty() || (file.send.by == sending::way::to && runs.name == file.send.target.text);
}

program_node::program_node(const program& runs, node_place place, std::unique_ptr<tracker> messages)
    : runs_(runs), place_(std::move(place)), tracker_(std::move(messages)) {
  const bool has_own_port = place_.network && !runs.address.ports.empty();
  status_.port = has_own_port ? std::to_string(runs.address.ports.front()) : servers::free_ports(1).front();
}

std::vector<std::uint16_t> program_node::connect(const program_links::setting& links) {
  if (!links_) {
    links_.emplace(links, runs_, place_.network.get(), *tracker_, status_.traffic);
  }
  std::vector<std::uint16_t> ports;
  std::ranges::transform(links_->all_proxies(), std::back_inserter(ports), &proxy::port);
  return ports;
}

environment program_node::variables() const {
  environment given = servers::inherited_environment();
  given["PORT"] = status_.port;
  if (!place_.data_folder.empty()) {
    given["DRILL_DATA_DIR"] = place_.data_folder;
  }
  links_->add_addresses(given);
  environment all = given;
  for (auto [name, value] : runs_.env) {
    for (const auto& [known, text] : given) {
      boost::replace_all(value, "${" + known + "}", text);
    }
    all[name] = value;
  }
  return all;
}

void program_node::start(const std::string& command) {
  status_.traffic.has_talked = status_.traffic.consumes = status_.listens = false;
  tracker_->note_start();
  servers::command started = servers::in_shell(command, place_.file.folder, variables());
  started.stop_signal = place_.stop_signal;
  started.confined_by = place_.time.confinements_for({runs_.name, true, place_.network ? nullptr : place_.is_own_port});
  if (place_.network) {
    started.confined_by.insert(started.confined_by.begin(), place_.network);
  }
  life_ = std::make_shared<program_life>(started, output_);
  status_.running = true;
  place_.time.note_activity();
}

bool program_node::supervise() {
  if (life_ && grace_ends_) {
    if (life_->has_obeyed_sigterm() || place_.time.now() >= *grace_ends_) {
      kill();
    }
  } else if (const std::optional<int> code = exit_code()) {
    status_.exit_code = *code;
    note_end(pause_after_exit());
    ++status_.exits;
  } else if (life_ && !status_.listens && takes_requests(runs_, place_.file)) {
    in_own_network([this] { status_.listens = servers::accepts_connections(status_.port); });
  }
  if (life_ && (status_.traffic.has_talked || status_.listens) && std::exchange(is_restarting_, false)) {
    status_.has_starved_in_restart |= life_->is_starved();
  }
  const bool due = restart_at_ && place_.time.now() >= *restart_at_;
  if (due) {
    restart_at_.reset();
    start(runs_.run.text);
    is_restarting_ = true;
  }
  return due;
}

std::optional<int> program_node::exit_code() {
  if (!life_) {
    return std::nullopt;
  }
  if (!is_in_background_ && life_->exit_code() == 0 && !runs_.runs_once()) {
    // The start command has exited. Any remaining process is either the program, now in the background, or a leftover
    // helper. Assume that it is the program if no server has been used yet, or if a connection is still open.
    is_in_background_ = !life_->processes().empty() && (!status_.traffic.has_talked || has_open_connection());
  }
  return is_in_background_ ? life_->last_exit_code() : life_->exit_code();
}

bool program_node::has_open_connection() const {
  return std::ranges::any_of(links_->all_proxies(), [this](const proxy* each) {
    return std::ranges::any_of(each->connections(), [this](const auto& ports) {
      return socket_of({ports.first, ports.second}).has_value();
    });
  });
}

// The pause doubles with each exit, as under Docker. Each start costs real time, so the limit is higher on a virtual
// clock.
sim::duration program_node::pause_after_exit() const {
  const sim::duration longest =
      place_.time.is_virtual() ? std::clamp<sim::duration>(place_.file.bounds.longest / 8, 800ms, 1min) : 800ms;
  return std::min<sim::duration>(50ms * (1 << std::min(status_.exits, 11)), longest);
}

void program_node::in_own_network(const std::function<void()>& work) const {
  if (place_.network) {
    place_.network->run_inside(work);
  } else {
    work();
  }
}

client_socket program_node::socket_of(servers::loopback_connection connection) const {
  client_socket found;
  in_own_network([&] { found = client_socket_of(connection); });
  return found;
}

destination program_node::entrance() const {
  return {
      asio::ip::tcp::endpoint(asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(std::stoi(status_.port))),
      place_.network ? std::bind_front(&private_network::socket_inside, place_.network) : socket_maker()};
}

bool program_node::kill() {
  const bool was_running = life_ && !life_->last_exit_code();
  if (life_) {
    // A workload that a fault has killed has not succeeded.
    status_.exit_code = runs_.runs_once() ? 128 + SIGKILL : status_.exit_code;
    note_end(100ms);
  }
  return was_running;
}

void program_node::note_end(sim::duration restart_after) {
  life_.reset();
  grace_ends_.reset();
  is_in_background_ = status_.running = status_.listens = false;
  place_.time.note_activity();
  if (!runs_.runs_once()) {
    restart_at_ = place_.time.now() + restart_after;
  }
}

bool program_node::terminate(client_socket active, sim::duration grace) {
  const bool is_sent = life_ && life_->terminate(active);
  if (is_sent) {
    grace_ends_ = place_.time.now() + grace;
  }
  return is_sent;
}

}  // namespace outboxlab::drill
