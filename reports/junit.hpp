#pragma once

#include "reports/vocabulary.hpp"
#include "scenarios/analysis/report.hpp"

namespace outboxlab::reports {

/// A JUnit report with a suite for each scenario and a case for each claim. Claims that are not required are skipped.
class junit_report {
 public:
  void add(const std::string& scenario, const report& found, const sim::labels& names);

  [[nodiscard]] std::string xml() const;

 private:
  std::string suites_;
};

}  // namespace outboxlab::reports
