#include "servers/rabbitmq/connection.hpp"

#include <amqp_tcp_socket.h>
#include <fmt/format.h>

#include "files/input/input_error.hpp"
#include "servers/process/addresses.hpp"
#include "servers/rabbitmq/frames.hpp"

namespace outboxlab::servers::rabbitmq {
namespace {

constexpr amqp_channel_t only_channel = 1;

amqp_field_value_t field_of(const std::string& text) {
  return {.kind = AMQP_FIELD_KIND_UTF8, .value = {.bytes = bytes_of(text)}};
}

amqp_field_value_t field_of(std::int64_t value) { return {.kind = AMQP_FIELD_KIND_I64, .value = {.i64 = value}}; }

std::string error_in(const amqp_rpc_reply_t& reply) {
  if (reply.reply_type != AMQP_RESPONSE_SERVER_EXCEPTION) {
    return amqp_error_string2(reply.library_error);
  }
  return string_of(reply.reply.id == AMQP_CHANNEL_CLOSE_METHOD
                       ? fields_of<amqp_channel_close_t>(reply.reply).reply_text
                       : fields_of<amqp_connection_close_t>(reply.reply).reply_text);
}

void require(const amqp_rpc_reply_t& reply) {
  if (reply.reply_type != AMQP_RESPONSE_NORMAL) {
    throw std::runtime_error("RabbitMQ: " + error_in(reply));
  }
}

void require(int status) {
  if (status != AMQP_STATUS_OK) {
    throw std::runtime_error(fmt::format("RabbitMQ: {}", amqp_error_string2(status)));
  }
}

/// Reads a message's content: its body, its id and its encoded properties.
fetched read_content(amqp_connection_state_t state) {
  amqp_message_t content;
  require(amqp_read_message(state, only_channel, &content, 0));
  fetched parts{.body = string_of(content.body),
                .id = string_of(content.properties.message_id),
                .labels = encoded(content.properties)};
  amqp_destroy_message(&content);
  return parts;
}

}  // namespace

connection::connection(std::string url) : state_(amqp_new_connection(), amqp_destroy_connection) {
  require_clear_password("--amqp", url);
  amqp_connection_info parts{};
  if (amqp_parse_url(url.data(), &parts) != AMQP_STATUS_OK || parts.ssl != 0) {
    throw files::input_error("--amqp", "not a URL such as amqp://user:password@host:5672/vhost (there is no TLS)");
  }
  const auto refuse = [&parts](const std::string& cause) {
    throw files::input_error("--amqp", fmt::format("cannot connect to {}:{}: {}", parts.host, parts.port, cause));
  };

  const timeval timeout{.tv_sec = 5, .tv_usec = 0};
  amqp_set_handshake_timeout(state_.get(), &timeout);
  if (const int opened = amqp_socket_open_noblock(amqp_tcp_socket_new(state_.get()), parts.host, parts.port, &timeout);
      opened != AMQP_STATUS_OK) {
    refuse(amqp_error_string2(opened));
  }
  const char* vhost = *parts.vhost != '\0' ? parts.vhost : "/";
  if (const amqp_rpc_reply_t reply = amqp_login(state_.get(), vhost, 0, AMQP_DEFAULT_FRAME_SIZE, 0,
                                                AMQP_SASL_METHOD_PLAIN, parts.user, parts.password);
      reply.reply_type != AMQP_RESPONSE_NORMAL) {
    refuse(error_in(reply));
  }
  const timeval longest_call{.tv_sec = 30, .tv_usec = 0};
  amqp_set_rpc_timeout(state_.get(), &longest_call);
  amqp_channel_open(state_.get(), only_channel);
  require(amqp_get_rpc_reply(state_.get()));
}

std::size_t connection::declare(const std::string& queue, const queue_arguments& arguments) {
  std::vector<amqp_table_entry_t> entries;
  for (const auto& [name, value] : arguments) {
    entries.push_back({bytes_of(name), std::visit([](const auto& each) { return field_of(each); }, value)});
  }
  amqp_maybe_release_buffers(state_.get());
  const amqp_queue_declare_ok_t* declared = amqp_queue_declare(state_.get(), only_channel, bytes_of(queue), 0, 1, 0, 0,
                                                               {static_cast<int>(entries.size()), entries.data()});
  require(amqp_get_rpc_reply(state_.get()));
  return declared->message_count;
}

void connection::remove(const std::string& queue) {
  amqp_queue_delete(state_.get(), only_channel, bytes_of(queue), 0, 0);
  require(amqp_get_rpc_reply(state_.get()));
}

queue_size connection::count(const std::string& queue) {
  amqp_maybe_release_buffers(state_.get());
  const amqp_queue_declare_ok_t* found =
      amqp_queue_declare(state_.get(), only_channel, bytes_of(queue), 1, 0, 0, 0, amqp_empty_table);
  require(amqp_get_rpc_reply(state_.get()));
  return {found->message_count, found->consumer_count};
}

void connection::purge(const std::string& queue) {
  amqp_queue_purge(state_.get(), only_channel, bytes_of(queue));
  require(amqp_get_rpc_reply(state_.get()));
}

void connection::declare(std::string_view encoded_method) {
  amqp_decoder decoder;
  const amqp_method_t method = decoder.method(encoded_method);
  require(amqp_send_method(state_.get(), only_channel, method.id, method.decoded));
  // If the method has `no-wait` set, it gets no answer. So send basic.qos after it, and wait for the answer to that.
  amqp_basic_qos(state_.get(), only_channel, 0, 0, 0);
  require(amqp_get_rpc_reply(state_.get()));
}

void connection::publish(const amqp_message& sent) {
  amqp_decoder decoder;
  const amqp_basic_properties_t properties = decoder.properties(sent.properties);
  require(amqp_basic_publish(state_.get(), only_channel, bytes_of(sent.exchange), bytes_of(sent.routing_key), 0, 0,
                             &properties, bytes_of(sent.body)));
}

std::optional<fetched> connection::get(const std::string& queue) {
  amqp_maybe_release_buffers(state_.get());
  const amqp_rpc_reply_t reply = amqp_basic_get(state_.get(), only_channel, bytes_of(queue), 0);
  require(reply);
  if (reply.reply.id != AMQP_BASIC_GET_OK_METHOD) {
    return std::nullopt;
  }
  const auto found = fields_of<amqp_basic_get_ok_t>(reply.reply);
  const std::string routing_key = string_of(found.routing_key);
  fetched message = read_content(state_.get());
  message.tag = found.delivery_tag;
  message.redelivered = found.redelivered != 0;
  message.labels += " " + routing_key;
  return message;
}

void connection::acknowledge(std::uint64_t tag) {
  require(amqp_basic_ack(state_.get(), only_channel, tag, 0));
  // AMQP does not answer an acknowledgement. But a channel handles calls in order, so wait for a later call's answer.
  amqp_basic_qos(state_.get(), only_channel, 0, 0, 0);
  require(amqp_get_rpc_reply(state_.get()));
}

void connection::ask_for_confirms() {
  amqp_confirm_select(state_.get(), only_channel);
  require(amqp_get_rpc_reply(state_.get()));
}

std::uint64_t connection::publish(const envelope& sent) {
  // The default exchange routes to the queues that the CC header names.
  std::vector<amqp_field_value_t> routes;
  std::ranges::transform(sent.queues, std::back_inserter(routes), [](const auto& each) { return field_of(each); });
  amqp_table_entry_t copies{
      amqp_cstring_bytes("CC"),
      {.kind = AMQP_FIELD_KIND_ARRAY, .value = {.array = {static_cast<int>(routes.size()), routes.data()}}}};

  // Use the sequence number as the message id, as the broker returns an unroutable message without its number.
  const std::string id = std::to_string(++published_);
  const amqp_basic_properties_t properties{
      ._flags = AMQP_BASIC_HEADERS_FLAG | AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_MESSAGE_ID_FLAG,
      .headers = {1, &copies},
      .delivery_mode = AMQP_DELIVERY_PERSISTENT,
      .message_id = bytes_of(id)};
  require(amqp_basic_publish(state_.get(), only_channel, amqp_empty_bytes, amqp_empty_bytes, 1, 0, &properties,
                             bytes_of(sent.body)));
  return published_;
}

std::optional<notice> connection::next_notice() {
  amqp_maybe_release_buffers(state_.get());
  amqp_frame_t frame;
  const timeval at_once{};
  const int status = amqp_simple_wait_frame_noblock(state_.get(), &frame, &at_once);
  if (status == AMQP_STATUS_TIMEOUT) {
    return std::nullopt;
  }
  require(status);
  const amqp_method_t& method = frame.payload.method;
  if (method.id == AMQP_BASIC_ACK_METHOD) {
    const auto& [number, multiple] = fields_of<amqp_basic_ack_t>(method);
    return notice{notice::kind::confirmed, number, multiple != 0};
  }
  if (method.id == AMQP_BASIC_NACK_METHOD) {
    const auto& rejection = fields_of<amqp_basic_nack_t>(method);
    return notice{notice::kind::rejected, rejection.delivery_tag, rejection.multiple != 0};
  }
  if (method.id != AMQP_BASIC_RETURN_METHOD) {
    require(amqp_rpc_reply_t{AMQP_RESPONSE_SERVER_EXCEPTION, method, 0});
  }
  return notice{notice::kind::returned, std::stoull(read_content(state_.get()).id)};
}

}  // namespace outboxlab::servers::rabbitmq
