#pragma once

#include <string>

#include "live/runtime/vocabulary.hpp"
#include "model/broker/ports.hpp"

namespace outboxlab::live {

/// Encodes a message and its number of failed attempts as the text that the real servers store.
std::string payload_of(const message& given, std::uint32_t attempts = 0);

/// Decodes the text that `payload_of` made. The delivery's lane is the message's key.
delivery read_payload(const std::string& text);

}  // namespace outboxlab::live
