#include "servers/process/child.hpp"

#include <gmock/gmock.h>

#include <thread>

namespace outboxlab::tests {
namespace {

TEST(Child, OwnsAndKillsTheProcessesThatHaveLeftItsSessionAndOutlivedItsShell) {
  std::vector<servers::process_entry> orphans;
  {
    servers::child started(
        servers::in_shell("setsid --fork sleep 600; (sleep 600 &); exit 7", "/", servers::inherited_environment()),
        std::make_shared<servers::capped_output>());
    while (!started.exit_code()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    EXPECT_EQ(started.exit_code(), 7);
    EXPECT_EQ(started.last_exit_code(), std::nullopt);
    orphans = started.processes();
  }
  EXPECT_EQ(orphans.size(), 2);
  EXPECT_TRUE(std::ranges::none_of(orphans, servers::is_running, &servers::process_entry::id));
}

TEST(Child, SaysWhyItCouldNotStart) {
  const servers::finished_command failed = servers::run_command({{"/bin/true"}, "/no/such/folder"}, [] {});
  EXPECT_EQ(failed.exit_code, 127);
  EXPECT_EQ(failed.output, "cannot run /bin/true in /no/such/folder: No such file or directory\n");
}

TEST(Child, KeepsTheStartAndTheEndOfAFlood) {
  const servers::finished_command flood = servers::run_command(
      servers::in_shell("echo first; seq 1000000; echo last >&2", "/", servers::inherited_environment()), [] {});
  EXPECT_EQ(flood.exit_code, 0);
  EXPECT_LT(flood.output.size(), 2 * servers::capped_output::kept + 100);
  EXPECT_TRUE(flood.output.starts_with("first\n1\n") && flood.output.ends_with("1000000\nlast\n"));
}

}  // namespace
}  // namespace outboxlab::tests
