#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "model/sagas/ids.hpp"
#include "scenarios/file/script.hpp"

namespace outboxlab::scenarios {
namespace {

std::string line(std::string_view key, std::string_view value) { return fmt::format("{} = {}\n", key, value); }

std::string text_of(const sim::fault& fault, const sim::labels& names) {
  std::string text = "\n[[inject]]\n";
  text += fault.at != nullptr ? line("at", toml_string(fault.at->name)) : line("time", model::text_of(fault.time));
  text += fault.node ? line("node", toml_string(names.label(*fault.node))) : "";
  text += fault.message != sim::message_id::none
              ? line("message", names.name_of_message ? toml_string(names.label(fault.message))
                                                      : std::to_string(number(fault.message)))
              : "";
  text += fault.at != nullptr ? line("nth", std::to_string(fault.nth)) : "";
  text += line("do", toml_string(fault.kind->name));
  text += fault.target ? line("target", toml_string(names.label(*fault.target))) : "";
  text += fault.kind->has_length ? line("for", model::text_of(fault.length)) : "";
  return text;
}

}  // namespace

std::string script_text(const sim::plan& planned, const scenario& subject) {
  std::string text;
  for (const sim::request& each : planned.requests) {
    text += "\n[[request]]\n" + line("id", std::to_string(number(each.id))) + line("at", model::text_of(each.at)) +
            line("node", toml_string(subject.names.label(each.node))) +
            line("key", toml_string(subject.names.label(each.key))) +
            line("kind", toml_string(subject.family->request_kinds[each.kind])) +
            (each.messages != 1 ? line("messages", std::to_string(each.messages)) : "");
    if (each.choices != sim::choice_list()) {
      text += line("choices", fmt::format("[{}]", fmt::join(each.choices.ways(), ", ")));
    }
    if (each.affects != 0) {
      text += line("affects", toml_string(name_of(subject.system->emissions[each.affects], *subject.system)));
    }
  }
  for (const sim::fault& each : planned.faults) {
    text += text_of(each, subject.names);
  }
  return text;
}

}  // namespace outboxlab::scenarios
