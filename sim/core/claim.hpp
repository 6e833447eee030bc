#pragma once

#include <optional>
#include <string_view>

#include "sim/core/history.hpp"

namespace outboxlab::sim {

struct claim {
  std::string_view name;
  std::string_view holds_when;
};

enum class verdict : std::uint8_t { holds, inconclusive, violated };

constexpr std::string_view name_of(verdict given) {
  constexpr std::string_view names[] = {"holds", "inconclusive", "violated"};  // NOLINT(*-avoid-c-arrays)
  return names[number(given)];
}

/// How one history breaks one claim.
struct violation {
  /// Describes the violation. The event kind's name begins the cause, such as "lost". Its wording ends the story.
  event what;
  /// The position of the event that breaks the claim. Empty if the violation is that something never happened.
  std::optional<std::size_t> culprit = {};
  /// How it came about, if that is known. It then takes the place of the faults in the cause. It is empty for an
  /// outcome that the design chooses itself, such as a dead letter.
  std::optional<std::string_view> how = {};
};

struct judgement {
  verdict outcome = verdict::holds;
  violation proof = {};

  static judgement broken(const event& what, std::optional<std::size_t> culprit = {}) {
    return {verdict::violated, {what, culprit}};
  }
};

}  // namespace outboxlab::sim
