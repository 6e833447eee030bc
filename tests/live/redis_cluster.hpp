#pragma once

#include <hiredis/hiredis.h>

#include <deque>

#include "model/families/redis/cluster.hpp"
#include "servers/process/ports.hpp"
#include "servers/process/scratch_folder.hpp"
#include "servers/process/server_process.hpp"

namespace outboxlab::tests {

class redis_connection {
 public:
  explicit redis_connection(const std::string& port);

  [[nodiscard]] bool connected() const { return context_->err == 0; }
  model::redis::reply ask(const model::redis::command& words);

 private:
  std::unique_ptr<redisContext, decltype(&redisFree)> context_;
};

/// Three throwaway masters on loopback, with the slots divided as in the model.
class redis_cluster {
 public:
  static bool installed();
  redis_cluster();

  [[nodiscard]] const std::string& port_of(std::size_t node) const { return ports_[node]; }

  void erase_keys();
  /// The next functions are the steps that move a slot from the first node to the second.
  void begin_migration(model::redis::slot moved);
  void migrate(const std::string& key);
  void finish_migration(model::redis::slot moved);

 private:
  model::redis::reply admin(std::size_t node, const model::redis::command& words);

  servers::scratch_folder folder_;
  std::vector<std::string> ports_;
  std::deque<servers::server_process> servers_;
  std::vector<redis_connection> admins_;
};

}  // namespace outboxlab::tests
