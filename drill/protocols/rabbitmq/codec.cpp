#include "drill/protocols/rabbitmq/codec.hpp"

#include <utility>

#include "servers/wire/byte_reader.hpp"

namespace outboxlab::drill::rabbitmq {
namespace {

using servers::wire::big_endian;
using servers::wire::byte_reader;

/// The size of a frame's header, which holds the type, the channel and the payload's size.
constexpr std::size_t frame_header = 7;
constexpr int channel_shift = 48;
constexpr std::string_view no_such_queue = "outboxlab.nowhere";

/// Maps a publish's sequence number, or a delivery tag, to its messages.
using numbered_messages = std::map<std::uint64_t, message_set>;

/// Removes the entry `number`, and returns its messages. With `multiple`, it removes all entries up to `number`, and 0
/// then means every entry. If `into` is given, the removed entries move there.
message_set take(numbered_messages& waiting, std::uint64_t number, bool multiple, numbered_messages* into = nullptr) {
  const auto first = multiple ? waiting.begin() : waiting.lower_bound(number);
  const auto last = multiple && number == 0 ? waiting.end() : waiting.upper_bound(number);
  message_set taken = 0;
  std::for_each(first, last, [&taken](const auto& each) { taken |= each.second; });
  if (into != nullptr) {
    into->insert(first, last);
  }
  waiting.erase(first, last);
  return taken;
}

/// The codec for AMQP 0-9-1. Its calls are publishes (the confirm is the reply), deliveries and acknowledgements.
class amqp_codec final : public codec {
 public:
  amqp_codec(tracker& messages, traffic_notes& notes, queue_book& queues, publisher publish, bool is_application)
      : codec(notes),
        messages_(messages),
        queues_(queues),
        publish_(std::move(publish)),
        is_application_(is_application) {}
  amqp_codec(const amqp_codec&) = delete;
  amqp_codec& operator=(const amqp_codec&) = delete;
  ~amqp_codec() override {
    for (const auto& [number, each] : channels_) {
      notes().unacknowledged -= each.unsettled();
    }
  }

  void fail(unit& request, const failure& /*how*/) override {
    const auto number = static_cast<std::uint16_t>(request.carries->serial >> channel_shift);
    if (request.carries->name == publish_call) {
      fail_publish(number, request);
    } else {
      fail_commit(number, request);
    }
  }

 private:
  /// A message whose frames are still coming.
  struct content {
    amqp_message message;
    std::uint64_t delivery_tag = 0;
    bool awaits_acknowledgement = true;
    std::uint64_t size = 0;
  };

  struct channel {
    bool confirms = false;
    /// Whether the latest `consume` or `get` asked for auto-ack, and the tags of all auto-ack consumers.
    bool asked_for_no_ack = false;
    std::set<std::string> no_ack_consumers;
    std::uint64_t publishes = 0;
    numbered_messages unconfirmed;
    numbered_messages unacknowledged;
    /// After tx.select, an acknowledgement counts only once it is committed.
    bool is_transactional = false;
    numbered_messages acknowledged_in_transaction;
    std::set<std::uint64_t> made_to_fail;
    bool commit_made_to_fail = false;
    message_set in_transaction = 0;
    std::array<std::optional<content>, 2> arriving;

    [[nodiscard]] std::size_t unsettled() const { return unacknowledged.size() + acknowledged_in_transaction.size(); }
  };

  /// Makes a publish fail: routes it to no queue, and later turns its confirm into a nack. The publish cannot simply be
  /// dropped, because that would change the sequence numbers of later publishes.
  void fail_publish(std::uint16_t number, unit& request) {
    amqp_basic_publish_t nowhere{.routing_key = bytes_of(no_such_queue)};
    if (replace_method(request.bytes, number, method_frame(number, AMQP_BASIC_PUBLISH_METHOD, &nowhere))) {
      channels_[number].made_to_fail.insert(request.carries->serial & ((std::uint64_t{1} << channel_shift) - 1));
    }
  }

  /// Makes a commit fail, by replacing it with a passive declare of a missing queue. RabbitMQ then closes the channel,
  /// as it does when it refuses a commit.
  void fail_commit(std::uint16_t number, unit& request) {
    amqp_queue_declare_t question{.queue = bytes_of(no_such_queue), .passive = 1};
    channels_[number].commit_made_to_fail =
        replace_method(request.bytes, number, method_frame(number, AMQP_QUEUE_DECLARE_METHOD, &question));
  }

