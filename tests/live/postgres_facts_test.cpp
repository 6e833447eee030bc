// Uses real PostgreSQL to check the facts that the model assumes about failover and transaction ids.

#include <gmock/gmock.h>

#include <future>

#include "live/postgres/session.hpp"
#include "servers/postgres/server.hpp"
#include "servers/process/ports.hpp"
#include "servers/process/scratch_folder.hpp"
#include "servers/process/server_process.hpp"
#include "tests/live/real_side.hpp"

namespace outboxlab::live::postgres {
namespace {

class RealPostgres : public testing::Test {
 protected:
  void SetUp() override {
    if (!postgres_server::installed()) {
      GTEST_SKIP();
    }
  }
};

long number_from(session& server, const std::string& statement) {
  return std::stol(server.run({{statement}}).at(0).at(0));
}

/// A streaming standby, made from a backup of the primary.
class standby {
 public:
  explicit standby(const std::string& primary_url) : url_(primary_url) {
    const std::string port = free_ports(1).front();
    const std::size_t colon = url_.rfind(':') + 1;
    url_.replace(colon, url_.rfind('/') - colon, port);
    const std::filesystem::path programs = postgres_server::programs();
    server_process(
        folder_, {programs / "pg_basebackup", "-d", primary_url, "-D", "data", "-R", "--no-sync", "--checkpoint=fast"})
        .finish([] {});
    server_.emplace(folder_,
                    std::vector<std::string>{programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k",
                                             "", "--max_connections=500"},
                    servers::environment(), SIGQUIT);
    server_->wait_until([this] { return PQping(url_.c_str()) == PQPING_OK; });
  }

  [[nodiscard]] const std::string& url() const { return url_; }

  void wait_until(const std::function<bool()>& ready) { server_->wait_until(ready); }

 private:
  scratch_folder folder_;
  std::optional<server_process> server_;
  std::string url_;
};

TEST_F(RealPostgres, AFailoverLosesWhatASlotGaveOutAndTheSlotAndIssuesTheIdsAgain) {
  const std::string insert = "INSERT INTO sent DEFAULT VALUES RETURNING id";
  const std::string newest_writer = "SELECT max(xmin::text::bigint) FROM sent";
  session primary(tests::contract::shared_postgres(), "public");
  primary.run({{"CREATE TABLE sent (id bigserial)"}});
  primary.run({{"SELECT pg_create_logical_replication_slot('reader', 'test_decoding')"}});
  primary.run({{insert}});
  standby replica(tests::contract::shared_postgres());
  session promoted(replica.url(), "public");
  replica.wait_until([&] { return number_from(promoted, "SELECT count(*) FROM pg_stat_wal_receiver") == 1; });

  // The standby falls behind.
  promoted.run({{"ALTER SYSTEM SET primary_conninfo = ''"}});
  promoted.run({{"SELECT pg_reload_conf()"}});
  replica.wait_until([&] { return number_from(primary, "SELECT count(*) FROM pg_stat_replication") == 0; });
  constexpr long unreplicated = 60;
  for (long row = 0; row < unreplicated; ++row) {
    primary.run({{insert}});
  }
  EXPECT_EQ(number_from(primary,
                        "SELECT count(*) FROM pg_logical_slot_get_changes('reader', NULL, NULL) WHERE data LIKE 'table "
                        "public.sent%'"),
            1 + unreplicated);

  promoted.run({{"SELECT pg_promote()"}});
  EXPECT_EQ(number_from(promoted, "SELECT count(*) FROM sent"), 1);
  EXPECT_EQ(number_from(promoted, "SELECT count(*) FROM pg_replication_slots"), 0);
  EXPECT_LE(number_from(promoted, insert), 1 + unreplicated);
  EXPECT_LE(number_from(promoted, newest_writer), number_from(primary, newest_writer));
}

TEST_F(RealPostgres, AKeysLockOrdersRowIdsButNotTransactionIds) {
  session observer(tests::contract::shared_postgres(), "public");
  observer.run({{"CREATE TABLE counter AS SELECT 0 AS version"},
                {"CREATE TABLE versions (writer xid8 DEFAULT pg_current_xact_id(), id bigserial, version integer)"}});
  std::vector<std::future<void>> clients(8);
  for (std::future<void>& each : clients) {
    each = std::async(std::launch::async, [] {
      session client(tests::contract::shared_postgres(), "public");
      for (int commit = 0; commit < 100; ++commit) {
        client.run({{"UPDATE counter SET version = version + 1"},
                    {"INSERT INTO versions (version) SELECT version FROM counter"}});
      }
    });
  }
  std::ranges::for_each(clients, &std::future<void>::get);
  const auto steps_back = [&](const std::string& order) {
    return number_from(observer, "SELECT count(*) FROM (SELECT version < lag(version) OVER (ORDER BY " + order +
                                     ") AS back FROM versions) AS steps WHERE back");
  };
  EXPECT_EQ(steps_back("id"), 0);
  EXPECT_GT(steps_back("writer"), 0);
}

}  // namespace
}  // namespace outboxlab::live::postgres
