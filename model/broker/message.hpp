#pragma once

#include "model/settings/vocabulary.hpp"

namespace outboxlab::model {

enum class flaw : std::uint8_t { none, poison, unpublishable };

struct message {
  message_id id{};
  key_id key{};
  /// The business request that the message is about. A client's retry gives one request a second message.
  message_id business{};
  /// The key's version, which rises with each change to the key.
  std::uint32_t version = 0;
  flaw defect = flaw::none;
  std::uint8_t topic = 0;
};

}  // namespace outboxlab::model
