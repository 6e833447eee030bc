#include "model/broker/transaction_coordinator.hpp"

#include "model/broker/events.hpp"

namespace outboxlab::model {

transaction_holder transaction_coordinator::take_id(std::uint32_t id) {
  fence(ids_[id]);
  return {id, ids_[id].epoch};
}

std::shared_ptr<const transaction_state> transaction_coordinator::join(transaction_holder by, message_id about,
                                                                       duration timeout) {
  id_state& own = ids_[by.id];
  if (own.epoch != by.epoch) {
    return nullptr;
  }
  if (!own.open) {
    own.open = std::make_shared<transaction_state>(transaction_state::open);
    own.first_message = about;
    host_.changed();
    host_.durably_at(host_.now() + timeout, [this, &own, begun = own.open] {
      if (own.open == begun) {
        fence(own);
      }
    });
  }
  return own.open;
}

confirmation transaction_coordinator::commit(transaction_holder by, sim::node& producer) {
  id_state& own = ids_[by.id];
  if (own.epoch != by.epoch) {
    return confirmation::fenced;
  }
  if (own.open) {
    *std::exchange(own.open, nullptr) = transaction_state::committed;
    host_.changed();
    producer.record({&events::transaction_committed, own.first_message});
    on_end_();
  }
  return confirmation::stored;
}

void transaction_coordinator::fence(id_state& own) {
  ++own.epoch;
  host_.changed();
  if (own.open) {
    *std::exchange(own.open, nullptr) = transaction_state::aborted;
    host_.record({&events::transaction_aborted, own.first_message});
    on_end_();
  }
}

}  // namespace outboxlab::model
