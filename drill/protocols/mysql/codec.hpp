#pragma once

#include "drill/proxy/codec.hpp"

namespace outboxlab::drill::mysql {

inline constexpr const char* replicated_rows = "replicated rows";

/// `on_reply` is called whenever the server has answered a statement. The tracker and the notes must outlive the codec.
std::unique_ptr<codec> make_codec(
    tracker& messages, traffic_notes& notes, const std::string& host = "", std::function<void()> on_reply = [] {});

}  // namespace outboxlab::drill::mysql
