#include "drill/runner/program_node.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <ranges>

namespace outboxlab::live::drill {
namespace {

using namespace std::chrono_literals;

environment addresses_for(const venue& where, const program_node& node) {
  const auto port_to = [&node](server_kind server) { return node.proxies_to(server).front()->port(); };
  const drill_servers& servers = where.servers;
  const std::string name = servers.name_of(where.lane);
  const std::string database_port = std::to_string(port_to(server_kind::database));
  const std::string user = percent_encoded(servers.database_user);
  const std::string password = percent_encoded(servers.database_password);
  environment given{
      {"DATABASE_URL", fmt::format("postgresql://{}:{}@127.0.0.1:{}/{}", user, password, database_port, name)},
      {"JDBC_URL",
       fmt::format("jdbc:postgresql://127.0.0.1:{}/{}?user={}&password={}", database_port, name, user, password)},
      {"PGHOST", "127.0.0.1"},
      {"PGPORT", database_port},
      {"PGUSER", servers.database_user},
      {"PGPASSWORD", servers.database_password},
      {"PGDATABASE", name},
      {"PGSSLMODE", "disable"},
      {"PORT", node.status().port}};
  if (servers.broker) {
    given["AMQP_URL"] = servers.broker->url("127.0.0.1", port_to(server_kind::broker), name);
  } else {
    given["KAFKA_BROKERS"] = fmt::format("127.0.0.1:{}", port_to(server_kind::broker));
  }
  if (where.external_port) {
    given["EXTERNAL_URL"] = fmt::format("http://127.0.0.1:{}", port_to(server_kind::external));
  }
  return given;
}

environment environment_for(const program& runs, environment given) {
  environment inherited = inherited_environment();
  // These would lead libpq past the proxy.
  inherited.erase("PGHOSTADDR");
  inherited.erase("PGSERVICE");
  given.merge(inherited);
  environment all = given;
  for (auto [name, value] : runs.env) {
    for (const auto& [known, text] : given) {
      boost::replace_all(value, "${" + known + "}", text);
    }
    all[name] = value;
  }
  return all;
}

}  // namespace

program_node::program_node(wire::asio::io_context& io, const cast::member& role, const venue& where,
                           wire::token_book& tokens, const hook_maker& hooks_for)
    : role_(role),
      folder_(where.file.folder),
      status_{.port = free_ports(1).front()},
      recogniser_(tokens, role.runs.name) {
  const auto add_proxy = [&](server_kind server, const wire::server_address& address, auto make_tap) {
    wire::proxy_hooks hooks = hooks_for(server);
    hooks.make_tap = [this, make_tap] { return make_tap(recogniser_, status_.traffic); };
    return proxies_.at(sim::number(server))
        .emplace_back(std::make_unique<wire::proxy>(io, address, std::move(hooks)))
        ->port();
  };
  add_proxy(server_kind::database, where.servers.database_address, wire::postgres_tap);
  const auto broker_tap = [this, on_kafka = where.file.kafka.has_value()](wire::recogniser& messages,
                                                                          wire::traffic_notes& notes) {
    return on_kafka ? kafka_tap(messages, notes, kafka_) : amqp_tap(messages, notes);
  };
  for (const auto& [id, address] : where.servers.brokers_of(where.lane)) {
    kafka_.directory.proxy_ports[static_cast<std::uint64_t>(id)] = add_proxy(server_kind::broker, address, broker_tap);
  }
  if (where.external_port) {
    add_proxy(server_kind::external, wire::address_of("127.0.0.1", std::to_string(*where.external_port)),
              wire::http_tap);
  }
  variables_ = environment_for(role.runs, addresses_for(where, *this));
}

void program_node::start(const std::string& command) {
  status_.traffic.has_talked = status_.traffic.consumes = false;
  life_ = std::make_shared<program_life>(command, folder_, variables_, output_);
  status_.running = true;
}

bool program_node::supervise() {
  if (life_ && grace_ends_) {
    if (life_->has_obeyed_sigterm() || clock::now() >= *grace_ends_) {
      kill();
    }
  } else if (const std::optional<int> code = exit_code()) {
    status_.exit_code = *code;
    note_end(50ms * (1 << std::min(status_.exits++, 4)));
  }
  const bool due = restart_at_ && clock::now() >= *restart_at_;
  if (due) {
    restart_at_.reset();
    start(role_.runs.run.text);
  }
  return due;
}

std::optional<int> program_node::exit_code() {
  if (!life_) {
    return std::nullopt;
  }
  if (!is_in_background_ && life_->exit_code() == 0 && !role_.runs_once) {
    // A start script has left the program in the background, or else the program has left a helper there.
    is_in_background_ = !life_->processes().empty() && (!status_.traffic.has_talked || has_open_connection());
  }
  return is_in_background_ ? life_->last_exit_code() : life_->exit_code();
}

bool program_node::has_open_connection() const {
  return std::ranges::any_of(proxies_ | std::views::join, [](const std::unique_ptr<wire::proxy>& each) {
    return std::ranges::any_of(each->client_ports(), [&each](std::uint16_t client) {
      return client_socket_of({client, each->port()}).has_value();
    });
  });
}

bool program_node::kill() {
  const bool was_running = life_ && !life_->last_exit_code();
  if (life_) {
    note_end(100ms);
  }
  return was_running;
}

void program_node::note_end(sim::duration restart_after) {
  life_.reset();
  grace_ends_.reset();
  is_in_background_ = status_.running = false;
  if (!role_.runs_once) {
    restart_at_ = clock::now() + restart_after;
  }
}

bool program_node::terminate(loopback_connection active, sim::duration grace) {
  const bool is_sent = life_ && life_->terminate(active);
  if (is_sent) {
    grace_ends_ = clock::now() + grace;
  }
  return is_sent;
}

}  // namespace outboxlab::live::drill
