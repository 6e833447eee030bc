#pragma once

#include <atomic>

#include "drill/programs/programs.hpp"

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
  /// Whether every request has been answered, and none that should commit has failed.
  [[nodiscard]] bool has_succeeded() const { return all_answered() && outrun() == 0 && !first_refusal(); }
  /// The requests that were refused while a concurrent request with the same key succeeded, as with optimistic locking.
  [[nodiscard]] message_set outrun() const;
  /// The error of the first request that failed although it should have committed. Requests in `outrun` do not count.
  /// Call it after all requests are answered.
  [[nodiscard]] std::optional<std::string> first_refusal() const;

 private:
  /// A request's error; nullopt if the request succeeded.
  using answer = std::optional<std::string>;

  /// Does the work on a new thread, in the network of `node` if one is given. The clock does not jump while it is busy.
  std::future<answer> in_background(std::optional<std::size_t> node, std::function<answer()> work);
  std::future<answer> post(std::size_t node, const std::string& body, const sim::request& work,
                           const std::string& token);
  std::future<answer> run(std::size_t node, const std::string& command);
  void publish(const std::string& body, const sim::request& work, const std::string& token);

  const worker& servers_;
  program_set& programs_;
  std::atomic<bool> given_up_ = false;
  /// Each of these interrupts a request that is waiting for its answer.
  std::vector<std::function<void()>> interrupts_;
  std::vector<std::pair<sim::request, std::shared_future<answer>>> sent_;
};

}  // namespace outboxlab::drill
