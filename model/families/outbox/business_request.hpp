#pragma once

#include "model/broker/message.hpp"

namespace outboxlab::model::outbox {

/// The values of `sim::request::kind`.
enum class request_kind : std::uint8_t { commit, rollback, forget, poison, unpublishable };

/// A business request: one transaction on one key, with messages under consecutive ids.
struct business_request {
  message_id id{};
  key_id key{};
  message_id business{};
  std::uint32_t messages = 1;
  request_kind kind = request_kind::commit;

  [[nodiscard]] message message_at(std::uint32_t offset) const {
    const flaw defect = kind == request_kind::poison          ? flaw::poison
                        : kind == request_kind::unpublishable ? flaw::unpublishable
                                                              : flaw::none;
    return {.id = to_id<message_id>(number(id) + offset),
            .key = key,
            .business = to_id<message_id>(number(business) + offset),
            .defect = offset == 0 ? defect : flaw::none};
  }
};

}  // namespace outboxlab::model::outbox
