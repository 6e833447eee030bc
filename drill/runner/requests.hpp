#pragma once

#include <atomic>

#include "drill/runner/programs.hpp"

namespace outboxlab::drill {

/// Places a run's business requests, in the way that [send] says.
class request_sender {
 public:
  request_sender(const worker& servers, program_set& programs) : servers_(servers), programs_(programs) {}
  request_sender(const request_sender&) = delete;
  request_sender& operator=(const request_sender&) = delete;
  /// Gives up the requests that have had no answer.
  ~request_sender();

  /// Does not wait for the answer.
  void send(const sim::request& work, const std::string& token);
  [[nodiscard]] bool all_answered() const;
  /// The requests that were refused while one of the same key, sent at the same time, was taken. A service with
  /// optimistic locking does that.
  [[nodiscard]] message_set outrun() const;
  /// Once all are answered: what went wrong with the first other request that should have committed, if anything did.
  [[nodiscard]] std::optional<std::string> first_refusal() const;

 private:
  /// What went wrong, if anything.
  using answer = std::optional<std::string>;

  answer post(const std::string& port, const std::string& body, const sim::request& work, const std::string& token);
  answer run(std::size_t node, const std::string& command);
  void publish(const std::string& body, const sim::request& work, const std::string& token);

  const worker& servers_;
  program_set& programs_;
  std::atomic<bool> given_up_ = false;
  std::vector<std::pair<sim::request, std::shared_future<answer>>> sent_;
};

}  // namespace outboxlab::drill
