#include "drill/runner/program_node.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <ranges>

#include "servers/process/ports.hpp"

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;

environment environment_for(const program& runs, const std::string& port, const std::vector<attachment>& attachments) {
  environment given = servers::inherited_environment();
  given["PORT"] = port;
  for (const attachment& each : attachments) {
    std::ranges::for_each(each.unset, [&given](const std::string& name) { given.erase(name); });
    for (const auto& [name, value] : each.variables) {
      given[name] = value;
    }
  }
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

program_node::program_node(asio::io_context& io, const node_table::program_copy& role, std::filesystem::path folder,
                           const std::vector<endpoint>& endpoints, token_book& tokens, const hook_maker& hooks_for)
    : role_(role),
      folder_(std::move(folder)),
      status_{.port = servers::free_ports(1).front()},
      tracker_(tokens, role.runs.name) {
  for (const endpoint& each : endpoints) {
    const std::size_t server = proxies_.size();
    proxy_hooks hooks = hooks_for(server);
    hooks.make_codec = [this, server] { return attachments_[server].make_codec(); };
    program_link link{{}, tracker_, status_.traffic};
    proxies_.emplace_back();
    for (const server_address& address : each.addresses) {
      link.proxy_ports.push_back(proxies_.back().emplace_back(std::make_unique<proxy>(io, address, hooks))->port());
    }
    attachments_.push_back(each.attach(link));
  }
  variables_ = environment_for(role.runs, status_.port, attachments_);
}

void program_node::start(const std::string& command) {
  status_.traffic.has_talked = status_.traffic.consumes = false;
  life_ = std::make_shared<program_life>(servers::in_shell(command, folder_, variables_), output_);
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
    // The start command has exited. Any remaining process is either the program, now in the background, or a leftover
    // helper. Assume that it is the program if no server has been used yet, or if a connection is still open.
    is_in_background_ = !life_->processes().empty() && (!status_.traffic.has_talked || has_open_connection());
  }
  return is_in_background_ ? life_->last_exit_code() : life_->exit_code();
}

bool program_node::has_open_connection() const {
  return std::ranges::any_of(proxies_ | std::views::join, [](const std::unique_ptr<proxy>& each) {
    return std::ranges::any_of(each->client_ports(), [&each](std::uint16_t client) {
      return servers::client_socket_of({client, each->port()}).has_value();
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

}  // namespace outboxlab::drill
