// Tests of drill files with [servers], and of `drill --init`. They start nothing.

#include "drill/config/drill_file.hpp"
#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using ApplicationFile = Program;

TEST_F(ApplicationFile, WithAMistakeIsRefusedWithItsLineAndCause) {
  const std::string sound = R"([servers.one]
kind = "postgres"
databases = ["orders"]
[servers.two]
kind = "postgres"
databases = ["ledger"]
[programs.app]
run = "touch started"
port = 8080
[send]
run = "touch started"
[[invariant]]
name = "kept"
none = { orders = "SELECT 1" }
)";
  const std::vector<std::array<std::string, 3>> mistakes{
      {"\"postgres\"", "\"postgers\"", R"(drill.toml:2: unknown kind of server "postgers"; did you mean "postgres"?)"},
      {"kind = \"postgres\"", "run = \"x\"", "drill.toml:1: [servers.one] needs a `kind`"},
      {"databases = [\"orders\"]", "topics = [\"orders\"]", "drill.toml:3: unknown key in [servers.one]"},
      {"[servers.two]", "init = \"no.sql\"\n[servers.two]",
       "drill.toml:4: servers.one.init names no.sql, but there is no such file"},
      {"{ orders =", "{ order =", R"(drill.toml:14: unknown database "order"; did you mean "orders"?)"},
      {"{ orders = \"SELECT 1\" }", "\"SELECT 1\"", "drill.toml:14: invariant.none must name its database"},
      {"\"ledger\"", "\"orders\"", "drill.toml:14: several servers have a database \"orders\""},
      {"none =", "same =", "drill.toml:14: invariant.same needs at least two queries"},
      {"\"kept\"", "\"drains\"", "drill.toml:13: invariant.name must be a name"},
      {"8080", "80800", "drill.toml:9: programs.app.port"},
      {"programs.app", "programs.one", "drill.toml:7: \"one\" is the name of both a server and a program"},
      {"[send]", "[observe]\nstate = \"accounts\"\n[send]", "drill.toml:11: observe.state must name its database"},
      {"[send]", "[expect]\nat-least-once = \"holds\"\n[send]", "drill.toml:11: expect.at-least-once needs `applied`"},
      {"[send]", "[kafka]\n[send]", "drill.toml:10: with [servers], write this as [servers.kafka]"}};
  for (const auto& [before, after, message] : mistakes) {
    write("drill.toml", std::string(sound).replace(sound.find(before), before.size(), after));
    const ran result = lab("drill drill.toml");
    EXPECT_EQ(result.exit_code, 2) << after;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
  write("drill.toml", sound);
  EXPECT_THAT(lab("drill drill.toml --postgres postgresql://127.0.0.1:1").err,
              HasSubstr("must start every server itself"));
  EXPECT_FALSE(exists("started"));
}

TEST_F(ApplicationFile, IsDraftedForTheShopWithTwoLinesToFillIn) {
  ASSERT_EQ(
      shell("cp -r '" + source_path("examples/drill/shop").string() + "'/. . && outboxlab drill --init >draft.toml")
          .exit_code,
      0);
  const ran refused = lab("drill draft.toml");
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(split(refused.err, '\n'),
              testing::ElementsAre(HasSubstr("filled in: the command that runs your end-to-end test"),
                                   HasSubstr("filled in: the tables")));
  const drill::drill_file draft =
      drill::read_drill_file(folder() / "draft.toml", {"send.run=test", "observe.state=ledger.accounts"});
  const auto addresses_in = [](const drill::drill_file& file) {
    std::vector<std::tuple<std::string, std::vector<std::uint16_t>, std::vector<std::uint16_t>>> found;
    std::ranges::for_each(file.hosts(), [&found](const drill::host* each) {
      found.emplace_back(each->name, each->ports, each->published);
    });
    return found;
  };
  EXPECT_EQ(addresses_in(draft), addresses_in(drill::read_drill_file(folder() / "drill.toml", {})));
  EXPECT_EQ(draft.programs.at(1).run.text, "cd orders && python3 relay.py");
}

