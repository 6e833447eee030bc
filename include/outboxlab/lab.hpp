#pragma once

// Runs checks and replays from your own tests.

#include <cstdint>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>

#include "files/input/input_error.hpp"
#include "outboxlab/ports.hpp"
#include "sim/core/claim.hpp"
#include "sim/core/misuse.hpp"
#include "sim/core/plan.hpp"

namespace outboxlab {

using files::input_error;
using sim::misuse;
using sim::plan;
using sim::verdict;

struct protocol;

/// How a history breaks a claim of yours.
struct breach {
  /// The last sentence of the violation's story. It may use {message}. The text must outlive the lab: use a literal.
  std::string_view explanation;
  message_id message = message_id::none;
  /// The position in the history of the event to blame, if there is one.
  std::optional<std::size_t> event = {};
};

struct findings {
  struct claim_result {
    outboxlab::verdict verdict;
    /// If the claim is violated, the file that replays its shortest counterexample.
    std::string replay_file;
  };

  /// Whether every claim that decides the outcome is as expected.
  bool passed = false;
  std::map<std::string, claim_result, std::less<>> claims;
  /// The report, with its stories, as the command line prints it.
  std::string text;
  /// The hash of the run's history. It is set by `replay` and `run`, but not by `check`.
  std::string history_hash;
};

std::ostream& operator<<(std::ostream& out, const findings& found);

struct check_options {
  std::uint64_t runs = 10'000;
  std::uint64_t seed = 1;
  /// The number of threads. Above 1, your actors and claims are called from several threads, each with its own runs.
  unsigned jobs = 1;
  /// If set, runs every plan with at most this many faults, instead of random plans.
  std::optional<std::size_t> exhaustive = {};
};

/// A scenario, with your own parts in it. Running it throws `input_error` for a bad scenario or setting, and `misuse`
/// for actor code that cannot be simulated. A copy is independent of the original.
class lab {
 public:
  /// `scenario` is a scenario file, a replay file, or a name from the catalog.
  explicit lab(std::string scenario = "textbook");
  /// A lab for your own protocol. To run a saved plan, pass a replay file that such a lab has written.
  explicit lab(const protocol& own, std::string replay_file = "");

  /// Changes a setting. The form is "table.key=value", as for `--set`.
  lab& set(std::string setting);
  /// Sets the folder for replay files. The default is "outboxlab-out".
  lab& save_under(std::string folder);

  lab& with_relay(std::function<awaitable<void>(relay_context)> relay);
  lab& with_consumer(std::function<awaitable<void>(consumer_context)> consumer);
  /// Optional: declares a point that your actors must pass. The report warns if no run passes it. Shrinking moves
  /// faults to this point where it can. The point must outlive the lab.
  lab& with_point(const point& step);
  /// Adds a claim of your own. It must hold, unless an [expect] table says otherwise.
  lab& with_claim(std::string name, std::function<std::optional<breach>(const history&)> check);

  [[nodiscard]] findings check(const check_options& options = {}) const;
  /// Runs the scenario's own plan, or its default workload if it has no requests.
  [[nodiscard]] findings replay() const;

  /// For property tests. `draw` makes a plan from a seed. `simpler` lists slightly simpler plans. `run` runs a plan.
  [[nodiscard]] plan draw(std::uint64_t seed) const;
  [[nodiscard]] std::vector<plan> simpler(const plan& planned) const;
  [[nodiscard]] findings run(const plan& planned) const;

 private:
  struct parts;
  struct loaded;

  parts& edit();
  [[nodiscard]] const loaded& ready() const;

  std::shared_ptr<const parts> parts_;
  mutable std::shared_ptr<const loaded> loaded_;
};

}  // namespace outboxlab
