#pragma once

#include <fmt/format.h>

#include "drill/protocols/mysql/packets.hpp"
#include "servers/redis/resp.hpp"
#include "tests/protocols/conversation.hpp"

// A dialogue with MySQL, Redis and SQS, written from each protocol's specification, and the pieces that they are made
// of.
namespace outboxlab::tests {

using dialogue = std::vector<std::pair<drill::side, std::string>>;

namespace my {

using drill::mysql::packet;
using servers::wire::little_endian;
using namespace std::string_literals;

inline constexpr std::uint64_t protocol_41 = 1U << 9;
inline constexpr std::uint64_t deprecate_eof = 1U << 24;
inline constexpr std::uint64_t autocommit = 2;
inline constexpr std::uint64_t in_transaction = 1 | autocommit;

inline std::string greeting(std::uint64_t flags = protocol_41 | deprecate_eof) {
  return packet(0,
                "\x0a"
                "8.0\0\1\0\0\0saltsalt\0"s +
                    little_endian(flags, 2) + "\x2d\2\0"s + little_endian(flags >> 16, 2) + "\x15" +
                    std::string(10, '\0') + "saltsaltsalt\0"s);
}
inline std::string login(std::uint64_t flags) {
  return packet(1, little_endian(flags, 4) + std::string(28, '\0') + "app\0\0"s);
}
inline std::string ok(std::uint64_t status = autocommit, std::uint8_t sequence = 1) {
  return packet(sequence, "\0\1\0"s + little_endian(status, 4));
}
inline std::string query(const std::string& text) { return packet(0, '\3' + text); }
inline std::string counted(const std::string& text) { return static_cast<char>(text.size()) + text; }
inline std::string column(char type) {
  return packet(2, "\3def\0\0\0\1c\0\x0c\x2d\0\0\0\0\0"s + type + std::string(5, '\0'));
}
inline std::string eof(std::uint64_t status = autocommit) { return packet(3, "\xfe\0\0"s + little_endian(status, 2)); }
/// The answer to a COM_STMT_PREPARE of a statement with two parameters and no columns, whose id is 7.
inline std::string prepared() {
  return packet(1, "\0\7\0\0\0\0\0\2\0\0\0\0"s) + column('\xfd') + column('\xfd') + eof();
}
/// Executes that statement with the number 5 and a text.
inline std::string execute(const std::string& text, bool has_types) {
  return packet(0, "\x17\7\0\0\0\0\1\0\0\0\0"s + (has_types ? "\1\3\0\xfd\0"s : "\0"s) + "\5\0\0\0"s + counted(text));
}

inline dialogue start(std::uint64_t flags = protocol_41) {
  using enum drill::side;
  return {{server, greeting()}, {client, login(flags)}, {server, ok(autocommit, 2)}};
}

}  // namespace my

inline dialogue mysql_dialogue() {
  using enum drill::side;
  using namespace std::string_literals;
  dialogue all = my::start();
  all.insert(all.end(),
             {{client, my::query("BEGIN")},
              {server, my::ok(my::in_transaction)},
              {client, my::packet(0, "\x16INSERT INTO orders VALUES (?, ?)")},
              {server, my::prepared()},
              {client, my::execute(first_token, true) + my::execute(second_token, false)},
              {server, my::ok(my::in_transaction) + my::ok(my::in_transaction)},
              {client, my::query("COMMIT")},
              {server, my::ok()},
              {client, my::query("SELECT id, note FROM outbox; DO 1")},
              {server, my::packet(1, "\2") + my::column(3) + my::column('\xfd') + my::eof() +
                           my::packet(4, "\xfb" + my::counted(second_token)) + my::eof(8) + my::ok()},
              {client, my::packet(0, "\x16SELECT id, note FROM outbox")},
              {server, my::packet(1, "\0\x08\0\0\0\2\0\0\0\0\0\0"s) + my::column(3) + my::column('\xfd') + my::eof()},
              {client, my::packet(0, "\x17\x08\0\0\0\1\1\0\0\0"s)},
              {server, my::packet(1, "\2") + my::column(3) + my::column('\xfd') + my::eof(0x40)},
              {client, my::packet(0, "\x1c\x08\0\0\0\1\0\0\0"s)},
              {server, my::packet(1, "\0\0\x09\0\0\0"s + my::counted(first_token)) + my::eof()}});
  return all;
}

inline dialogue redis_dialogue() {
  using enum drill::side;
  using servers::redis::encoded;
  const std::string entry = "*1\r\n*2\r\n$3\r\n1-0\r\n" + encoded({"note", first_token});
  return {
      {client, encoded({"HELLO", "3"}) + "PING\r\n"},
      {server, "%1\r\n+proto\r\n:3\r\n+PONG\r\n"},
      {client, encoded({"multi"}) + encoded({"SADD", "queues", "q"}) + encoded({"LPUSH", "q:7", second_token}) +
                   encoded({"exec"})},
      {server, "+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n:1\r\n:1\r\n"},
      {client, encoded({"BRPOP", "r", "q:7", "5"}) + encoded({"BRPOP", "r", "q:7", "5"})},
      {server, "*-1\r\n|1\r\n+ttl\r\n,1.5\r\n" + encoded({"q:7", second_token})},
      {client, encoded({"XREADGROUP", "GROUP", "g", "me", "BLOCK", "0", "STREAMS", "orders", ">"})},
      {server, ">3\r\n$7\r\nmessage\r\n$4\r\nnews\r\n$36\r\n" + second_token + "\r\n%1\r\n$6\r\norders\r\n" + entry},
      {client, encoded({"XACK", "orders", "g", "1-0"})},
      {server, ":1\r\n"},
      {client, encoded({"EVAL", "return 1", "1", "jobs", first_token}) +
                   encoded({"EVALSHA", "E0E1F9FABFC9D4800C877A703B823AC0578FF8DB", "1", "jobs", first_token})},
      {server, ":1\r\n_\r\n"}};
}

namespace aws {

inline std::string in_json(const std::string& action, const std::string& body) {
  return fmt::format("POST / HTTP/1.1\r\nX-Amz-Target: AmazonSQS.{}\r\nContent-Length: {}\r\n\r\n{}", action,
                     body.size(), body);
}
inline std::string in_form(const std::string& body) {
  return fmt::format("POST /000000000000/q HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", body.size(), body);
}
inline std::string reply(const std::string& body) {
  return fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body);
}

inline std::string batch_in_json() {
  return in_json("SendMessageBatch",
                 fmt::format(R"({{"QueueUrl": "http://h/0/q", "Entries": [{{"Id": "a", "MessageBody": "{}"}},
                                                   {{"Id": "b", "MessageBody": "{}"}}]}})",
                             first_token, second_token));
}
inline std::string batch_in_form() {
  return in_form(
      fmt::format("Action=SendMessageBatch&{0}.1.Id=a&{0}.1.MessageBody=%22{1}%22&{0}.2.Id=b&{0}.2.MessageBody={2}",
                  "SendMessageBatchRequestEntry", first_token, second_token));
}
inline std::string messages_in_xml() {
  return reply(
      fmt::format("<ReceiveMessageResponse><ReceiveMessageResult><Message><MessageId>one</"
                  "MessageId><ReceiptHandle>r+1</ReceiptHandle>"
                  "<Body>&quot;{}&quot;</Body></Message><Message><MessageId>two</MessageId><ReceiptHandle>r2</"
                  "ReceiptHandle><Body>{}</Body>"
                  "</Message></ReceiveMessageResult></ReceiveMessageResponse>",
                  first_token, second_token));
}

}  // namespace aws

