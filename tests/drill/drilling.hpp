#pragma once

#include <nlohmann/json.hpp>

#include "drill/faults/fault_types.hpp"
#include "servers/process/addresses.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {

inline const sim::fault_kind* kind_named(std::string_view name) {
  return *std::ranges::find(drill::fault_kinds(), name, &sim::fault_kind::name);
}

/// Replaces the one place where a file of a program has some text.
struct edit {
  std::string file;
  std::string before;
  std::string after;
};

/// The one-line fix of the Python example.
inline const edit confirms{"relay.py", "# channel.confirm_delivery()", "channel.confirm_delivery()"};

/// Drills copies of the project's programs, on servers that the tests share as if they were a user's.
class Drilling : public Program {
 protected:
  void SetUp() override;

  static const servers::addresses& servers();
  [[nodiscard]] virtual std::string on_shared_servers() const;

  /// Copies a folder of the project here, and changes it.
  void take(const std::string& folder, const std::vector<edit>& edits = {}) const;
  void take_example(const std::vector<edit>& edits = {}) const { take("examples/drill/python", edits); }

  [[nodiscard]] ran drill(const std::string& arguments) const {
    return lab("drill " + arguments + on_shared_servers());
  }

  /// Sweeps drill.toml until it has told of a finding for the claim, and then presses Ctrl-C.
  void expect_found(const std::string& claim, const std::string& arguments = "") const;
  void expect_no_finding(const std::string& arguments = "") const;
  /// Drills drill.toml, and expects what it prints to match a regular expression.
  void expect_drill(const std::string& arguments, int exit_code, const std::string& part) const;

  /// Makes drill.toml run one request, with this fault.
  void add_fault(const std::string& program, const std::string& point, const std::string& kind) const;
};

/// Each drill starts servers of its own, with a broker for each lane.
class DrillingOnKafka : public Drilling {
 protected:
  void SetUp() override;
  [[nodiscard]] std::string on_shared_servers() const override { return ""; }
};

}  // namespace outboxlab::tests