  /// Replaces a channel's method frame within `frames`. Returns false if that frame was already forwarded together with
  /// another channel's frames.
  bool replace_method(std::string& frames, std::uint16_t number, const std::string& method) {
    const std::string start = big_endian(AMQP_FRAME_METHOD, 1) + big_endian(number, 2);
    for (std::size_t at = 0; at < frames.size();) {
      const std::string_view rest = std::string_view(frames).substr(at);
      const std::size_t length = frame_length(side::client, rest);
      if (rest.starts_with(start)) {
        frames.replace(at, length, method);
        return true;
      }
      at += length;
    }
    return false;
  }

  std::size_t frame_length(side from, std::string_view bytes) override {
    if (from == side::client && !started_) {
      notes().wants_tls |= bytes.front() == tls_handshake;
      return bytes.front() == 'A' ? 8 : unknown;
    }
    const char type = bytes.front();
    if (type != AMQP_FRAME_METHOD && type != AMQP_FRAME_HEADER && type != AMQP_FRAME_BODY &&
        type != AMQP_FRAME_HEARTBEAT) {
      return unknown;
    }
    return bytes.size() < frame_header ? incomplete : frame_header + byte_reader(bytes.substr(3)).number(4) + 1;
  }

  void on_frame(side from, std::string_view frame, units& out) override {
    if (from == side::client && !std::exchange(started_, true)) {
      out.push_back({std::string(frame)});
      return;
    }
    if (frame.front() == AMQP_FRAME_HEARTBEAT && gathered(from) == 0) {
      out.push_back({std::string(frame), {}, unit::route::ahead_of_any_hold});
      return;
    }
    const auto number = static_cast<std::uint16_t>(byte_reader(frame.substr(1)).number(2));
    const std::string_view payload = frame.substr(frame_header, frame.size() - frame_header - 1);
    std::optional<content>& arriving = channels_[number].arriving[static_cast<std::size_t>(from)];
    if (frame.front() == AMQP_FRAME_METHOD) {
      on_method(from, number, frame, payload, out);
      return;
    }
    gather(from, frame);
    if (!arriving) {
      release(from, out);
    } else if (frame.front() != AMQP_FRAME_HEARTBEAT && add_to(*arriving, frame.front(), payload)) {
      const content whole = *std::exchange(arriving, std::nullopt);
      release(from, out, from == side::client ? published(number, whole) : delivered(channels_[number], whole));
    }
  }

  /// Adds a header or body frame to a message. Returns true once the message is complete.
  static bool add_to(content& arriving, char type, std::string_view payload) {
    if (type == AMQP_FRAME_HEADER) {
      byte_reader header(payload);
      header.bytes(4);
      arriving.size = header.number(8);
      arriving.message.properties = header.rest();
    } else {
      arriving.message.body += payload;
    }
    return arriving.message.body.size() >= arriving.size;
  }

  void on_method(side from, std::uint16_t number, std::string_view frame, std::string_view payload, units& out) {
    amqp_decoder decoder;
    const amqp_method_t method = decoder.method(payload);
    channel& on = channels_[number];
    if (std::optional<content> begun = content_begun_by(method, on)) {
      on.arriving[static_cast<std::size_t>(from)] = std::move(begun);
      gather(from, frame);
    } else if (from == side::server && method.id == AMQP_BASIC_ACK_METHOD) {
      on_confirm(number, fields_of<amqp_basic_ack_t>(method), frame, out);
    } else {
      gather(from, frame);
      release(from, out, call_of(from, number, method));
      note_state(number, method, payload);
    }
  }

  static std::optional<content> content_begun_by(const amqp_method_t& method, const channel& on) {
    const auto routed = [](const auto& fields, std::uint64_t tag, bool no_ack) {
      return content{{string_of(fields.exchange), string_of(fields.routing_key)}, tag, !no_ack};
    };
    switch (method.id) {
      case AMQP_BASIC_PUBLISH_METHOD:
        return routed(fields_of<amqp_basic_publish_t>(method), 0, false);
      case AMQP_BASIC_DELIVER_METHOD: {
        const auto& fields = fields_of<amqp_basic_deliver_t>(method);
        return routed(fields, fields.delivery_tag, on.no_ack_consumers.contains(string_of(fields.consumer_tag)));
      }
      case AMQP_BASIC_GET_OK_METHOD:
        return routed(fields_of<amqp_basic_get_ok_t>(method), fields_of<amqp_basic_get_ok_t>(method).delivery_tag,
                      on.asked_for_no_ack);
      default:
        return std::nullopt;
    }
  }