TEST_F(ApplicationFile, IsDraftedFromTheFormsThatComposeAllows) {
  write(".env", "SECRET='from \"env\"'\n");
  write("docker-compose.yml", R"(
services:
  queue:
    image: docker.io/library/rabbitmq:3-management
    ports: ["5673:5672", "15672:15672"]
    environment: ["RABBITMQ_DEFAULT_PASS=${SECRET}", "RABBITMQ_DEFAULT_USER=${NOT_SET:-shop}"]
  mail:
    image: mailhog/mailhog
    ports: [{target: 1025, published: 2525}]
  ui:
    image: provectuslabs/kafka-ui
  migrate:
    build: .
    command: [rake, "db:migrate"]
  web:
    build: {context: "my app"}
    command: [sh, -c, "touch started; echo $$HOME"]
    deploy: {replicas: 2}
    depends_on: {migrate: {condition: service_completed_successfully}}
)");
  EXPECT_THAT(lab("drill --init .").out,
              AllOf(HasSubstr("user = \"shop\"\nvhost = \"/\"\npublished = 5673\n"),
                    HasSubstr(R"(password = "from \"env\"")"), HasSubstr("[servers.mail]\nrun = \"FILL IN"),
                    HasSubstr("port = 1025\npublished = 2525\n"), Not(HasSubstr("servers.ui")),
                    HasSubstr("setup = \"FILL IN: the commands that do the work of migrate (rake db:migrate)"),
                    HasSubstr("run = \"cd 'my app' && sh -c 'touch started; echo $HOME'\"\ncount = 2\n")));
  EXPECT_FALSE(exists("started"));

  write("docker-compose.yml", "services:\n  web: [\n");
  const ran broken = lab("drill --init");
  EXPECT_EQ(broken.exit_code, 2);
  EXPECT_THAT(broken.err, HasSubstr("docker-compose.yml:3: "));
  EXPECT_EQ(broken.out, "");
}

TEST_F(ApplicationFile, IsDraftedWithTheSettingsThatDecideWhatAFaultDoes) {
  write("compose.yaml", R"(
services:
  db:
    image: mysql:8.4
    command: --default-authentication-plugin=mysql_native_password --transaction_isolation=READ-COMMITTED
    environment: {MYSQL_ROOT_PASSWORD: top, MYSQL_USER: app, MYSQL_PASSWORD: low, MYSQL_DATABASE: shop}
  cache:
    image: redis:7-alpine
    command: [redis-server, --save, "60", "1", --requirepass, open sesame, --appendonly, "yes"]
  queue:
    image: softwaremill/elasticmq-native
    ports: ["9000:9324"]
)");
  EXPECT_THAT(lab("drill --init").out,
              AllOf(HasSubstr("password = \"low\"\nroot_password = \"top\"\nsettings = { transaction_isolation = "
                              "\"READ-COMMITTED\" }\n"),
                    HasSubstr("password = \"open sesame\"\nsettings = { appendonly = \"yes\", save = \"60 1\" }\n"),
                    HasSubstr("kind = \"sqs\"\nport = 9324\nregion = \"us-east-1\"\npublished = 9000\n")));
}

TEST_F(ApplicationFile, NamesTheCommandThatInstallsAMissingServer) {
  write("drill.toml",
        "[servers.aws]\nkind = 'sqs'\n[programs.app]\nrun = 'true'\n[send]\nrun = 'true'\n"
        "[[invariant]]\nname = 'fine'\nrun = 'true'\n");
  const ran result = shell("PATH=$(dirname \"$(command -v outboxlab)\") outboxlab drill drill.toml");
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.err, HasSubstr("pipx install 'moto[server]'"));
}

}  // namespace
}  // namespace outboxlab::tests
