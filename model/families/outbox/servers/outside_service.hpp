#pragma once

#include <map>
#include <set>

#include "model/families/outbox/design.hpp"
#include "model/families/outbox/ports/external.hpp"
#include "model/families/outbox/servers/request_courses.hpp"

namespace outboxlab::model::outbox {

/// The outside API. It acts and stores the idempotency key when a request arrives. Actions and keys survive a crash.
class outside_service {
 public:
  /// If `courses` is not null, the API may refuse a charge. The request's next choice decides that.
  outside_service(sim::node& host, const design& config, request_courses* courses);

  std::unique_ptr<external_api> connect(sim::node& from);
  [[nodiscard]] std::string evidence(message_id business) const;

 private:
  class link;

  charge_result make_charge(const message& cause, std::optional<idempotency_key> key);
  [[nodiscard]] std::vector<charge> list_charges(message_id business) const;
  void refund(charge made);
  void compensate(const message& cause, std::optional<idempotency_key> key);
  bool knows(std::optional<idempotency_key> key, message_id about);

  sim::node& host_;
  const design& design_;
  request_courses* courses_;
  std::map<idempotency_key, instant> reserved_;
  /// The keys of the refused charges. A repeated call gets the same answer.
  std::set<idempotency_key> refused_;
  std::multimap<message_id, charge_id> charges_;
  /// The requests whose charge has been compensated, with one entry for each compensation.
  std::multiset<message_id> compensated_;
  std::uint32_t last_charge_ = 0;
};

}  // namespace outboxlab::model::outbox
