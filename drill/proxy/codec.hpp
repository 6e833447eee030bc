#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "drill/tracking/tracker.hpp"

namespace outboxlab::drill {

/// Who has sent something.
enum class side : std::uint8_t { client, server };

/// A request or a reply that is about some message.
struct call {
  side from;
  /// A normalised statement, or a broker's method. A reply goes by its request's name.
  std::string name;
  message_set messages;
  /// For a request: whether a server may refuse it with an error.
  bool can_fail = false;
  /// For a reply: whether it is an error, and whether it answers a request that `codec::fail` has changed.
  bool is_error = false;
  bool was_made_to_fail = false;
  /// Tells the codec which request it is.
  std::uint64_t serial = 0;
  /// For a publish of several records, the messages of each in turn.
  std::vector<message_set> records = {};
};

/// Bytes that travel together.
struct unit {
  enum class route : std::uint8_t { onwards, ahead_of_any_hold, back };

  std::string bytes;
  std::optional<call> carries = {};
  route goes = route::onwards;
};

using units = std::vector<unit>;

/// What the connections of one program have shown.
struct traffic_notes {
  bool has_talked = false;
  bool consumes = false;
  bool wants_tls = false;
  /// Why a codec has been unable to read some of the traffic; empty if all was read.
  std::string blind_spot;
  std::size_t unacknowledged = 0;
  /// For each set of messages that it has been delivered: a function that makes the broker deliver another copy.
  std::map<message_set, std::function<void()>> redeliveries;
};

/// Follows one connection, and cuts its bytes into units. Once it meets bytes that it does not understand, it passes
/// everything on unchanged, and says so in the notes.
class codec {
 public:
  /// The longest request or reply that it follows.
  static constexpr std::size_t most_held = std::size_t{256} << 20;

  /// The notes must outlive the codec.
  explicit codec(traffic_notes& notes) : notes_(notes) {}
  virtual ~codec() = default;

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
  /// A call about no message is left out.
  void release(side from, units& out, std::optional<call> passes = {});
  /// How many bytes it holds back.
  [[nodiscard]] std::size_t gathered(side from) const { return gathered_[static_cast<std::size_t>(from)].size(); }
  traffic_notes& notes() { return notes_; }

 private:
  traffic_notes& notes_;
  std::array<std::string, 2> unread_;
  std::array<std::string, 2> gathered_;
  bool follows_ = true;
};

/// The first byte of a TLS handshake.
inline constexpr char tls_handshake = 0x16;

}  // namespace outboxlab::drill
