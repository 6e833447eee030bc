#pragma once

#include <memory>
#include <set>

#include "model/families/outbox/actors/consumer/effect.hpp"
#include "model/families/outbox/design.hpp"

namespace outboxlab::model::outbox {

/// The ids that one consumer process remembers, shared by its threads.
using remembered_ids = std::set<message_id>;

/// A way to stop a duplicate message from taking effect a second time.
class dedupe {
 public:
  virtual ~dedupe() = default;

  /// Makes one attempt to handle a message. Returns true if the message was applied or skipped.
  virtual awaitable<bool> handle(const message& received) = 0;
};

std::unique_ptr<dedupe> make_dedupe(effect guarded, dedupe_kind kind, remembered_ids& memory);

}  // namespace outboxlab::model::outbox
