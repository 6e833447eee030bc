#include <fmt/format.h>

#include "servers/postgres/plain_connection.hpp"
#include "servers/process/scratch_folder.hpp"
#include "servers/rabbitmq/management_api.hpp"
#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {

namespace {

using testing::HasSubstr;
using testing::Not;

class RealDrillSafety : public Drilling {
 protected:
  /// Kills the lab while its programs run, one of them outside its process group. Returns what is left after a while.
  [[nodiscard]] std::string left_after_sigkill(const std::string& arguments) const {
    take_example({{"drill.toml", "/usr/bin/python3 relay.py",
                   "setsid sleep 600 & echo $PGDATABASE >name; /usr/bin/python3 relay.py"}});
    const servers::scratch_folder temporary;
    constexpr const char* script = R"sh(
        TMPDIR={0} outboxlab drill drill.toml --jobs 2 {1} >/dev/null &
        until [ -s name ] || ! kill -0 $!; do sleep 0.1; done; kill -KILL $!
        left() {{
          ls {0}; ls -l /proc/[0-9]*/cwd 2>&1 | grep {0}; grep -las "PGDATABASE=$(cat name)" /proc/[0-9]*/environ
        }}
        for try in $(seq 100); do [ -z "$(left)" ] || sleep 0.2; done; left)sh";
    return shell(fmt::format(script, temporary.path().string(), arguments)).out;
  }
};
using RealSlowDrillSafety = RealDrillSafety;

using RealSlowInterrupt = DrillingAlone;

TEST_F(RealSlowInterrupt, SavesTheFindingsBeforeItStopsAnyServer) {
  take_example();
  const servers::scratch_folder temporary;
  constexpr const char* script = R"sh(
      TMPDIR={0} outboxlab drill drill.toml --jobs 1 --set faults.kinds=hold-crash >/dev/null 2>told & lab=$!
      until grep -qs '^found: at-least-once' told; do kill -0 $lab || exit 2; sleep 0.2; done
      servers=$(find {0} -name postmaster.pid -exec head -n1 {{}} ';'); kill -INT $lab
      all_run() {{ for each in $servers; do kill -0 $each || return; done; }}
      while [ -n "$servers" ] && all_run; do sleep 0.01; done
      ls outboxlab-out; wait $lab)sh";
  const ran result = shell(fmt::format(script, temporary.path().string()));
  EXPECT_EQ(result.exit_code, 1) << read("told");
  EXPECT_THAT(result.out, testing::HasSubstr("drill.at-least-once.toml"));
}

TEST_F(RealDrillSafety, LeavesNothingOnAUsersServersWhenItIsKilled) {
  servers::postgres::plain_connection server(servers().postgres);
  server.run("CREATE DATABASE outboxlab_of_the_user");
  EXPECT_EQ(left_after_sigkill(on_shared_servers()), "");
  EXPECT_THAT(server.run("SELECT datname FROM pg_database WHERE datname LIKE 'outboxlab%' UNION ALL SELECT slot_name "
                         "FROM pg_replication_slots"),
              testing::ElementsAre(testing::ElementsAre("outboxlab_of_the_user")));
  ASSERT_THAT(read("name"), testing::StartsWith("outboxlab_"));
  EXPECT_FALSE(remove_vhost(servers::rabbitmq::broker_login(servers().amqp), split(read("name"), '\n').front()));
}

TEST_F(RealSlowDrillSafety, LeavesNothingOfItsOwnServersWhenItIsKilled) {
  EXPECT_EQ(left_after_sigkill(""), "");
  EXPECT_TRUE(exists("name"));
}

TEST_F(RealDrillSafety, NamesTheRightsThatItLacks) {
  take_example();
  servers::postgres::plain_connection(servers().postgres).run("CREATE ROLE reader LOGIN PASSWORD 'hunter2'");
  const auto with_login = [](const std::string& url, const std::string& login) {
    return login + url.substr(url.find('@'));
  };
  const ran role = lab("drill drill.toml --postgres " + with_login(servers().postgres, "postgresql://reader:hunter2"));
  EXPECT_EQ(role.exit_code, 2);
  EXPECT_THAT(role.err, testing::AllOf(HasSubstr("CREATEDB"), HasSubstr("REPLICATION"), Not(HasSubstr("hunter2"))));
  const ran user = lab("drill drill.toml --amqp " + with_login(servers().amqp, "amqp://reader:hunter2"));
  EXPECT_EQ(user.exit_code, 2);
  EXPECT_THAT(user.err, testing::AllOf(HasSubstr("administrator"), Not(HasSubstr("hunter2"))));
}

TEST_F(RealDrillSafety, PrintsNoShortPasswordOfTheUsersServerEither) {
  take_example();
  const std::string& url = servers().postgres;
  servers::postgres::plain_connection(url).run("CREATE ROLE terse LOGIN CREATEDB REPLICATION PASSWORD 'hunter2'");
  const ran result = lab("drill drill.toml --jobs 1 --set 'setup=echo it is $PGPASSWORD; false' --amqp " +
                         servers().amqp + " --postgres postgresql://terse:hunter2" + url.substr(url.find('@')));
  EXPECT_THAT(result.err, testing::AllOf(HasSubstr("it is ***"), Not(HasSubstr("hunter2"))));
}

TEST_F(RealDrillSafety, PrintsNoPasswordEvenIfAProgramDoes) {
  take_example();
  const ran result = drill("drill.toml --jobs 1 --set 'setup=echo $DATABASE_URL $AMQP_URL; false'");
  EXPECT_THAT(result.err, HasSubstr(":***@127.0.0.1"));
  EXPECT_THAT(result.err, Not(HasSubstr(servers::postgres::plain_connection(servers().postgres).password())));
  EXPECT_THAT(result.err, Not(HasSubstr(servers::rabbitmq::broker_login(servers().amqp).password)));
}

}  // namespace

}  // namespace outboxlab::tests
