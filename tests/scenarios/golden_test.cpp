// Files saved by a release must open in every later one, and tell the same story with any compiler and Boost.
// Add files to tests/data/replays; never regenerate one unless its story was wrong.

#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

TEST(GoldenReplays, GiveTheirRecordedVerdictAndHash) {
  std::size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_path("tests/data/replays"))) {
    SCOPED_TRACE(file.path());
    const scenarios::scenario subject = load(scenarios::find_source(file.path()));
    const scenarios::report found = replay(subject).summary;
    ASSERT_TRUE(subject.recorded);
    EXPECT_EQ(claim_in(found, subject.recorded->claim).verdict, sim::verdict::violated);
    EXPECT_EQ(found.history_hash, subject.recorded->history_hash);
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace outboxlab::tests
