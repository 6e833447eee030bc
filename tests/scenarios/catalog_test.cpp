#include "files/input/spelling.hpp"
#include "scenarios/file/embedded.hpp"
#include "scenarios/file/writer.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

class Catalog : public testing::TestWithParam<std::string_view> {
 protected:
  scenarios::scenario subject = lesson(std::string(GetParam()));
};

TEST_P(Catalog, GivesWhatItExpectsForEachSeed) {
  std::vector<std::string> violations;
  for (std::size_t index = 0; index < subject.stated.size(); ++index) {
    if (subject.stated[index] == scenarios::expectation::violated) {
      violations.emplace_back(subject.family->claims[index].name);
    }
  }
  for (const std::uint64_t seed : seeds()) {
    for (const scenarios::claim_report& each : check_with_effort(subject, seed, violations).claims) {
      for (const sim::counterexample& found : each.counterexamples) {
        const std::string saved = replay_text(subject, found, claim_index(subject, each.claim.name));
        EXPECT_EQ(replay(from_text(saved)).summary.overall(), scenarios::standing::as_expected) << saved;
      }
      EXPECT_EQ(name_of(each.verdict), name_of(each.expected.value_or(each.verdict)))
          << each.claim.name << ", seed " << seed;
      EXPECT_NE(each.verdict, sim::verdict::inconclusive) << each.claim.name << ", seed " << seed;
    }
  }
}

TEST_P(Catalog, IsALessonThatShowPrintsFaithfully) {
  EXPECT_THAT(subject.from.text, testing::StartsWith("# "));
  EXPECT_NE(subject.title, "");
  EXPECT_THAT(subject.warnings, testing::IsEmpty());

  const scenarios::scenario copy = from_text(commented_text(subject));
  EXPECT_EQ(copy.values, subject.values);
  EXPECT_EQ(copy.stated, subject.stated);
  EXPECT_EQ(copy.experiment.script, subject.experiment.script);
}

INSTANTIATE_TEST_SUITE_P(, Catalog,
                         testing::ValuesIn(files::names_of(catalog_files(), &embedded_files::value_type::first)),
                         [](const auto& row) { return test_name(std::string(row.param)); });

}  // namespace
}  // namespace outboxlab::tests
