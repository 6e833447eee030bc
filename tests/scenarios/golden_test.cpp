// A file saved by one release must open in every later release, and give the same verdict for the same cause. The hash
// of the history may change. Add files to tests/data/replays; never regenerate a file unless its story was wrong.

#include <gmock/gmock.h>

#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

TEST(GoldenReplays, GiveTheirRecordedVerdictAndConclusion) {
  std::size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_path("tests/data/replays"))) {
    SCOPED_TRACE(file.path());
    const scenarios::scenario subject = load(scenarios::find_source(file.path()));
    const scenarios::replayed run = replay(subject);
    ASSERT_TRUE(subject.recorded);
    const sim::judgement& found = run.ran.claims[claim_index(subject, subject.recorded->claim)];
    ASSERT_EQ(found.outcome, sim::verdict::violated);
    // The story at the top of the file ends with the cause.
    EXPECT_THAT(subject.from.text,
                testing::HasSubstr(subject.names.fill(found.proof.what.kind->wording, found.proof.what)));
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace outboxlab::tests
