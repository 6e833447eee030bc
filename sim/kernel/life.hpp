#pragma once

#include <boost/asio/execution_context.hpp>
#include <memory>
#include <vector>

#include "sim/core/awaitable.hpp"

namespace outboxlab::sim {

class node;

/// A node from one start to its next crash: the memory that the crash loses.
class life {
 public:
  explicit life(node& owner) : node_(owner) {}

  [[nodiscard]] node& owner() const { return node_; }
  [[nodiscard]] bool alive() const { return alive_; }

  /// Runs `work` on this life's executor. An exception that escapes it ends the simulation, as `misuse`.
  void launch(awaitable<void> work);

  void keep(std::shared_ptr<void> memory) { memory_.push_back(std::move(memory)); }

  /// From here on, whatever is given to this life's executor is destroyed without being run.
  void end() { alive_ = false; }

  /// Frees the memory, and the waiters of Asio's own objects such as channels.
  void release();

  /// Made on demand: only Asio's I/O objects ask for it.
  asio::execution_context& context();

 private:
  node& node_;
  bool alive_ = true;
  std::vector<std::shared_ptr<void>> memory_;
  struct closable_context : asio::execution_context {
    using execution_context::shutdown;
  };
  std::unique_ptr<closable_context> context_;
};

}  // namespace outboxlab::sim
