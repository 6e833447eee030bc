#pragma once

#include <vector>

#include "model/broker/message.hpp"
#include "sim/core/choices.hpp"

namespace outboxlab::model::outbox {

/// The values of `sim::request::kind`.
enum class request_kind : std::uint8_t { commit, rollback, forget, poison, unpublishable };

constexpr std::uint8_t as_planned(request_kind kind) { return static_cast<std::uint8_t>(kind); }

/// A business request: one transaction on one key, with messages under consecutive ids.
struct business_request {
  message_id id{};
  key_id key{};
  message_id business{};
  std::uint32_t messages = 1;
  request_kind kind = request_kind::commit;
  /// `choices` and `affects` are copied from `sim::request`.
  sim::choice_list choices = {};
  std::uint8_t affects = 0;
  /// The request's messages. If this is empty, `message_at` makes them from the fields above.
  std::vector<message> listed = {};

  [[nodiscard]] flaw defect() const {
    if (kind == request_kind::poison || kind == request_kind::unpublishable) {
      return kind == request_kind::poison ? flaw::poison : flaw::unpublishable;
    }
    return flaw::none;
  }

  [[nodiscard]] message message_at(std::uint32_t offset) const {
    if (!listed.empty()) {
      return listed[offset];
    }
    return {.id = to_id<message_id>(number(id) + offset),
            .key = key,
            .business = to_id<message_id>(number(business) + offset),
            .defect = offset == 0 ? defect() : flaw::none};
  }
};

}  // namespace outboxlab::model::outbox
