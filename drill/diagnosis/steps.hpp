#pragma once

#include "drill/config/nodes.hpp"
#include "drill/faults/points.hpp"

namespace outboxlab::drill {

/// One thing that a program has done about a message, or that has happened to it. A request and its reply are one step.
struct step {
  /// A *take* is a delivery, or a poll that finds the message. A *write* is an SQL statement. A *request* changes
  /// something elsewhere than in a database. A *fault* may also be the program's own exit.
  enum class act : std::uint8_t { take, read, write, commit, rollback, publish, request, acknowledge, fault };

  act is;
  std::string program;
  /// The server or program that the call goes to, and the protocol of a server.
  std::string server = {};
  const protocol* speaks = nullptr;
  call made = {};
  /// The position of the step in the run's events.
  std::size_t at = 0;
  /// The position at which the step has succeeded. For a write, that is its commit; for a request, its reply.
  std::optional<std::size_t> done_at = {};
  bool has_failed = false;
  /// For a fault: the name of its kind, and whether it ends the program.
  std::string_view fault = {};
  bool ends_program = false;
  sim::node_id node{};
};

/// Whether a call is the reply to a poll that also changes the rows that it finds, as by leasing them.
inline bool is_writing_poll(const call& reply) {
  return reply.is_poll && reply.kind == call_kind::write && !reply.is_error;
}

/// The steps of all programs for one message, in order. It has every fault of the run, whichever message that names.
using trace = std::vector<step>;
using traces = std::map<sim::message_id, trace>;

/// `timed` must be in the order of time.
traces traces_of(const std::vector<timed_event>& timed, const sim::plan& planned, const drill_file& file,
                 const node_table& nodes);

/// The first step after a fault that fails, or that does not follow the program's previous step in `usual`. Null if
/// there is none.
const step* first_departure(const trace& now, const trace& usual);

}  // namespace outboxlab::drill
