#pragma once

#include <string>
#include <vector>

namespace outboxlab::cli {

/// The processes that an MPI launcher has started together; without one, this process alone.
class cluster {
 public:
  /// Throws `input_error` under a launcher if the program was built without MPI.
  cluster();
  cluster(const cluster&) = delete;
  cluster& operator=(const cluster&) = delete;
  /// Leaving by an exception ends every process, as the others would wait for ever.
  ~cluster();

  [[nodiscard]] bool launched() const { return launched_; }
  [[nodiscard]] std::size_t rank() const { return static_cast<std::size_t>(rank_); }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(size_); }
  [[nodiscard]] bool leads() const { return rank_ == 0; }

  /// Every process gets the leader's text.
  [[nodiscard]] std::string broadcast(std::string text) const;

  /// The leader gets the text of each other process.
  [[nodiscard]] std::vector<std::string> gather(const std::string& text) const;

 private:
  bool launched_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace outboxlab::cli
