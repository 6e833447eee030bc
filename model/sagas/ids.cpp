#include "model/sagas/ids.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

namespace outboxlab::model::sagas {

std::string name_of(const emission& sent, const system& whole) {
  const bool is_shared = std::ranges::count(whole.emissions, sent.message, &emission::message) > 1;
  return (is_shared ? whole.services[sent.sender].name + "." : "") + whole.messages[sent.message].name;
}

std::string name_of(message_id id, const system& whole) {
  const std::size_t request = number(request_of(id));
  if (const std::optional<std::size_t> sent = emission_of(id)) {
    const std::size_t repeat = serial_of(id) / slots;
    return fmt::format("{}#{}{}", name_of(whole.emissions.at(*sent), whole), request,
                       repeat > 0 ? fmt::format("/{}", repeat + 1) : "");
  }
  return serial_of(id) == 0
             ? fmt::format("request {}", request)
             : fmt::format("request {} ({})", request, whole.services.at(serial_of(id) - first_action_slot).name);
}

std::optional<message_id> message_named(std::string_view name, const system& whole) {
  const std::size_t separator = name.find_first_of("# ");
  std::uint32_t request = 1;
  if (separator != std::string_view::npos) {
    std::from_chars(name.data() + separator + 1, name.data() + name.size(), request);
  }
  for (std::size_t serial = 0;
       request > 0 && request >> sim::request_id_bits == 0 && serial < slots * (most_repeats + 1); ++serial) {
    const message_id id = derived_id(to_id<message_id>(request), serial);
    const bool exists = serial == 0 || serial % slots >= first_action_slot
                            ? serial == 0 || serial - first_action_slot < whole.services.size()
                            : emission_of(id).value_or(slots) < whole.emissions.size();
    if (exists && (name_of(id, whole) == name || name_of(id, whole) == std::string(name) + "#1")) {
      return id;
    }
  }
  return std::nullopt;
}

std::string name_of(state_set states, const system& whole) {
  std::vector<std::string> named;
  std::string alone;
  for (std::size_t index = 0; index < whole.services.size(); ++index) {
    if (const std::optional<state_id> state = states.of(index)) {
      alone = whole.services[index].states[number(*state)];
      named.push_back(whole.services[index].name + " = " + alone);
    }
  }
  return named.size() == 1 ? alone : fmt::format("{}", fmt::join(named, ", "));
}

}  // namespace outboxlab::model::sagas
