#pragma once

#include <boost/uuid/string_generator.hpp>
#include <functional>

#include "drill/proxy/codec.hpp"

namespace outboxlab::tests {

inline const std::string first_token = "11111111-aaaa-4bbb-8ccc-0123456789ab";
inline const std::string second_token = "22222222-aaaa-4bbb-8ccc-0123456789ab";

inline boost::uuids::uuid uuid_of(const std::string& text) { return boost::uuids::string_generator()(text); }

/// One connection through a tap, with two messages under way.
class conversation {
 public:
  using side = live::wire::side;

  using tap_maker =
      std::function<std::unique_ptr<live::wire::tap>(live::wire::recogniser&, live::wire::traffic_notes&)>;

  explicit conversation(const tap_maker& make) : follower(make(messages_, notes)) {}

  /// Returns the units that these bytes have completed.
  live::wire::units say(side from, const std::string& bytes) {
    live::wire::units found;
    follower->read(from, bytes, found);
    said_[index_of(from)] += bytes;
    note(from, found);
    return found;
  }

  /// Ends it. True if each side's bytes have come out as they went in.
  bool passed_all_unchanged() {
    for (const side from : {side::client, side::server}) {
      live::wire::units rest;
      follower->finish(from, rest);
      note(from, rest);
    }
    return said_ == passed_;
  }

  live::wire::traffic_notes notes;
  /// Such as "before COMMIT: 1", with the set of messages as a number.
  std::vector<std::string> passages;
  /// Whether the tap has answered a request itself.
  bool answered = false;

 private:
  static std::size_t index_of(side from) { return static_cast<std::size_t>(from); }

  void note(side from, const live::wire::units& found) {
    for (const live::wire::unit& each : found) {
      answered |= each.goes == live::wire::unit::route::back;
      passed_[index_of(from)] += each.bytes;
      if (each.passes) {
        passages.push_back((from == side::client ? "before " : "after ") + each.passes->call + ": " +
                           std::to_string(each.passes->messages));
      }
    }
  }

  live::wire::token_book tokens_{std::array{uuid_of(first_token), uuid_of(second_token)}};
  live::wire::recogniser messages_{tokens_};
  std::array<std::string, 2> said_;
  std::array<std::string, 2> passed_;

 public:
  std::unique_ptr<live::wire::tap> follower;
};

}  // namespace outboxlab::tests