  /// Starts the call for a publish or a delivery.
  call call_for(side from, const amqp_message& message) {
    amqp_decoder decoder;
    const amqp_basic_properties_t properties = decoder.properties(message.properties);
    const std::string id =
        (properties._flags & AMQP_BASIC_MESSAGE_ID_FLAG) != 0 ? string_of(properties.message_id) : "";
    const std::string& source = message.exchange.empty() ? message.routing_key : message.exchange;
    call made{from, from == side::client ? publish_call : delivery_call,
              messages_.in_message(
                  source, std::array<std::string_view, 4>{id, message.routing_key, message.properties, message.body})};
    made.values =
        made.messages != 0 ? values_to_show(source, std::array<std::string_view, 2>{id, message.body}) : id_list();
    return made;
  }

  call published(std::uint16_t number, const content& whole) {
    channel& on = channels_[number];
    call made = call_for(side::client, whole.message);
    const message_set about = made.messages;
    queues_.note_publish(whole.message);
    on.in_transaction |= about;
    if (on.confirms) {
      on.unconfirmed[++on.publishes] = about;
    }
    made.failures = error_if(on.confirms);
    made.serial = std::uint64_t{number} << channel_shift | on.publishes;
    return made;
  }

  call delivered(channel& on, const content& whole) {
    call made = call_for(side::server, whole.message);
    const message_set about = made.messages;
    notes().redeliveries[about] = std::bind_front(publish_, whole.message);
    if (whole.awaits_acknowledgement && on.unacknowledged.emplace(whole.delivery_tag, about).second) {
      ++notes().unacknowledged;
    }
    made.acknowledges = !whole.awaits_acknowledgement;
    return made;
  }

  void on_confirm(std::uint16_t number, const amqp_basic_ack_t& confirm, std::string_view frame, units& out) {
    channel& on = channels_[number];
    bool all_refused = false;
    for (const std::uint64_t failed : std::set(on.made_to_fail)) {
      if (failed == confirm.delivery_tag || (confirm.multiple != 0 && failed < confirm.delivery_tag)) {
        amqp_basic_nack_t refusal{.delivery_tag = failed};
        on.made_to_fail.erase(failed);
        gather(side::server, method_frame(number, AMQP_BASIC_NACK_METHOD, &refusal));
        release(side::server, out,
                call{side::server, publish_call, take(on.unconfirmed, failed, false), {}, true, true});
        all_refused = confirm.multiple == 0;
      }
    }
    if (!all_refused) {
      gather(side::server, frame);
      release(side::server, out,
              call{side::server, publish_call, take(on.unconfirmed, confirm.delivery_tag, confirm.multiple != 0)});
    }
  }

