#pragma once

#include "drill/protocols/rabbitmq/queue_book.hpp"
#include "drill/proxy/codec.hpp"

namespace outboxlab::drill::rabbitmq {

inline constexpr const char* publish_call = "basic.publish";
inline constexpr const char* delivery_call = "basic.deliver";

using publisher = std::function<void(const amqp_message&)>;

/// The referenced objects must outlive the codec. The `duplicate` fault calls `publish` to deliver a message again.
std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, queue_book& queues, publisher publish = {},
                                  bool is_application = true);

}  // namespace outboxlab::drill::rabbitmq
