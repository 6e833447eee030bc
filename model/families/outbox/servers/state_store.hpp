#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <set>

#include "model/database/statement.hpp"
#include "model/database/table.hpp"
#include "model/families/outbox/ports/saga.hpp"
#include "model/families/outbox/servers/request_courses.hpp"
#include "model/families/outbox/topology.hpp"
#include "model/sagas/beliefs.hpp"
#include "model/sagas/flow.hpp"

namespace outboxlab::model::outbox {

/// One service's table of states, with a row for each request. Each function that takes a statement is the body of one
/// SQL statement.
class state_store {
 public:
  state_store(database::engine& engine, const topology& whole, std::size_t service, request_courses& courses);

  std::optional<saga_step> take_step(database::statement& running, const trigger& by, std::uint16_t group);
  message find_timeout(database::statement& running);
  [[nodiscard]] wanted_actions actions() const;

  [[nodiscard]] std::string evidence(message_id request) const;

 private:
  struct state_row {
    sagas::state_id state{};
    sagas::belief outside{};
    /// How many timeouts have fired. Counting stops at `most_timeouts` + 1.
    std::uint8_t timeouts = 0;
    key_id key{};
    instant entered{};
    /// The longest timeout that has fired since the request entered its state.
    duration elapsed{};
  };

  /// The ids that one request has used up for one emission.
  struct id_count {
    std::uint8_t used = 0;
    std::uint8_t by_attempts = 0;
  };

  [[nodiscard]] duration next_timeout_of(const state_row& row) const;
  [[nodiscard]] std::size_t choose(const sagas::rule_filter& matches, message_id request);
  saga_step pass_over(database::statement& running, const trigger& by, sagas::state_id state, std::uint16_t group);
  void record_at_end(database::statement& running, const trigger& by, std::size_t rule, const state_row& before,
                     const state_row& after, std::uint16_t group);
  void record_row(sim::node& by, const sim::event_kind& move, message_id request, const state_row& from,
                  const state_row& to);
  business_request messages_of(const sagas::rule& fired, const message& cause, database::session& in);
  message_id new_id(message_id request, std::size_t emission, database::session& in);

  sim::node& host_;
  database::engine& engine_;
  const sagas::system& whole_;
  std::size_t service_;
  const std::vector<sagas::rule>& rules_ = whole_.services[service_].rules;
  const design& design_;
  request_courses& courses_;
  database::table<state_row> rows_;
  /// The requests, ordered by their next timeout. A stale entry is dropped only when it reaches the front.
  std::set<std::pair<instant, message_id>> deadlines_;
  boost::unordered_flat_map<message_id, id_count> ids_;
};

}  // namespace outboxlab::model::outbox
