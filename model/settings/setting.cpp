#include "model/settings/setting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace outboxlab::model {
namespace {

struct writer {
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(std::int64_t count) const { return std::to_string(count); }
  std::string operator()(double fraction) const { return fmt::format("{}", fraction); }
  // Words come from a setting's choices, so they need no escapes.
  std::string operator()(const std::string& word) const { return '"' + word + '"'; }
  std::string operator()(sim::duration length) const { return (*this)(sim::exact_text(length)); }

  template <class Item>
  std::string operator()(const std::vector<Item>& list) const {
    std::vector<std::string> items;
    std::ranges::transform(list, std::back_inserter(items), *this);
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
};

}  // namespace

std::string text_of(const value& given) { return std::visit(writer{}, given); }

setting& setting::when(std::string other, std::vector<value> any_of) {
  conditions.push_back({std::move(other), std::move(any_of), false});
  return *this;
}

setting& setting::unless(std::string other, std::vector<value> any_of) {
  conditions.push_back({std::move(other), std::move(any_of), true});
  return *this;
}

setting& setting::remedied_by(value to, std::string_view in_practice, std::string_view gives_up) {
  remedies.push_back({std::move(to), in_practice, gives_up});
  return *this;
}

setting& setting::assumed() {
  is_assumption = true;
  return *this;
}

std::string setting::conditions_text() const {
  std::vector<std::string> clauses;
  for (const auto& [other, any_of, negated] : conditions) {
    std::vector<std::string> options;
    std::ranges::transform(any_of, std::back_inserter(options), text_of);
    clauses.push_back(fmt::format("{} is {}{}", other, negated ? "not " : "", fmt::join(options, " or ")));
  }
  return fmt::format("{}", fmt::join(clauses, " and "));
}

const setting* find_setting(const std::vector<setting>& settings, std::string_view path) {
  const auto found = std::ranges::find(settings, path, &setting::path);
  return found != settings.end() ? &*found : nullptr;
}

// NOLINTNEXTLINE(misc-no-recursion): conditions form no circle
std::string why_unused(const setting& one, const std::vector<setting>& settings, const values& given) {
  for (const auto& [other, any_of, negated] : one.conditions) {
    if ((std::ranges::count(any_of, given.at(other)) > 0) == negated) {
      return other + " is " + text_of(given.at(other));
    }
    if (std::string reason = why_unused(*find_setting(settings, other), settings, given); !reason.empty()) {
      return reason;
    }
  }
  return {};
}

bool applies(const setting& one, const std::vector<setting>& settings, const values& given) {
  return why_unused(one, settings, given).empty();
}

}  // namespace outboxlab::model
