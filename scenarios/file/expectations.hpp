#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/file/vocabulary.hpp"
#include "sim/core/claim.hpp"

namespace outboxlab::files {
struct entry;
}  // namespace outboxlab::files

// The meaning of the [expect], [[accept]] and [recorded] tables. Scenario files and drill files share these tables.
namespace outboxlab::scenarios {

/// What [expect] says of one claim.
enum class expectation : std::uint8_t { unstated, holds, violated, ignore };

/// The word for an expectation in a file: "holds", "violated" or "ignore".
std::string_view name_of(expectation stated);

/// Reads one line of [expect]. Throws `input_error`.
expectation expectation_in(const entry& given);

/// An [[accept]] table: one cause of a violation that fails nothing.
struct acceptance {
  /// The claim's index.
  std::size_t claim;
  /// A whole cause, or only its first part, which then stands for every cause that begins with it.
  std::string cause;
  std::string why;
  std::string where;
};

/// Reads the [[accept]] tables. Each makes its claim one that must hold, unless `stated` ignores it. Throws
/// `input_error`.
std::vector<acceptance> read_acceptances(const entry& list, const std::vector<sim::claim>& claims,
                                         std::vector<expectation>& stated);

/// The table that accepts this cause, or null.
const acceptance* acceptance_of(const std::vector<acceptance>& all, std::size_t claim, std::string_view cause);

std::string acceptance_text(std::string_view claim, std::string_view cause, std::string_view why);

/// The [recorded] table, which marks a file as a saved run.
struct recording {
  /// The claim that the run breaks.
  std::string claim;
  std::string history_hash = {};
  /// The revision of the saved run. In revision 1, a verdict in [expect] switched the default claims off.
  std::int64_t revision = 1;
};

inline constexpr std::int64_t newest_revision = 2;

/// Reads one line of [recorded], whose key is `key`. Throws `input_error`.
void read_recording(const entry& given, std::string_view key, const std::vector<sim::claim>& claims, recording& into);

/// The text of the [recorded] table for a newly saved run.
std::string recording_text(std::string_view claim, std::string_view history_hash = "");

/// For each claim, the verdict needed for exit code 0, if any. A default claim must hold unless [expect] lists it.
std::vector<std::optional<sim::verdict>> required_verdicts(const std::vector<sim::claim>& claims,
                                                           const std::vector<expectation>& stated,
                                                           const std::vector<std::string_view>& defaults,
                                                           const std::optional<recording>& recorded);

}  // namespace outboxlab::scenarios
