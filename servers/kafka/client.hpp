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

/// Like a killed process, a consumer does not tell its group that it is leaving.
void destroy_client(rd_kafka_t* gone);

using client = owned<rd_kafka_t, destroy_client>;
using partition_list = owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using polled_message = owned<rd_kafka_message_t, rd_kafka_message_destroy>;
using api_error = owned<rd_kafka_error_t, rd_kafka_error_destroy>;
using metadata = owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;

/// By librdkafka's names.
using properties = std::map<std::string, std::string>;

inline constexpr int longest_call_ms = 30'000;

/// `adjust` may set callbacks.
client make_client(rd_kafka_type_t type, const std::string& brokers, properties settings,
                   const std::function<void(rd_kafka_conf_t*)>& adjust = {});

/// Of one topic, or with no name of all. Null if no broker answers in time.
metadata metadata_of(rd_kafka_t* by, const std::string& topic = "", int patience_ms = longest_call_ms);

/// Only queues it. `mark` comes back with its delivery report.
rd_kafka_resp_err_t produce(rd_kafka_t* by, const record& sent, void* mark);
record record_of(const rd_kafka_message_t& given);

/// Each throws for an error.
void require(rd_kafka_resp_err_t status);
void require(rd_kafka_error_t* error);

}  // namespace outboxlab::servers::kafka
