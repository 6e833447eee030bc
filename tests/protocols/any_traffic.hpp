#pragma once

#include <bitset>

#include "servers/wire/byte_reader.hpp"
#include "tests/protocols/dialogues.hpp"
#include "tests/protocols/frames.hpp"
#include "tests/protocols/kafka_frames.hpp"

namespace outboxlab::tests {

/// Wraps random bytes in a valid frame, so that the bytes reach the parsers of the frame's fields.
inline std::string framed(bool is_postgres, std::uint64_t choice, const std::string& fields) {
  constexpr std::string_view types = "QPBESFHDCZGWT";
  constexpr std::array methods{AMQP_BASIC_PUBLISH_METHOD,  AMQP_BASIC_DELIVER_METHOD, AMQP_BASIC_GET_OK_METHOD,
                               AMQP_BASIC_ACK_METHOD,      AMQP_BASIC_NACK_METHOD,    AMQP_BASIC_REJECT_METHOD,
                               AMQP_CONFIRM_SELECT_METHOD, AMQP_TX_COMMIT_METHOD,     AMQP_TX_COMMIT_OK_METHOD,
                               AMQP_CHANNEL_OPEN_METHOD,   AMQP_BASIC_CONSUME_METHOD, AMQP_BASIC_GET_METHOD,
                               AMQP_QUEUE_DECLARE_METHOD};
  constexpr std::array<char, 3> other_frames{AMQP_FRAME_HEADER, AMQP_FRAME_BODY, AMQP_FRAME_HEARTBEAT};
  if (is_postgres) {
    return pg::frame(types[choice % types.size()], fields);
  }
  return choice % 2 == 0
             ? amqp::frame(AMQP_FRAME_METHOD, big_endian(methods.at(choice / 2 % methods.size()), 4) + fields)
             : amqp::frame(other_frames.at(choice / 2 % other_frames.size()), fields);
}

/// Treats arbitrary bytes as the script of a conversation, and plays it. False if the codec changes or loses a byte.
inline bool passes_unchanged(std::string_view script) {
  servers::wire::byte_reader steps(script);
  const std::uint64_t protocol = steps.number(1);
  const bool is_postgres = protocol % 2 == 0;
  conversation talk(is_postgres ? postgres_codec : amqp_codec);
  if (protocol >= 16) {
    talk.say(conversation::side::client, is_postgres ? pg::start_up() : amqp::start_up());
  }
  while (!steps.rest().empty()) {
    const std::bitset<8> how(steps.number(1));
    const std::uint64_t choice = steps.number(1);
    std::string bytes(steps.bytes(steps.number(1) % 64));
    bytes.insert(choice % (bytes.size() + 1), how[1] ? first_token : "");
    bytes = how.count() == how.size() ? bytes : framed(is_postgres, choice, bytes);
    const auto from = how[0] ? conversation::side::client : conversation::side::server;
    const std::size_t split = how[2] ? choice % (bytes.size() + 1) : 0;
    talk.say(from, bytes.substr(0, split));
    talk.say(from, bytes.substr(split));
  }
  return talk.passed_all_unchanged() || talk.answered;
}

/// Plays pieces of HTTP, mixed with any bytes, from both sides. False if the codec changes or loses a byte.
inline bool passes_unchanged_as_http(std::string_view script) {
  constexpr std::array<std::string_view, 12> pieces{"POST /a HTTP/1.1\r\n",
                                                    "HEAD / HTTP/1.1\r\n",
                                                    "HTTP/1.1 200 OK\r\n",
                                                    "HTTP/1.1 101 Up\r\n",
                                                    "HTTP/1.1 100 Go\r\n",
                                                    "Content-Length: 3\r\n",
                                                    "Transfer-Encoding: chunked\r\n",
                                                    "\r\n",
                                                    "\r\n",
                                                    "3\r\nabc\r\n",
                                                    "0\r\n\r\n",
                                                    "abc"};
  conversation talk(http_codec);
  for (servers::wire::byte_reader steps(script); !steps.rest().empty();) {
    const std::uint64_t how = steps.number(1);
    const std::uint64_t choice = steps.number(1);
    const std::string bytes(how > 240 ? steps.bytes(choice % 16) : pieces.at(choice % pieces.size()));
    const auto from = how % 2 == 0 ? conversation::side::client : conversation::side::server;
    const std::size_t split = how / 2 % (bytes.size() + 1);
    talk.say(from, bytes.substr(0, split));
    talk.say(from, bytes.substr(split));
  }
  return talk.passed_all_unchanged();
}

/// Damages a dialogue with MySQL, Redis or SQS as the bytes say, and plays it. False if the codec changes or loses a
/// byte.
inline bool passes_unchanged_when_damaged(std::string_view script) {
  servers::wire::byte_reader steps(script);
  const std::size_t which = steps.number(1) % 3;
  staged_dialogue staged(which);
  // MySQL's codec changes the handshake on purpose, so that is left whole.
  const std::size_t spared = which == 0 ? my::start().size() : 0;
  const std::string_view cuts = steps.bytes(4);
  while (!steps.rest().empty()) {
    std::string& bytes = staged.played[spared + steps.number(1) % (staged.played.size() - spared)].second;
    const std::size_t at = steps.number(1) % (bytes.size() + 1);
    const std::uint64_t how = steps.number(1);
    bytes.replace(at, how % 4, steps.bytes(how < 200 ? how % 4 : how % 32));
  }
  play(staged.talk, staged.played, cuts);
  return staged.talk.passed_all_unchanged();
}

/// Plays any bytes as a Kafka conversation. The codec changes some replies on purpose, so this returns false only if a
/// request is changed, or if a reply is lost or cut short.
inline bool passes_whole_to_kafka(std::string_view script) {
  using servers::kafka::kafka_api;
  constexpr std::array<std::uint8_t, 9> apis{0, 1, 3, 8, 10, 14, 18, 26, 28};
  drill::kafka::kafka_memory memory{{{{0, 7}, {1, 8}}}};
  kafka_wire::connection talk(memory);
  for (servers::wire::byte_reader steps(script); !steps.rest().empty();) {
    const auto api = static_cast<kafka_api>(apis.at(steps.number(1) % apis.size()));
    const std::uint64_t version = steps.number(1) % 20;
    const std::string asked = kafka_wire::request(api, version, std::string(steps.bytes(steps.number(1))));
    const std::string_view body = steps.bytes(steps.number(1));
    // Call the batch parser directly too, as random bytes would seldom reach it.
    servers::kafka::records_in(kafka_wire::zeros(8) +
                               kafka_wire::sized(kafka_wire::zeros(4) + "\2" + std::string(body)));
    if (talk.say(conversation::side::client, asked).at(0).bytes != asked) {
      return false;
    }
    const std::string answered = talk.say(conversation::side::server, kafka_wire::reply(std::string(body))).at(0).bytes;
    if (answered != kafka_wire::sized(answered.substr(4))) {
      return false;
    }
  }
  return true;
}

}  // namespace outboxlab::tests
