#pragma once

#include <librdkafka/rdkafka.h>

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "servers/kafka/record.hpp"

namespace outboxlab::servers::kafka {

/// Calls one of librdkafka's functions to destroy an object.
template <auto Destroy>
struct destroying {
  void operator()(auto* object) const { Destroy(object); }
};
template <class Object, auto Destroy>
using owned = std::unique_ptr<Object, destroying<Destroy>>;

/// Destroys a client. A consumer does not notify its group, so the group sees the same as after a killed process.
void destroy_client(rd_kafka_t* gone);

using client = owned<rd_kafka_t, destroy_client>;
using partition_list = owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using polled_message = owned<rd_kafka_message_t, rd_kafka_message_destroy>;
using api_error = owned<rd_kafka_error_t, rd_kafka_error_destroy>;
using metadata = owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;

/// A client's configuration, with librdkafka's property names.
using properties = std::map<std::string, std::string>;

inline constexpr int longest_call_ms = 30'000;

/// Makes a producer or a consumer. `adjust` may change the configuration first, for example to set callbacks.
client make_client(rd_kafka_type_t type, const std::string& brokers, properties settings,
                   const std::function<void(rd_kafka_conf_t*)>& adjust = {});

/// Fetches the metadata of one topic, or of all topics if `topic` is empty. Returns null if no broker answers in time.
metadata metadata_of(rd_kafka_t* by, const std::string& topic = "", int patience_ms = longest_call_ms);

/// Queues a record for sending, and does not wait. The record's delivery report carries `mark`.
rd_kafka_resp_err_t produce(rd_kafka_t* by, const record& sent, void* mark);
record record_of(const rd_kafka_message_t& given);

/// Both overloads throw `std::runtime_error` if they are given an error.
void require(rd_kafka_resp_err_t status);
void require(rd_kafka_error_t* error);

}  // namespace outboxlab::servers::kafka
