#include "tests/drill/drilling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

#include "drill/sandbox/virtual_clock.hpp"
#include "servers/kafka/server.hpp"
#include "servers/postgres/plain_connection.hpp"
#include "servers/postgres/server.hpp"
#include "servers/process/addresses.hpp"
#include "servers/rabbitmq/server.hpp"

namespace outboxlab::tests {

void Drilling::SetUp() {
  if (!servers::postgres_server::installed() || !servers::rabbitmq_server::installed()) {
    GTEST_SKIP() << "the servers are not installed";
  }
}

void DrillingOnKafka::SetUp() {
  if (!servers::postgres_server::installed() || !lacking_for(servers::kafka_server::release).empty()) {
    GTEST_SKIP() << "PostgreSQL, Java or Maven is not installed";
  }
}

void DrillingApplications::SetUp() {
  Drilling::SetUp();
  if (const std::optional<std::string> obstacle = drill::obstacle_to_virtual_clock()) {
    GTEST_SKIP() << *obstacle;
  }
  if (shell("unshare --user --map-root-user --net --mount true").exit_code != 0) {
    GTEST_SKIP() << "this system forbids private networks";
  }
}

std::vector<std::string> DrillingApplications::findings(const std::string& variables, const std::string& arguments,
                                                        const std::string& rule) const {
  const ran result =
      shell(fmt::format("rm -rf outboxlab-out; {} outboxlab drill drill.toml --json {}", variables, arguments));
  EXPECT_LT(result.exit_code, 2) << result.out << result.err;
  const nlohmann::json report = nlohmann::json::parse(result.out);
  std::cout << result.err;
  std::vector<std::string> found;
  for (const auto& [name, claim] : report.at("claims").items()) {
    if (claim.value("expected", "") == "holds" && claim.at("verdict") != "holds") {
      found.push_back(name);
      EXPECT_THAT(claim.value("cause", ""), testing::HasSubstr(rule)) << claim << report.at("warnings");
    }
  }
  return found;
}

const servers::addresses& Drilling::servers() {
  const auto silently = [](const std::string& /*doing*/) {};
  static const servers::postgres_server database(silently);
  static const servers::rabbitmq_server broker(silently, {.has_management = true});
  static const servers::addresses both = [] {
    servers::postgres::plain_connection server(database.url());
    server.run("ALTER SYSTEM SET fsync = off");
    server.run("SELECT pg_reload_conf()");
    return servers::addresses{database.url(), broker.url()};
  }();
  return both;
}

std::string Drilling::on_shared_servers() const {
  return fmt::format(" --postgres {} --amqp {}", servers().postgres, servers().amqp);
}

void Drilling::take(const std::string& folder, const std::vector<edit>& edits) const {
  ASSERT_EQ(shell(fmt::format("cp -r '{}'/. .", source_path(folder).string())).exit_code, 0);
  for (const auto& [file, before, after] : edits) {
    std::string text = read(file);
    ASSERT_NE(text.find(before), std::string::npos) << before;
    write(file, text.replace(text.find(before), before.size(), after));
  }
}

std::string Drilling::sweep_until_found(const std::vector<std::string>& claims, const std::string& arguments) const {
  return fmt::format(
      "rm -f told; outboxlab drill drill.toml {}{} 2>told & \n"
      "for claim in {}; do until grep -qs \"^found: $claim\" told || ! kill -0 $!; do sleep 0.2; done; done\n"
      "kill -INT $!; wait $!",
      arguments, on_shared_servers(), fmt::join(claims, " "));
}

void Drilling::expect_found(const std::string& claim, const std::string& rule, const std::string& arguments) const {
  const ran result = shell(sweep_until_found({claim}, "--json " + arguments));
  ASSERT_EQ(result.exit_code, 1) << result.out << read("told");
  const nlohmann::json found = nlohmann::json::parse(result.out).at("claims").at(claim);
  ASSERT_EQ(found.at("verdict"), "violated") << result.out;
  EXPECT_GE(found.at("repeats").at(0), 4) << read("told");
  EXPECT_EQ(found.at("repeats").at(1), 5);
  EXPECT_THAT(found.at("cause").get<std::string>(), testing::HasSubstr(", " + rule + " in ")) << found.at("story");
  std::cout << read("told");
}

void Drilling::expect_no_finding(const std::string& arguments) const {
  const ran result = drill("drill.toml " + arguments);
  EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
  EXPECT_THAT(result.out, testing::HasSubstr("with all of their"));
}

void Drilling::expect_drill(const std::string& arguments, int exit_code, const std::string& part) const {
  const ran result = drill("drill.toml " + arguments);
  EXPECT_EQ(result.exit_code, exit_code) << arguments << '\n' << result.out << result.err;
  EXPECT_THAT(std::regex_replace(result.out + result.err, std::regex("\\s+"), " "), testing::ContainsRegex(part))
      << arguments;
}

void Drilling::add_fault(const std::string& program, const std::string& point, const std::string& kind) const {
  write("drill.toml", fmt::format("{}[[request]]\n[[inject]]\nnode = '{}'\nat = '{}'\ndo = '{}'\n", read("drill.toml"),
                                  program, point, kind));
}

}  // namespace outboxlab::tests
