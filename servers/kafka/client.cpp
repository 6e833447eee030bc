#include "servers/kafka/client.hpp"

#include <array>
#include <future>
#include <stdexcept>
#include <thread>

namespace outboxlab::servers::kafka {

void destroy_client(rd_kafka_t* gone) {
  // librdkafka sometimes leaks a reference, and this call then hangs. So wait only 5 s, and then leak the client.
  std::packaged_task<void()> destroy([gone] { rd_kafka_destroy_flags(gone, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE); });
  const std::future<void> destroyed = destroy.get_future();
  std::thread(std::move(destroy)).detach();
  destroyed.wait_for(std::chrono::seconds(5));
}

client make_client(rd_kafka_type_t type, const std::string& brokers, properties settings,
                   const std::function<void(rd_kafka_conf_t*)>& adjust) {
  // Shorten librdkafka's waits. Its defaults reduce the broker's load, but are too slow for a run of a few seconds.
  settings.insert({{"bootstrap.servers", brokers},
                   {"log_level", "0"},
                   {"socket.nagle.disable", "true"},
                   {"reconnect.backoff.ms", "10"},
                   {"enable.sparse.connections", "false"}});
  settings.merge(type == RD_KAFKA_PRODUCER ? properties{{"linger.ms", "0"}, {"retry.backoff.ms", "10"}}
                                           : properties{{"fetch.wait.max.ms", "20"},
                                                        {"fetch.error.backoff.ms", "10"},
                                                        {"enable.auto.commit", "false"},
                                                        {"auto.offset.reset", "earliest"}});
  std::array<char, 512> why{};
  owned<rd_kafka_conf_t, rd_kafka_conf_destroy> config(rd_kafka_conf_new());
  for (const auto& [name, value] : settings) {
    if (rd_kafka_conf_set(config.get(), name.c_str(), value.c_str(), why.data(), why.size()) != RD_KAFKA_CONF_OK) {
      throw std::runtime_error(std::string("Kafka: ") + why.data());
    }
  }
  if (adjust) {
    adjust(config.get());
  }
  client made(rd_kafka_new(type, config.get(), why.data(), why.size()));
  if (!made) {
    throw std::runtime_error(std::string("Kafka: ") + why.data());
  }
  std::ignore = config.release();
  if (type == RD_KAFKA_CONSUMER) {
    require(rd_kafka_poll_set_consumer(made.get()));
  }
  return made;
}

metadata metadata_of(rd_kafka_t* by, const std::string& topic, int patience_ms) {
  const owned<rd_kafka_topic_t, rd_kafka_topic_destroy> only(
      topic.empty() ? nullptr : rd_kafka_topic_new(by, topic.c_str(), nullptr));
  const rd_kafka_metadata_t* found = nullptr;
  rd_kafka_metadata(by, only ? 0 : 1, only.get(), &found, patience_ms);
  return metadata(found);
}

rd_kafka_resp_err_t produce(rd_kafka_t* by, const record& sent, void* mark) {
  const auto bytes = [](rd_kafka_vtype_t type, const std::string& text) {
    return rd_kafka_vu_t{type, {.mem = {const_cast<char*>(text.data()), text.size()}}};
  };
  std::vector<rd_kafka_vu_t> fields{{RD_KAFKA_VTYPE_TOPIC, {.cstr = sent.topic.c_str()}},
                                    {RD_KAFKA_VTYPE_PARTITION, {.i32 = sent.partition}},
                                    {RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}},
                                    {RD_KAFKA_VTYPE_OPAQUE, {.ptr = mark}},
                                    bytes(RD_KAFKA_VTYPE_VALUE, sent.value)};
  if (!sent.key.empty()) {
    fields.push_back(bytes(RD_KAFKA_VTYPE_KEY, sent.key));
  }
  for (const auto& [name, value] : sent.headers) {
    fields.push_back({RD_KAFKA_VTYPE_HEADER, {.header = {name.c_str(), value.data(), std::ssize(value)}}});
  }
  return rd_kafka_error_code(api_error(rd_kafka_produceva(by, fields.data(), fields.size())).get());
}

record record_of(const rd_kafka_message_t& given) {
  const auto text = [](const void* bytes, std::size_t size) {
    return size > 0 ? std::string(static_cast<const char*>(bytes), size) : "";
  };
  record made{rd_kafka_topic_name(given.rkt),
              given.partition,
              text(given.key, given.key_len),
              text(given.payload, given.len),
              {},
              given.offset};
  rd_kafka_headers_t* headers = nullptr;
  rd_kafka_message_headers(&given, &headers);
  const char* name = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;
  while (headers != nullptr &&
         rd_kafka_header_get_all(headers, made.headers.size(), &name, &value, &size) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    made.headers.emplace_back(name, text(value, size));
  }
  return made;
}

void require(rd_kafka_resp_err_t status) {
  if (status != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw std::runtime_error(std::string("Kafka: ") + rd_kafka_err2str(status));
  }
}

void require(rd_kafka_error_t* error) {
  if (const api_error failed{error}) {
    throw std::runtime_error(std::string("Kafka: ") + rd_kafka_error_string(error));
  }
}

}  // namespace outboxlab::servers::kafka
