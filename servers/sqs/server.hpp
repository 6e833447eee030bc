#pragma once

#include <nlohmann/json.hpp>

#include "servers/process/server_process.hpp"
#include "servers/sqs/http_message.hpp"

namespace outboxlab::servers::sqs {

/// The number of the only account. It is the one that LocalStack and ElasticMQ have.
inline constexpr const char* account = "000000000000";

/// A throwaway server of moto, which stands in for SQS. It listens only on a Unix socket in a private folder.
class moto_server {
 public:
  /// Throws `input_error` if moto is not installed.
  static std::filesystem::path program();

  /// Starts the server, and waits until it is up.
  moto_server(std::string region, const confinements& confined_by, const progress& report);

  [[nodiscard]] std::filesystem::path socket() const { return folder_.path() / "socket"; }

  // Any thread may call the functions below.

  /// Removes everything that the server holds.
  void reset() const;
  /// Sends the bytes of a request, and returns the response.
  http_message exchange(std::string_view request) const;
  /// Calls an action of SQS on a queue. Throws if the server refuses.
  nlohmann::json call(const std::string& action, const std::string& queue, nlohmann::json arguments) const;

 private:
  std::string region_;
  scratch_folder folder_;
  server_process process_;
};

}  // namespace outboxlab::servers::sqs
