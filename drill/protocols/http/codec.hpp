#pragma once

#include "drill/proxy/codec.hpp"

namespace outboxlab::drill::http {

/// Makes the codec for a connection to the program or server `host`. If the connection does not carry HTTP/1, the codec
/// treats it as plain TCP. The tracker and the notes must outlive the codec.
std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, const std::string& host);

/// Makes the codec for a connection to the fake outside API. All its calls have one name, and none is made to fail.
std::unique_ptr<codec> make_outside_codec(tracker& messages, traffic_notes& notes);

}  // namespace outboxlab::drill::http
