#include "servers/process/child.hpp"

#include <gmock/gmock.h>

#include <thread>

namespace outboxlab::tests {
namespace {

TEST(Child, OwnsAndKillsTheProcessesThatHaveLeftItsSessionAndOutlivedItsShell) {
  std::vector<live::process_entry> orphans;
  {
    live::child started("setsid --fork sleep 600; (sleep 600 &); exit 7", "/", live::inherited_environment(),
                        std::make_shared<live::capped_output>());
    while (!started.exit_code()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    EXPECT_EQ(started.exit_code(), 7);
    EXPECT_EQ(started.last_exit_code(), std::nullopt);
    orphans = started.processes();
  }
  EXPECT_EQ(orphans.size(), 2);
  EXPECT_TRUE(std::ranges::none_of(orphans, live::is_running, &live::process_entry::id));
}

TEST(Child, KeepsTheStartAndTheEndOfAFlood) {
  const live::finished_command flood =
      live::run_command("echo first; seq 1000000; echo last >&2", "/", live::inherited_environment(), [] {});
  EXPECT_EQ(flood.exit_code, 0);
  EXPECT_LT(flood.output.size(), 2 * live::capped_output::kept + 100);
  EXPECT_TRUE(flood.output.starts_with("first\n1\n") && flood.output.ends_with("1000000\nlast\n"));
}

}  // namespace
}  // namespace outboxlab::tests
