#pragma once

#include <string>

#include "live/runtime/vocabulary.hpp"
#include "model/broker/ports.hpp"

namespace outboxlab::live {

/// A message, with its failed attempts, as the real servers store it.
std::string payload_of(const message& given, std::uint32_t attempts = 0);

/// The reverse. The lane is the key's.
delivery read_payload(const std::string& text);

}  // namespace outboxlab::live
