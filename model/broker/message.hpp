#pragma once

#include "model/vocabulary.hpp"

namespace outboxlab::model::outbox {

enum class flaw : std::uint8_t { none, poison, unpublishable };

struct message {
  message_id id{};
  key_id key{};
  /// The business request that it tells of. A client's retry gives one request a second message.
  message_id business{};
  /// Rises with each change to the key.
  std::uint32_t version = 0;
  flaw defect = flaw::none;
};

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
