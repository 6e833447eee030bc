#pragma once

#include "model/families/redis/cluster.hpp"
#include "model/families/redis/design.hpp"
#include "model/settings/vocabulary.hpp"
#include "sim/net/channel.hpp"

namespace outboxlab::model::redis {

std::string counter_name(key_id key, const design& config);
std::string stream_name(key_id key, const design& config);

/// Runs the cluster on the first nodes of the simulation. A crash closes connections and loses no data.
class servers {
 public:
  /// The server's end of a connection. A late request keeps this object alive after the client has gone.
  struct connection {
    session state;
    /// The node's incarnation when it first saw the connection. If the node restarts, the connection fails.
    std::optional<std::uint32_t> incarnation = {};
  };

  servers(sim::scheduler& scheduler, const design& config) : scheduler_(scheduler), design_(config) {}

  [[nodiscard]] sim::node& host(std::size_t node) const;

  /// Runs a pipeline of commands for one transaction, and gives the reply to the last.
  result<reply> serve(connection& on, std::span<const command> pipeline, const sim::request& work);

  /// Moves the slot of a key's counter to the next node: the counter at once, and the rest after `length`.
  void migrate(key_id key, duration length);

  [[nodiscard]] std::vector<std::string> evidence(key_id key) const;

 private:
  reply execute(session& on, const command& given, const sim::request& work);

  sim::scheduler& scheduler_;
  const design& design_;
  cluster cluster_;
};

}  // namespace outboxlab::model::redis
