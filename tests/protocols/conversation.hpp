#pragma once

#include <boost/uuid/string_generator.hpp>
#include <functional>

#include "drill/protocols/http/codec.hpp"
#include "drill/protocols/mysql/codec.hpp"
#include "drill/protocols/postgres/codec.hpp"
#include "drill/protocols/rabbitmq/codec.hpp"
#include "drill/protocols/redis/codec.hpp"
#include "drill/protocols/sqs/codec.hpp"
#include "drill/tracking/token_tracker.hpp"

namespace outboxlab::tests {

inline const std::string first_token = "11111111-aaaa-4bbb-8ccc-0123456789ab";
inline const std::string second_token = "22222222-aaaa-4bbb-8ccc-0123456789ab";

inline boost::uuids::uuid uuid_of(const std::string& text) { return boost::uuids::string_generator()(text); }

inline std::unique_ptr<drill::codec> postgres_codec(drill::tracker& messages, drill::traffic_notes& notes) {
  return drill::postgres::make_codec(messages, notes);
}

inline std::unique_ptr<drill::codec> http_codec(drill::tracker& messages, drill::traffic_notes& notes) {
  return drill::http::make_codec(messages, notes, "shop");
}

inline std::unique_ptr<drill::codec> amqp_codec(drill::tracker& messages, drill::traffic_notes& notes) {
  static drill::rabbitmq::queue_book queues;
  return drill::rabbitmq::make_codec(messages, notes, queues);
}

inline std::unique_ptr<drill::codec> mysql_codec(drill::tracker& messages, drill::traffic_notes& notes) {
  return drill::mysql::make_codec(messages, notes);
}

/// Returns a way to make a codec that also needs the memory of its program. The memory must outlive the codec.
template <class Memory>
auto codec_with(Memory& memory) {
  return
      [&memory](drill::tracker& messages, drill::traffic_notes& notes) { return make_codec(messages, notes, memory); };
}

/// Plays one connection's bytes through a codec, without a server. The codec knows the tokens of two messages.
class conversation {
 public:
  using side = drill::side;

  using codec_maker = std::function<std::unique_ptr<drill::codec>(drill::tracker&, drill::traffic_notes&)>;

  explicit conversation(const codec_maker& make) : decoder(make(messages_, notes)) {}

  /// Sends bytes from one side, and returns the units that they have completed.
  drill::units say(side from, const std::string& bytes) {
    drill::units found;
    decoder->read(from, bytes, found);
    said_[index_of(from)] += bytes;
    note(from, found);
    return found;
  }

  /// Ends the conversation. Returns true if each side's bytes have left the codec unchanged.
  bool passed_all_unchanged() {
    for (const side from : {side::client, side::server}) {
      drill::units rest;
      decoder->finish(from, rest);
      note(from, rest);
    }
    return said_ == passed_;
  }

  drill::traffic_notes notes;
  /// The calls seen so far, such as "before COMMIT: 1", where the number is the `message_set`.
  std::vector<std::string> calls;
  /// Whether the codec has answered a request itself.
  bool answered = false;

 private:
  static std::size_t index_of(side from) { return static_cast<std::size_t>(from); }

  void note(side from, const drill::units& found) {
    for (const drill::unit& each : found) {
      answered |= each.goes == drill::unit::route::back;
      passed_[index_of(from)] += each.bytes;
      if (each.carries) {
        calls.push_back((from == side::client ? "before " : "after ") + each.carries->name + ": " +
                        std::to_string(each.carries->messages));
      }
    }
  }

  drill::token_book tokens_{std::array{uuid_of(first_token), uuid_of(second_token)}};
  drill::token_tracker messages_{tokens_};
  std::array<std::string, 2> said_;
  std::array<std::string, 2> passed_;

 public:
  std::unique_ptr<drill::codec> decoder;
};

}  // namespace outboxlab::tests
