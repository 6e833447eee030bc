#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "live/postgres/session.hpp"
#include "servers/postgres/server.hpp"
#include "servers/process/addresses.hpp"
#include "servers/process/ports.hpp"
#include "servers/process/scratch_folder.hpp"
#include "tests/live/real_side.hpp"
#include "tests/support/effort.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

class RealCommand : public Program {
 protected:
  void SetUp() override {
    if (!contract::servers_installed()) {
      GTEST_SKIP() << "the servers are not installed";
    }
  }

  static std::string on_shared_servers() {
    return fmt::format(" --postgres {} --amqp {}", contract::shared_servers().postgres,
                       contract::shared_servers().amqp);
  }

  /// Runs `outboxlab live`. Each verdict must equal the simulated one, and the servers' data must match the history.
  void expect_live(const std::string& arguments, const std::string& claim, const std::string& verdict) const {
    const ran result = lab("live --json " + arguments + on_shared_servers());
    ASSERT_EQ(result.err, "");
    const auto claims = nlohmann::json::parse(result.out).at("claims");
    EXPECT_EQ(claims.at(claim).at("verdict"), verdict) << result.out;
    for (const auto& each : claims) {
      EXPECT_EQ(each.at("verdict"), each.at("simulated")) << result.out;
    }
  }

  void expect_counterexample_and_remedy(const std::string& lesson, const std::string& changes, const std::string& claim,
                                        const std::string& remedy) const {
    ASSERT_LE(lab(fmt::format("check {} --set broker.kind=queue {} {}", lesson, changes, effort("--runs 2000", "")))
                  .exit_code,
              1);
    const std::string file = fmt::format("outboxlab-out/{}.{}.toml", lesson, claim);
    expect_live(file, claim, "violated");
    expect_live(file + " " + remedy, claim, "holds");
  }
};

using RealReproduction = RealCommand;
using RealSlowReproduction = RealCommand;
using RealSlowCommand = RealCommand;

TEST_F(RealReproduction, OfACrashAfterPublish) {
  expect_live("crash-after-publish --set broker.kind=queue --set consumer.dedupe=none", "effect-once", "violated");
  expect_live("crash-after-publish --set broker.kind=queue", "effect-once", "holds");
}

TEST_F(RealSlowReproduction, OfALostDualWrite) {
  expect_counterexample_and_remedy("dual-write-lost", "", "at-least-once", "--set service.write=outbox");
}

TEST_F(RealReproduction, OfLeasedRelays) {
  expect_counterexample_and_remedy("leased-relays", "--set consumer.count=1", "key-order",
                                   "--set relay.head_of_key=true");
}

TEST_F(RealSlowReproduction, OfASkippedRow) {
  expect_counterexample_and_remedy("watermill-311", "", "at-least-once", "--set relay.gaps=xid-cursor");
}

TEST_F(RealSlowReproduction, OfCheckThenInsert) {
  expect_counterexample_and_remedy("textbook", "--set consumer.dedupe=check-then-insert", "effect-once",
                                   "--set consumer.dedupe=inbox");
}

TEST_F(RealCommand, ReadsEffectsBackAndLeavesNothingOnGivenServers) {
  const ran result = lab("live crash-after-publish --set broker.kind=queue" + on_shared_servers());
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.out, HasSubstr("publish-once      violated     VIOLATED"));
  EXPECT_THAT(result.out, HasSubstr("1 committed message, 2 broker messages and 1 effect"));
  live::postgres::session observer(contract::shared_servers().postgres, "public");
  EXPECT_EQ(observer
                .run({{"SELECT nspname FROM pg_namespace WHERE nspname LIKE 'outboxlab%' UNION SELECT tablename FROM "
                       "pg_tables WHERE schemaname = 'public'"}})
                .size(),
            0);
}

TEST_F(RealSlowCommand, RemovesItsOwnServersOnCtrlC) {
  const servers::scratch_folder temporary;
  write("slow.toml", "[broker]\nkind = 'queue'\n[[request]]\nid = 1\nat = '2m'\n");
  const ran result =
      shell(fmt::format("TMPDIR={0} outboxlab live slow.toml & until [ -d {0}/*/data/outboxlab@localhost ] || ! kill "
                        "-0 $!; do sleep 0.1; done\n"
                        "kill -INT $!; wait $!; echo $?; ls {0}; ls -l /proc/*/cwd 2>&1 | grep {0}",
                        temporary.path().string()));
  EXPECT_EQ(result.out, "3\n");
  EXPECT_THAT(result.err, HasSubstr("interrupted"));
}

