#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/core/name.hpp"

namespace outboxlab::sim {

struct point;

/// The value of `point::families` for a user's own point, which a scenario of any family may name.
inline constexpr std::string_view any_family = "*";

/// Returns the registry's copy of the point, which lives as long as the program.
const point* register_point(const point& declared);

/// A named place where a fault can be injected. Constructing a point registers it, so that scenario files can name it.
/// Two points are equal if their names are equal.
struct point {
  enum class place : std::uint8_t { step, request, reply };

  std::string name;
  /// The point's text in a story. A step describes the situation: "with {message} published but not marked sent". A
  /// request or reply names the call: "publish of {message}".
  std::string wording;
  /// The names of the families that have this point, separated by spaces.
  std::string_view families = any_family;
  place where = place::step;
  bool can_duplicate = false;

  name_id id = id_of_name(name);
  const point* registered = register_point(*this);

  friend bool operator==(const point& left, const point& right) { return left.id == right.id; }
};

/// Whether two pointers lead to equal points. Null equals only null.
inline bool same_point(const point* left, const point* right) {
  return left == right || (left != nullptr && right != nullptr && *left == *right);
}

/// The registered points of a family and of the user: the steps, then the calls, each sorted by name.
std::vector<const point*> points_of(std::string_view family);

/// One kind of call on the network, with the two points that it passes.
struct operation {
  /// A stream delivers a request at most once. A datagram may deliver a request twice. A long poll is a datagram that
  /// waits at the server until the server has an answer.
  enum class transport : std::uint8_t { stream, datagram, long_poll };

  operation(const std::string& name, const std::string& wording, transport over, std::string_view families = any_family)
      : request{name + ".request", wording, families, point::place::request, over != transport::stream},
        reply{name + ".reply", wording, families, point::place::reply},
        is_long_poll(over == transport::long_poll) {}

  friend bool operator==(const operation& left, const operation& right) { return left.request == right.request; }

  point request;
  point reply;
  bool is_long_poll;
};

}  // namespace outboxlab::sim
