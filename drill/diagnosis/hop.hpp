#pragma once

#include <fmt/format.h>

#include "drill/diagnosis/steps.hpp"
#include "sim/core/outcome.hpp"

namespace outboxlab::drill {

using step_list = std::vector<const step*>;
using maybe_diagnosis = std::optional<sim::diagnosis>;

/// The steps of a trace that pass a test, without the faults.
step_list steps_where(const trace& all, const std::function<bool(const step&)>& is_wanted);

/// One program's part in the way of a message: it takes the message, does its work, and settles the message so that it
/// does not come again. The program at which a request enters only does work.
struct hop {
  /// `own` is a part of `usual_run`.
  hop(step_list own, const trace& whole_run, const trace& usual_run);

  /// This run's steps that are the same call as a usual one, and those of them that have succeeded.
  [[nodiscard]] step_list tries_of(const step& usual_step) const;
  [[nodiscard]] step_list successes_of(const step& usual_step) const;
  /// How often a run with no fault does this piece of work.
  [[nodiscard]] std::size_t usual_times(const step& usual_step) const;
  /// The program's first failed call or fault at a position from `from` up to `to`; null if there is none.
  [[nodiscard]] const step* trouble_between(std::size_t from, std::size_t to) const;
  [[nodiscard]] bool has_ended_between(std::size_t from, std::size_t to) const;

  std::string program;
  const trace& now;
  const trace& usual;
  /// What the program does in a run with no fault: all of it, and then its parts.
  step_list usual_steps;
  const step* take = nullptr;
  step_list work;
  const step* settle = nullptr;
  /// Each time that it has taken the message in this run.
  step_list takes;
};

/// The hops in the order in which the message usually reaches them. A program that takes the message in two ways, as a
/// relay and as a consumer, has two hops.
std::vector<hop> hops_of(const trace& now, const trace& usual);

inline constexpr std::size_t end_of_run = ~std::size_t{0};

inline std::string quoted(const step& made) { return quoted_call(made.made.name); }

/// A diagnosis that points at a call, and blames the program that makes it. `text` follows the program's name.
inline sim::diagnosis blame(std::string rule, const step& at, const std::string& text, std::string_view fix) {
  return {std::move(rule), at.program + " " + text, at.program, std::string(fix), at.made.name};
}

/// What a run's violation says about a message that has had no effect.
enum class fate : std::uint8_t { unknown, lost, set_aside, late };
enum class repetition_of : std::uint8_t { write, outside_call };

// Each function below decides between the known mistakes that have one symptom. It returns nullopt if none fits.
maybe_diagnosis why_missing(const traces& run, sim::message_id message, const trace& usual, fate known);
maybe_diagnosis why_repeated(const trace& now, const trace& usual, repetition_of what);
maybe_diagnosis why_reordered(const trace& overtaken, const trace& overtaker, const trace& usual);
maybe_diagnosis why_phantom(const trace& now, const trace& usual);

}  // namespace outboxlab::drill
