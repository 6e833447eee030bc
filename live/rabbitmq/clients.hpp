#pragma once

#include "live/rabbitmq/topic.hpp"
#include "live/runtime/channel.hpp"
#include "model/broker/ports.hpp"

/// The broker's ports on real RabbitMQ.
namespace outboxlab::live::rabbitmq {

std::unique_ptr<producer> connect_producer(const link& via, const topic& queues, const design& config,
                                           const sim::operation& publish);
std::unique_ptr<subscription> subscribe(const link& via, topic& queues, const design& config, std::uint16_t group);

}  // namespace outboxlab::live::rabbitmq
