#pragma once

#include "model/sagas/system.hpp"

namespace outboxlab::model::sagas {

// The serial number of a derived id has two parts. The low part is a slot, which names an emission or a service's
// outside action. The high part counts the ids that the request has already used in that slot.
inline constexpr std::size_t slots = 64;
inline constexpr std::size_t first_action_slot = slots - most_services;
inline constexpr std::size_t most_repeats = 63;

constexpr message_id emitted_id(message_id request, std::size_t emission, std::size_t repeat) {
  return derived_id(request, 1 + emission + slots * repeat);
}

/// The id that stands for everything that a service's outside API does for the request.
constexpr message_id action_id(message_id request, std::size_t service) {
  return derived_id(request, first_action_slot + service);
}

/// The position of the emission that a message id belongs to. Empty for the id of a request or an action.
constexpr std::optional<std::size_t> emission_of(message_id id) {
  const std::size_t slot = serial_of(id) % slots;
  return slot > 0 && slot < first_action_slot ? std::optional(slot - 1) : std::nullopt;
}

/// The emission that a message belongs to. A request's own id stands for the first emission, as in a single hop.
inline const emission& emission_for(message_id id, const system& whole) {
  return whole.emissions[whole.emissions.size() > 1 ? emission_of(id).value_or(0) : 0];
}

/// The states of some services for one request, packed so that an event's value can hold them.
struct state_set {
  std::int64_t packed = 0;

  [[nodiscard]] std::optional<state_id> of(std::size_t service) const {
    const std::int64_t own = packed >> (8 * service) & 0x7f;
    return own > 0 ? std::optional(to_id<state_id>(own - 1)) : std::nullopt;
  }

  [[nodiscard]] state_set with(std::size_t service, state_id state) const {
    const std::int64_t others = packed & ~(std::int64_t{0x7f} << (8 * service));
    return {others | static_cast<std::int64_t>(number(state) + 1) << (8 * service)};
  }

  /// Returns a copy of these states. Each service that has a state in `newer` gets that state.
  [[nodiscard]] state_set updated(state_set newer) const {
    state_set merged = *this;
    for (std::size_t service = 0; service < most_services; ++service) {
      merged = newer.of(service) ? merged.with(service, *newer.of(service)) : merged;
    }
    return merged;
  }
};

/// Names an id: "request 1"; "request 1 (billing)" for an outside action; "OrderPlaced#1" for a message; or
/// "OrderPlaced#1/2" for the request's second message of that type.
std::string name_of(message_id id, const system& whole);

/// Finds the id that `name_of` gives this name. "OrderPlaced" alone means "OrderPlaced#1".
std::optional<message_id> message_named(std::string_view name, const system& whole);

/// Names an emission: "OrderPlaced", or "billing.OrderFailed" if several services send that type.
std::string name_of(const emission& sent, const system& whole);

/// Names states: "placed" for one service, or "orders = placed, billing = none" for several.
std::string name_of(state_set states, const system& whole);

}  // namespace outboxlab::model::sagas
