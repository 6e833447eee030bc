#pragma once

#include <atomic>

#include "drill/runner/programs.hpp"

namespace outboxlab::drill {

/// Sends a run's business requests, in the way that [send] says.
class request_sender {
 public:
  request_sender(const worker& servers, program_set& programs) : servers_(servers), programs_(programs) {}
  request_sender(const request_sender&) = delete;
  request_sender& operator=(const request_sender&) = delete;
  /// Abandons the requests that have had no answer.
  ~request_sender();

  /// Sends a request in the background. It waits for the answer only if the file uses `send.publish`.
  void send(const sim::request& work, const std::string& token);
  [[nodiscard]] bool all_answered() const;
  /// The requests that were refused while a concurrent request with the same key succeeded, as with optimistic locking.
  [[nodiscard]] message_set outrun() const;
  /// The error of the first request that failed although it should have committed. Requests in `outrun` do not count.
  /// Call it after all requests are answered.
  [[nodiscard]] std::optional<std::string> first_refusal() const;

 private:
  /// A request's error; nullopt if the request succeeded.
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
