#pragma once

#include "drill/programs/programs.hpp"

namespace outboxlab::drill {

/// The copy of a program that has made a call, on one connection to one of its servers. Use it on the proxies' thread.
class caller final : public victim {
 public:
  caller(program_set& all, std::size_t node, const route& way, servers::loopback_connection connection)
      : all_(all), node_(node), way_(way), connection_(connection) {}

  /// Whether a process other than the program's main one has made the call.
  [[nodiscard]] bool is_child() const {
    return life() && !life()->children_holding(socket(), may_be_inherited()).empty();
  }

  bool kill() override { return own().kill(); }
  bool kill_children() override { return life() && life()->kill_children_holding(socket(), may_be_inherited()); }
  bool terminate() override { return own().terminate(socket(), all_.drill_.file.bounds.longest); }
  bool pause(sim::duration length) override;
  void cut_off(sim::duration length) override;
  bool restart_server() override;
  bool deliver_again(sim::message_id message) override;
  [[nodiscard]] bool is_connected() const override { return socket().has_value(); }
  void record(sim::event what) override;

  /// The messages for which `deliver_again` can work.
  [[nodiscard]] message_set repeatable_deliveries() const;

 private:
  [[nodiscard]] program_node& own() const { return *all_.nodes_[node_]; }
  [[nodiscard]] const std::shared_ptr<program_life>& life() const { return own().life(); }
  [[nodiscard]] client_socket socket() const { return own().socket_of(connection_); }
  [[nodiscard]] std::vector<std::size_t> all_copies() const {
    return all_.drill_.nodes.copies_of(all_.drill_.nodes.copies[node_].name);
  }

  /// Whether a forked child may be using a connection that its parent opened. That is common for a database connection.
  /// It is rare for a broker connection, because the parent keeps reading from that connection.
  [[nodiscard]] bool may_be_inherited() const { return way_.target.role == server_role::database; }

  program_set& all_;
  std::size_t node_;
  const route& way_;
  servers::loopback_connection connection_;
};

}  // namespace outboxlab::drill
