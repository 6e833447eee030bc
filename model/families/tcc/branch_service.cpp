#include "model/families/tcc/branch_service.hpp"

#include <fmt/format.h>

#include "model/families/tcc/events.hpp"

namespace outboxlab::model::tcc {

status branch_service::attempt(const sim::request& work) {
  if (!passes_barrier(work.id, call::attempt)) {
    record(events::skipped, work);
    return status::succeeded;
  }
  if (design_.outside_effect) {
    record(events::acted_outside, work);
  }
  if (free_stock(work.key) <= 0 || (transaction::is_doomed(work) && part_ + 1 == design_.participants)) {
    // The local transaction rolls back, and its barrier row with it.
    barrier_.erase({work.id, call::attempt});
    record(events::try_failed, work);
    return status::failed;
  }
  --free_stock(work.key);
  reservations_.insert(work.id);
  commit(events::reserved, work);
  return status::succeeded;
}

status branch_service::confirm(const sim::request& work) {
  if (!passes_barrier(work.id, call::confirm)) {
    record(events::skipped, work);
    return status::succeeded;
  }
  end_reservation(work.id);
  commit(events::confirmed, work);
  host_.record({&events::took_effect});
  return status::succeeded;
}

status branch_service::cancel(const sim::request& work) {
  // If Cancel can insert Try's barrier row, then Try has not run, and now never will.
  const bool never_tried = design_.barrier && passes_barrier(work.id, call::attempt);
  if (!passes_barrier(work.id, call::cancel)) {
    record(events::skipped, work);
  } else if (never_tried) {
    commit(events::barred, work);
  } else {
    end_reservation(work.id);
    ++free_stock(work.key);
    commit(events::released, work);
    if (design_.outside_effect) {
      record(events::undid_outside, work);
    }
  }
  return status::succeeded;
}

bool branch_service::passes_barrier(message_id id, call made) {
  return !design_.barrier || barrier_.emplace(id, made).second;
}

void branch_service::end_reservation(message_id id) {
  if (const auto held = reservations_.find(id); held != reservations_.end()) {
    reservations_.erase(held);
  }
}

std::int64_t& branch_service::free_stock(key_id key) {
  return free_.try_emplace(key, static_cast<std::int64_t>(design_.stock)).first->second;
}

void branch_service::commit(const sim::event_kind& what, const sim::request& work) {
  host_.changed();
  host_.record({&events::forced, work.id});
  record(what, work);
}

void branch_service::record(const sim::event_kind& what, const sim::request& work) const {
  host_.record({.kind = &what, .message = work.id, .key = work.key, .group = static_cast<std::uint16_t>(part_)});
}

void branch_service::record_pending() const {
  for (const message_id id : reservations_) {
    host_.record({&events::pending, id});
  }
}

std::string branch_service::evidence(message_id id) const {
  return fmt::format("participant-{}: units still reserved for it: {}", part_ + 1, reservations_.count(id));
}

}  // namespace outboxlab::model::tcc