  std::optional<call> call_of(side from, std::uint16_t number, const amqp_method_t& method) {
    channel& on = channels_[number];
    const auto settled = [&](const char* name, std::uint64_t tag, bool multiple) {
      const std::size_t before = on.unsettled();
      const message_set about =
          take(on.unacknowledged, tag, multiple, on.is_transactional ? &on.acknowledged_in_transaction : nullptr);
      notes().unacknowledged -= before - on.unsettled();
      on.in_transaction |= about;
      return call{.from = from, .name = name, .messages = about, .acknowledges = method.id == AMQP_BASIC_ACK_METHOD};
    };
    switch (method.id) {
      case AMQP_BASIC_ACK_METHOD:
        return settled("basic.ack", fields_of<amqp_basic_ack_t>(method).delivery_tag,
                       fields_of<amqp_basic_ack_t>(method).multiple != 0);
      case AMQP_BASIC_REJECT_METHOD:
        return settled("basic.reject", fields_of<amqp_basic_reject_t>(method).delivery_tag, false);
      case AMQP_BASIC_NACK_METHOD: {
        const auto& nack = fields_of<amqp_basic_nack_t>(method);
        return from == side::client
                   ? settled("basic.nack", nack.delivery_tag, nack.multiple != 0)
                   : call{from, publish_call, take(on.unconfirmed, nack.delivery_tag, nack.multiple != 0), {}, true};
      }
      case AMQP_BASIC_RECOVER_METHOD:
      case AMQP_BASIC_RECOVER_ASYNC_METHOD:
        // The broker will deliver the unacknowledged messages again, with new delivery tags.
        notes().unacknowledged -= on.unacknowledged.size();
        return call{from, "basic.recover", take(on.unacknowledged, 0, true)};
      case AMQP_TX_COMMIT_METHOD:
        return call{.from = from,
                    .name = "tx.commit",
                    .messages = on.in_transaction,
                    .failures = {failure::form::error},
                    .serial = std::uint64_t{number} << channel_shift};
      case AMQP_CHANNEL_CLOSE_METHOD:
        return call{.from = from,
                    .name = "tx.commit",
                    .messages = on.commit_made_to_fail ? on.in_transaction : 0,
                    .is_error = true,
                    .was_made_to_fail = true};
      case AMQP_TX_COMMIT_OK_METHOD:
        return call{from, "tx.commit", std::exchange(on.in_transaction, 0)};
      default:
        return std::nullopt;
    }
  }

  void note_state(std::uint16_t number, const amqp_method_t& method, std::string_view payload) {
    channel& on = channels_[number];
    const auto consume = [&](const auto& fields) {
      on.asked_for_no_ack = fields.no_ack != 0;
      queues_.note_consumer(is_application_ ? string_of(fields.queue) : "");
    };
    // The consumer tag is in the client's request or, if the client gave no tag, in the broker's answer.
    const auto name_consumer = [&on](const auto& fields) {
      const std::string tag = string_of(fields.consumer_tag);
      if (on.asked_for_no_ack) {
        on.no_ack_consumers.insert(tag);
      } else {
        on.no_ack_consumers.erase(tag);
      }
    };
    switch (method.id) {
      case AMQP_CHANNEL_OPEN_METHOD:
        notes().has_talked = true;
        [[fallthrough]];
      case AMQP_CHANNEL_CLOSE_OK_METHOD:
        notes().unacknowledged -= on.unsettled();
        on = {};
        break;
      case AMQP_CONFIRM_SELECT_METHOD:
        on.confirms = true;
        break;
      case AMQP_TX_SELECT_METHOD:
        on.is_transactional = true;
        break;
      case AMQP_TX_COMMIT_METHOD:
        notes().unacknowledged -= std::exchange(on.acknowledged_in_transaction, {}).size();
        break;
      case AMQP_TX_ROLLBACK_METHOD:
        take(on.acknowledged_in_transaction, 0, true, &on.unacknowledged);
        break;
      case AMQP_BASIC_CONSUME_METHOD:
        consume(fields_of<amqp_basic_consume_t>(method));
        name_consumer(fields_of<amqp_basic_consume_t>(method));
        break;
      case AMQP_BASIC_GET_METHOD:
        consume(fields_of<amqp_basic_get_t>(method));
        notes().consumes = true;
        break;
      case AMQP_BASIC_CONSUME_OK_METHOD:
        name_consumer(fields_of<amqp_basic_consume_ok_t>(method));
        notes().consumes = true;
        break;
      case AMQP_QUEUE_DECLARE_METHOD:
        queues_.note_queue(string_of(fields_of<amqp_queue_declare_t>(method).queue),
                           fields_of<amqp_queue_declare_t>(method).arguments);
        [[fallthrough]];
      case AMQP_QUEUE_BIND_METHOD:
      case AMQP_EXCHANGE_DECLARE_METHOD:
      case AMQP_EXCHANGE_BIND_METHOD:
        queues_.note_declaration(payload);
        break;
      default:
        break;
    }
  }

  tracker& messages_;
  queue_book& queues_;
  publisher publish_;
  bool is_application_;
  bool started_ = false;
  std::map<std::uint16_t, channel> channels_;
};

}  // namespace

std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, queue_book& queues, publisher publish,
                                  bool is_application) {
  return std::make_unique<amqp_codec>(messages, notes, queues, std::move(publish), is_application);
}

}  // namespace outboxlab::drill::rabbitmq
