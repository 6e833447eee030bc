#pragma once

#include <boost/container/flat_map.hpp>
#include <boost/container/flat_set.hpp>

#include "model/families/tcc/design.hpp"
#include "model/settings/vocabulary.hpp"
#include "sim/kernel/node.hpp"

namespace outboxlab::model::tcc {

enum class status : std::uint8_t { succeeded, failed };

/// A service that keeps a stock for each key. Each call is one local transaction, which includes the barrier row. So
/// all state is on disk, and nothing is locked between calls.
class branch_service {
 public:
  branch_service(sim::node& host, std::size_t part, const design& config) : host_(host), part_(part), design_(config) {}

  [[nodiscard]] sim::node& host() const { return host_; }

  status attempt(const sim::request& work);
  status confirm(const sim::request& work);
  status cancel(const sim::request& work);

  void record_pending() const;
  [[nodiscard]] std::string evidence(message_id id) const;

 private:
  enum class call : std::uint8_t { attempt, confirm, cancel };

  /// Inserts the call's barrier row. False if it was there already.
  bool passes_barrier(message_id id, call made);
  void end_reservation(message_id id);
  std::int64_t& free_stock(key_id key);
  void commit(const sim::event_kind& what, const sim::request& work);
  void record(const sim::event_kind& what, const sim::request& work) const;

  sim::node& host_;
  std::size_t part_;
  const design& design_;
  boost::container::flat_map<key_id, std::int64_t> free_;
  boost::container::flat_multiset<message_id> reservations_;
  boost::container::flat_set<std::pair<message_id, call>> barrier_;
};

}  // namespace outboxlab::model::tcc
