#pragma once

#include "drill/proxy/codec.hpp"

namespace outboxlab::drill::http {

/// The tracker and the notes must outlive the codec.
std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes);

}  // namespace outboxlab::drill::http
