#pragma once

#include <rapidcheck.h>

#include "tests/support/effort.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {

/// One case of a property: a design, and a plan for it.
struct trial {
  std::shared_ptr<const scenarios::scenario> subject;
  sim::plan planned;
};

void showValue(const trial& shown, std::ostream& out);

rc::Gen<trial> trials_of(const std::shared_ptr<const scenarios::scenario>& subject);

/// Generates a design, as overrides to a catalog scenario, and then a plan for it. The design shrinks as `overrides`
/// does, and the plan shrinks by the same steps as on the command line.
rc::Gen<trial> trials(const std::string& name, const rc::Gen<std::string>& overrides = rc::gen::just(std::string()));

/// Joins one choice from each list; shrinks towards the first of each.
rc::Gen<std::string> any_of_each(const std::vector<std::vector<std::string>>& choices);

struct property_result {
  bool held;
  /// If the property failed: RapidCheck's report, with the shrunk case.
  std::string message;
};

/// Checks a property with known seeds, so that a failure can be reproduced.
property_result for_seeded(int count, const std::function<void()>& body);
property_result for_all(const rc::Gen<trial>& cases, int count, const std::function<void(const trial&)>& body);

/// The body of a property: the plan has the same verdicts and history whether or not idle turns are skipped.
void assert_skipping_changes_nothing(const scenarios::scenario& subject, const sim::plan& planned);

/// Checks that the claims hold in all cases. On failure, the message has the story and the path of a saved replay file.
property_result claims_hold(const rc::Gen<trial>& cases, const std::string& claims, int count = effort(200, 1000));

}  // namespace outboxlab::tests
