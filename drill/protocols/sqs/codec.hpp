#pragma once

#include <nlohmann/json.hpp>

#include "drill/proxy/codec.hpp"

namespace outboxlab::drill::sqs {

/// What the codecs of all programs share with one server.
struct sqs_memory {
  /// Calls an action on a queue, as the lab. Throws if the server refuses.
  std::function<nlohmann::json(const std::string&, const std::string&, nlohmann::json)> call = {};
  /// Is told of each ReceiveMessage or change of visibility: the queue, whether the application has made the call, and
  /// the visibility timeout that it sets.
  std::function<void(const std::string&, bool, sim::duration)> on_consumer =
      [](const std::string& /*queue*/, bool /*by_application*/, sim::duration /*visibility*/) {};
  /// Is given the bytes of each request.
  std::function<void(std::string_view)> on_request = [](std::string_view /*bytes*/) {};

  // Only the proxies' thread uses the other members.

  /// The messages of each receipt handle.
  std::map<std::string, message_set> receipts = {};
  /// For each copy that the lab has sent: its message id, and the original's, which programs must see instead.
  std::map<std::string, std::string> original_ids = {};
};

/// The first three arguments must outlive the codec.
std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, sqs_memory& memory,
                                  bool is_application = true);

}  // namespace outboxlab::drill::sqs