inline dialogue sqs_dialogue() {
  using enum drill::side;
  const std::string receive = aws::in_json("ReceiveMessage", R"({"QueueUrl": "http://h/0/q"})");
  return {{client, aws::batch_in_json()},
          {server, aws::reply("{}")},
          {client, aws::batch_in_form()},
          {server, aws::reply("<ok/>")},
          {client, receive},
          {server, aws::reply("{}")},
          {client, receive},
          {server, aws::reply(R"({"Messages": [{"ReceiptHandle": "r0", "Body": ")" + second_token + "\"}]}")},
          {client, aws::in_json("ChangeMessageVisibility",
                                R"({"QueueUrl": "/0/q", "ReceiptHandle": "r0", "VisibilityTimeout": 9})")},
          {server, aws::reply("")},
          {client, aws::in_form("Action=ReceiveMessage")},
          {server, aws::messages_in_xml()},
          {client, aws::in_form("Action=DeleteMessage&ReceiptHandle=r%2B1")},
          {server, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n"}};
}

/// Plays a dialogue, with its bytes cut into pieces of the lengths in `cuts`, which are used in turn.
inline void play(conversation& talk, const dialogue& played, std::string_view cuts = "\xff") {
  std::size_t next = 0;
  for (const auto& [from, bytes] : played) {
    for (servers::wire::byte_reader rest(bytes); !rest.rest().empty();) {
      talk.say(from,
               std::string(rest.bytes(1 + static_cast<unsigned char>(cuts.empty() ? 0 : cuts[next++ % cuts.size()]))));
    }
  }
}

/// A conversation with the codec that one of the three dialogues needs, and that dialogue.
struct staged_dialogue {
  explicit staged_dialogue(std::size_t which)
      : played(std::array{mysql_dialogue, redis_dialogue, sqs_dialogue}.at(which % 3)()),
        talk(std::array<conversation::codec_maker, 3>{mysql_codec, codec_with(of_redis), codec_with(of_sqs)}.at(which %
                                                                                                                3)) {}

  drill::redis::reader_book readers;
  drill::redis::redis_memory of_redis{readers};
  drill::sqs::sqs_memory of_sqs;
  dialogue played;
  conversation talk;
};

}  // namespace outboxlab::tests