TEST_F(RealSlowCommand, EndsAndCleansUpOnSigtermThoughItIsStuckOnAServer) {
  const servers::postgres_server database([](const std::string& /*doing*/) {});
  write("slow.toml", "[broker]\nkind = 'queue'\n[[request]]\nid = 1\nat = '2m'\n");
  constexpr const char* script = R"sh(
      ask() {{ psql -At {0} -c "$1"; }}
      outboxlab live slow.toml --postgres {0} --amqp {1} & lab=$!
      until [ "$(ask "SELECT count(*) FROM pg_tables WHERE schemaname LIKE 'outboxlab%'")" != 0 ]; do sleep 0.1; done; sleep 1
      stuck=$(ask "SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend' AND state = 'idle'")
      kill -STOP $stuck; sleep 1; kill -TERM $lab; wait $lab; echo $?; kill -CONT $stuck
      ask "SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'outboxlab%'")sh";
  EXPECT_EQ(shell(fmt::format(script, database.url(), contract::shared_servers().amqp)).out, "3\n0\n");
}

TEST_F(RealSlowCommand, CalibratesIntoSettingsThatAScenarioTakes) {
  const ran result = lab("calibrate --rounds 1" + on_shared_servers());
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(result.out, testing::ContainsRegex("# +2 +lease +100 +1 +[0-9]+ +[0-9]+"));
  EXPECT_EQ(std::get<bool>(from_text(result.out).values.at("costs.measured")), true);
}

TEST_F(RealCommand, NamesAServerThatItCannotUseAndNeverThePassword) {
  const std::string closed = servers::free_ports(1).front();
  const servers::addresses& open = contract::shared_servers();
  for (const std::string& server :
       {"--postgres postgresql://me:hunter2@127.0.0.1:" + closed,
        "--postgres postgresql://me:hunter2" + open.postgres.substr(open.postgres.find('@')),
        "--postgres postgresql://me:hunter2/x@127.0.0.1:" + closed,
        "--postgres postgresql://me:hunter2%@127.0.0.1:" + closed, "--amqp amqp://me:hunter2@127.0.0.1:" + closed,
        "--amqp amqp://me:hunter2" + open.amqp.substr(open.amqp.find('@')),
        "--amqp amqps://me:hunter2@127.0.0.1:" + closed}) {
    const ran result = lab("calibrate " + server);
    EXPECT_EQ(result.exit_code, 2) << server;
    EXPECT_THAT(result.err, HasSubstr(server.substr(0, server.find(' ')) + ": "));
    EXPECT_THAT(result.out + result.err, Not(HasSubstr("hunter2")));
  }
}

TEST_F(RealSlowCommand, RemovesTheFoldersOfAKilledRunAndOfNoOther) {
  const servers::scratch_folder temporary;
  write("slow.toml", "[broker]\nkind = 'queue'\n[[request]]\nid = 1\nat = '2m'\n");
  constexpr const char* script = R"sh(
      export TMPDIR={0}; mkdir {0}/outboxlab-mine
      start() {{ outboxlab live slow.toml --amqp {1} & until [ -d {0}/*/data ] || ! kill -0 $!; do sleep 0.02; done; }}
      start; kill -KILL $!; wait $!; killed=$(dirname {0}/*/data); sleep 0.3
      start; while [ -d $killed ] && kill -0 $!; do sleep 0.02; done; kill -INT $!; wait $!; ls {0})sh";
  EXPECT_EQ(shell(fmt::format(script, temporary.path().string(), contract::shared_servers().amqp)).out,
            "outboxlab-mine\n");
}

using LiveLimits = Program;

TEST_F(LiveLimits, AreRefusedWithTheReasonBeforeAnyServerStarts) {
  const std::string queue = "[broker]\nkind = 'queue'\n[[inject]]\nat = 'relay.after-fetch'\n";
  write("skew.toml", queue + "do = 'clock-skew'\n");
  write("day.toml", queue + "do = 'pause'\nfor = '1d'\n");
  write("server.toml", queue + "do = 'crash'\ntarget = 'database'\n");
  for (const auto& [scenario, reason] :
       std::map<std::string, std::string>{{"textbook --amqp amqp://127.0.0.1:1", "--set broker.kind=queue"},
                                          {"textbook --set consumer.retry=requeue", "Kafka has no delayed delivery"},
                                          {"textbook --kafka kafka://me:secret@host", "give HOST:PORT"},
                                          {"log-tailing", "--set relay.source=scan"},
                                          {"2pc", "only the outbox family"},
                                          {"skew.toml", "clock-skew"},
                                          {"day.toml", "the limit is 5"},
                                          {"server.toml", "crashes the database"}}) {
    const ran result = lab("live " + scenario);
    EXPECT_EQ(result.exit_code, 2) << scenario;
    EXPECT_THAT(result.err, HasSubstr(reason));
  }
}

}  // namespace
}  // namespace outboxlab::tests
