#pragma once

#include <boost/asio/execution_context.hpp>
#include <memory>
#include <vector>

#include "sim/core/awaitable.hpp"

namespace outboxlab::sim {

class node;

/// A node from one start to its next crash. It owns the memory that the crash loses.
class life {
 public:
  explicit life(node& owner) : node_(owner) {}

  [[nodiscard]] node& owner() const { return node_; }
  [[nodiscard]] bool alive() const { return alive_; }

  /// Runs `work` on this life's executor. If `work` throws, the simulation ends with `misuse`.
  void launch(awaitable<void> work);

  void keep(std::shared_ptr<void> memory) { memory_.push_back(std::move(memory)); }

  /// Ends the life. Any work given to its executor afterwards is destroyed without being run.
  void end() { alive_ = false; }

  /// Frees the life's memory, and the coroutines that wait on Asio's own objects, such as channels.
  void release();

  /// The life's Asio context. It is created on first use, because only Asio's I/O objects need it.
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
