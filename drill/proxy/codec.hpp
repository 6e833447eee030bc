#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "drill/tracking/tracker.hpp"
#include "sim/core/time.hpp"

namespace outboxlab::drill {

/// Which end of a connection the bytes come from.
enum class side : std::uint8_t { client, server };

/// Something that a server may do to a call, in place of carrying it out as usual.
struct failure {
  enum class form : std::uint8_t { error, lock_timeout, partial_batch, reordering };

  form is = form::error;
  /// The messages that it hits. For the call's other messages, the call is carried out.
  message_set hits = ~message_set{0};
  /// For a reordering: how long the broker holds the message back.
  sim::duration length{};
};

using failure_forms = std::set<failure::form>;

/// The forms of failure of a call that can only get an error, and only if `can_fail` is set.
inline failure_forms error_if(bool can_fail) {
  return can_fail ? failure_forms{failure::form::error} : failure_forms();
}

/// A request or a reply that concerns at least one of the run's messages.
struct call {
  side from;
  /// A normalised statement, or a broker's method. A reply has the name of its request.
  std::string name;
  message_set messages;
  /// What `codec::fail` can do to the call.
  failure_forms failures = {};
  /// For a reply: whether it is an error, and whether it answers a request that `codec::fail` has changed.
  bool is_error = false;
  bool was_made_to_fail = false;
  /// A number by which `codec::fail` finds this request. Each codec chooses its meaning.
  std::uint64_t serial = 0;
  /// For a publish of several records: the messages of each record, in order.
  std::vector<message_set> records = {};

  // The other fields are for stories and for the diagnosis.
  call_kind kind = call_kind::write;
  /// The statements whose changes to a database the call makes permanent, if it succeeds.
  std::vector<std::string> commits = {};
  /// Whether the call tells a broker that a delivery has been handled. A delivery with auto-ack does that itself.
  bool acknowledges = false;
  /// For a reply: whether it answers a poll. The poll's request is not a call, as it is about no message.
  bool is_poll = false;
  /// For a reply: whether the server says that the statement has changed no row.
  bool has_changed_nothing = false;
  bool has_idempotency_key = false;
  /// The call's ids, amounts and offsets, from `values_to_show`.
  id_list values = {};
  /// A shorter name that [[inject]] also accepts, such as "COMMIT" for "COMMIT (orders, outbox)".
  std::string general_name = {};
};

/// Bytes that the proxy forwards or holds as one piece.
struct unit {
  enum class route : std::uint8_t { onwards, ahead_of_any_hold, back };

  std::string bytes;
  std::optional<call> carries = {};
  route goes = route::onwards;
};

using units = std::vector<unit>;

/// What the codecs have learned from all connections of one program.
struct traffic_notes {
  bool has_talked = false;
  bool consumes = false;
  bool wants_tls = false;
  /// Why a codec has been unable to read some of the traffic; empty if all was read.
  std::string blind_spot;
  /// If a server has refused the program's login: the server's host name, and its reason.
  std::optional<std::pair<std::string, std::string>> refused_login;
  std::size_t unacknowledged = 0;
  /// Whether the program leaves work on a server in a form that the lab cannot see, such as a job in a sorted set.
  bool has_hidden_work = false;
  /// For each set of messages delivered to the program: a function that makes the broker deliver another copy.
  std::map<message_set, std::function<void()>> redeliveries;
};

/// Parses one connection, and cuts its bytes into units. If the codec cannot parse some bytes, it sets
/// `traffic_notes::blind_spot` and forwards all later bytes unchanged.
class codec {
 public:
  /// The size in bytes of the longest request or reply that a codec parses.
  static constexpr std::size_t most_held = std::size_t{256} << 20;

  /// The notes must outlive the codec.
  explicit codec(traffic_notes& notes) : notes_(notes) {}
  virtual ~codec() = default;

  void read(side from, std::string_view bytes, units& out);
  /// Releases all buffered bytes from one side. Call it when that side will send no more.
  void finish(side from, units& out);
  /// Changes a call so that it fails, in one of the forms that `call::failures` lists. It may also turn a request into
  /// its own reply, and route that back.
  virtual void fail(unit& /*changed*/, const failure& /*how*/) {}

 protected:
  static constexpr std::size_t incomplete = 0;
  static constexpr std::size_t unknown = std::string_view::npos;

  /// Returns the length of the frame at the start of `bytes`, or `incomplete`, or `unknown`.
  virtual std::size_t frame_length(side from, std::string_view bytes) = 0;
  virtual void on_frame(side from, std::string_view frame, units& out) = 0;

  /// Buffers a frame until `release` is called.
  void gather(side from, std::string_view frame) { gathered_[static_cast<std::size_t>(from)] += frame; }
  /// Appends the buffered frames to `out` as one unit. The unit carries `passes` only if that call concerns a message.
  void release(side from, units& out, std::optional<call> passes = {});
  /// Like `release`, but leaves the last `kept` bytes in the buffer.
  void release_all_but(side from, std::size_t kept, units& out, std::optional<call> passes);
  /// The number of bytes that are buffered from one side.
  [[nodiscard]] std::size_t gathered(side from) const { return gathered_[static_cast<std::size_t>(from)].size(); }
  traffic_notes& notes() { return notes_; }
  /// Stops parsing the connection. `cause` says what the connection carries, and becomes the blind spot.
  void give_up(std::string cause);

 private:
  traffic_notes& notes_;
  std::array<std::string, 2> unread_;
  std::array<std::string, 2> gathered_;
  bool follows_ = true;
};

/// The first byte of a TLS handshake.
inline constexpr char tls_handshake = 0x16;

}  // namespace outboxlab::drill
