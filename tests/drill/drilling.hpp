#pragma once

#include <nlohmann/json.hpp>

#include "drill/faults/fault_types.hpp"
#include "servers/process/addresses.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {

inline const sim::fault_kind* kind_named(std::string_view name) {
  return *std::ranges::find(drill::fault_kinds(), name, &sim::fault_kind::name);
}

/// Replaces the first occurrence of some text in a program's file.
struct edit {
  std::string file;
  std::string before;
  std::string after;
};

/// The one-line fix of the Python example.
inline const edit confirms{"relay.py", "# channel.confirm_delivery()", "channel.confirm_delivery()"};

/// A fixture that drills copies of the project's programs. The tests share servers, and pass them as a user's own.
class Drilling : public Program {
 protected:
  void SetUp() override;

  static const servers::addresses& servers();
  [[nodiscard]] virtual std::string on_shared_servers() const;

  /// Copies a folder of the project into the test's folder, and applies the edits.
  void take(const std::string& folder, const std::vector<edit>& edits = {}) const;
  /// Takes the Python example, with faults that are short enough for the real clock.
  void take_example(std::vector<edit> edits = {}) const {
    edits.insert(edits.begin(), {"drill.toml", R"(longest = "3m")", R"(longest = "2s")"});
    take("examples/drill/python", edits);
  }

  [[nodiscard]] ran drill(const std::string& arguments) const {
    return lab("drill " + arguments + on_shared_servers());
  }

  /// Shell commands that sweep drill.toml until the drill has printed a finding for each claim, and then interrupt it
  /// as Ctrl-C would. The drill's standard error goes to the file `told`.
  [[nodiscard]] std::string sweep_until_found(const std::vector<std::string>& claims,
                                              const std::string& arguments) const;
  /// Sweeps drill.toml until it has a finding for the claim. The finding's diagnosis must be by `rule`.
  void expect_found(const std::string& claim, const std::string& rule, const std::string& arguments = "") const;
  void expect_no_finding(const std::string& arguments = "") const;
  /// Drills drill.toml, and expects what it prints to match a regular expression.
  void expect_drill(const std::string& arguments, int exit_code, const std::string& part) const;

  /// Makes drill.toml run one request, with this fault.
  void add_fault(const std::string& program, const std::string& point, const std::string& kind) const;
};

/// A fixture in which each drill starts its own servers, and so can have a virtual clock.
class DrillingAlone : public Drilling {
 protected:
  [[nodiscard]] std::string on_shared_servers() const override { return ""; }
};

class DrillingOnKafka : public DrillingAlone {
 protected:
  void SetUp() override;
};

/// A fixture for drills that need a virtual clock and private networks. It skips the test where the system forbids
/// them.
class DrillingApplications : public DrillingAlone {
 protected:
  void SetUp() override;

  /// Drills drill.toml with these environment variables, and returns the claims that are violated or inconclusive.
  /// If `rule` is given, it must be the diagnosis of each finding.
  [[nodiscard]] std::vector<std::string> findings(const std::string& variables, const std::string& arguments = "",
                                                  const std::string& rule = "") const;
};

}  // namespace outboxlab::tests
