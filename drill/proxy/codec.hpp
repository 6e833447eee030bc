#pragma once

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "servers/kafka/record.hpp"
#include "drill/tracking/tracker.hpp"

namespace outboxlab::live::wire {

/// Who has sent something.
enum class side : std::uint8_t { client, server };

/// The calls by which a message goes to a broker, and comes from one.
inline constexpr const char* amqp_publish = "basic.publish";
inline constexpr const char* amqp_deliver = "basic.deliver";
inline constexpr const char* kafka_produce = "Produce";
inline constexpr const char* kafka_fetch = "Fetch";
inline bool is_publish(std::string_view call) { return call == amqp_publish || call == kafka_produce; }
inline bool is_delivery(std::string_view call) { return call == amqp_deliver || call == kafka_fetch; }

/// A request or a reply that is about some message.
struct passage {
  side from;
  /// A normalised statement, or a broker's method. A reply goes by its request's name.
  std::string call;
  message_set messages;
  /// For a request: whether a server may refuse it with an error.
  bool can_fail = false;
  /// For a reply: whether it is an error, and whether it answers a request that `tap::fail` has changed.
  bool is_error = false;
  bool was_made_to_fail = false;
  /// Tells the tap which request it is.
  std::uint64_t serial = 0;
  /// For a publish of several records, the messages of each in turn.
  std::vector<message_set> records = {};
};

/// Bytes that travel together.
struct unit {
  enum class route : std::uint8_t { onwards, ahead_of_any_hold, back };

  std::string bytes;
  std::optional<passage> passes = {};
  route goes = route::onwards;
};

using units = std::vector<unit>;

/// What the connections of one program have shown.
struct traffic_notes {
  bool has_talked = false;
  bool consumes = false;
  bool wants_tls = false;
  /// Why a tap has been unable to read some of the traffic; empty if all was read.
  std::string blind_spot;
  std::size_t unacknowledged = 0;
  /// The queues that it has declared, or the Kafka topics that it has written to.
  std::set<std::string> queues;
  std::set<std::string> consumed_queues;
  std::set<std::string> streams;
  /// The queues that send expired messages on, each with its TTL if it has one.
  std::map<std::string, std::optional<std::chrono::milliseconds>> dead_lettering_queues;
  /// The longest TTL that it has given a message of its own.
  std::optional<std::chrono::milliseconds> longest_expiration;
  /// When the last message that it has published with the header x-delay is due.
  std::chrono::steady_clock::time_point delayed_until;
  /// The methods that have declared or bound a queue or an exchange, encoded.
  std::vector<std::string> declarations;
  std::map<message_set, broker_message> deliveries;
};

/// Follows one connection, and cuts its bytes into units. Once it meets bytes that it does not understand, it passes
/// everything on unchanged, and says so in the notes.
class tap {
 public:
  /// The longest request or reply that it follows.
  static constexpr std::size_t most_held = std::size_t{256} << 20;

  /// The notes must outlive the tap.
  explicit tap(traffic_notes& notes) : notes_(notes) {}
  virtual ~tap() = default;

  void read(side from, std::string_view bytes, units& out);
  /// Gives up what it has held back, as no more will come.
  void finish(side from, units& out);
  /// Changes a request, so that the server does not carry it out and the client gets an error.
  virtual void fail(unit& /*request*/) {}

 protected:
  static constexpr std::size_t incomplete = 0;
  static constexpr std::size_t unknown = std::string_view::npos;

  /// The whole length of the frame that begins here, or one of the two constants above.
  virtual std::size_t frame_length(side from, std::string_view bytes) = 0;
  virtual void on_frame(side from, std::string_view frame, units& out) = 0;

  /// Holds a frame back, until `release`.
  void gather(side from, std::string_view frame) { gathered_[static_cast<std::size_t>(from)] += frame; }
  /// A passage about no message is left out.
  void release(side from, units& out, std::optional<passage> passes = {});
  /// How many bytes it holds back.
  [[nodiscard]] std::size_t gathered(side from) const { return gathered_[static_cast<std::size_t>(from)].size(); }
  traffic_notes& notes() { return notes_; }

 private:
  traffic_notes& notes_;
  std::array<std::string, 2> unread_;
  std::array<std::string, 2> gathered_;
  bool follows_ = true;
};

/// The recogniser and the notes must outlive the tap.
std::unique_ptr<tap> postgres_tap(recogniser& messages, traffic_notes& notes);
std::unique_ptr<tap> amqp_tap(recogniser& messages, traffic_notes& notes);
std::unique_ptr<tap> http_tap(recogniser& messages, traffic_notes& notes);

/// The first byte of a TLS handshake.
inline constexpr char tls_handshake = 0x16;

}  // namespace outboxlab::live::wire
