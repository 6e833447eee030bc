#pragma once

#include "drill/proxy/codec.hpp"

namespace outboxlab::drill::postgres {

/// The tracker and the notes must outlive the codec.
std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, const std::string& host = "");

}  // namespace outboxlab::drill::postgres
