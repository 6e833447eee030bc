#include "servers/mysql/server.hpp"

#include "files/input/input_error.hpp"

namespace outboxlab::servers::mysql {
namespace {

/// Small files, as each run copies them. The kernel's asynchronous I/O is off, as a virtual clock cannot see it.
const std::vector<std::string> storage_options{"--innodb-use-native-aio=0",
                                               "--innodb-buffer-pool-size=16M",
                                               "--innodb-doublewrite=0",
                                               "--loose-innodb-log-file-size=4M",
                                               "--loose-innodb-redo-log-capacity=8M",
                                               "--innodb-log-buffer-size=2M",
                                               "--innodb-temp-data-file-path=ibtmp1:12M:autoextend",
                                               "--innodb-buffer-pool-load-at-startup=0",
                                               "--innodb-buffer-pool-dump-at-shutdown=0"};

/// A commit is written but not synced, which is enough when only the server's process can crash.
const std::vector<std::string> running_options{"--innodb-flush-log-at-trx-commit=2",
                                               "--sync-binlog=0",
                                               "--server-id=1",
                                               "--binlog-format=ROW",
                                               "--loose-binlog-annotate-row-events=0",
                                               "--log-bin-trust-function-creators=1",
                                               "--character-set-server=utf8mb4",
                                               "--max-connections=300",
                                               "--performance-schema=OFF",
                                               "--loose-key-buffer-size=1M",
                                               "--loose-aria-pagecache-buffer-size=2M",
                                               "--loose-mysqlx=OFF",
                                               "--skip-networking"};

installation find_installation() {
  const std::filesystem::path server = on_path("mysqld").empty() ? on_path("mariadbd") : on_path("mysqld");
  if (server.empty()) {
    throw files::input_error("MySQL", "no `mysqld` is on the PATH; run: sudo apt-get install mariadb-server");
  }
  const bool is_mariadb =
      run_command({{server, "--no-defaults", "--version"}, "/"}, [] {}).output.find("MariaDB") != std::string::npos;
  const auto tool = [&server](const char* name) {
    const std::filesystem::path beside = server.parent_path() / name;
    if (std::filesystem::path found = exists(beside) ? beside : on_path(name); !found.empty()) {
      return found;
    }
    throw files::input_error("MySQL", server.string() + " is installed, but its tool `" + name + "` is not");
  };
  return {is_mariadb, server, tool(is_mariadb ? "mariadb" : "mysql"),
          tool(is_mariadb ? "mariadb-binlog" : "mysqlbinlog")};
}

}  // namespace

const installation& installation::find() {
  static const installation found = find_installation();
  return found;
}

void private_server::start_empty(const progress& report) {
  const installation& programs = installation::find();
  std::vector<std::string> words{programs.is_mariadb ? on_path("mariadb-install-db") : programs.server, "--no-defaults",
                                 "--datadir=" + (folder_.path() / "data").string()};
  if (programs.is_mariadb) {
    words.insert(words.end(), {"--skip-test-db", "--skip-name-resolve", "--auth-root-authentication-method=normal"});
  } else {
    words.insert(words.end(), {"--initialize-insecure", "--skip-log-bin", "--auto-generate-certs=OFF"});
  }
  words.insert(words.end(), storage_options.begin(), storage_options.end());
  std::ranges::copy_if(options_, std::back_inserter(words),
                       [](const std::string& each) { return each.starts_with("--lower"); });  // Fixed at this point.
  server_process(folder_, words).finish([&report] { report("starting MySQL"); });
  start({"--init-file=" + folder_.write("first.sql",
                                        "CREATE USER outboxlab_admin@localhost;\n"
                                        "GRANT ALL ON *.* TO outboxlab_admin@localhost WITH GRANT OPTION;\n")});
}

void private_server::start_as_copy_of(const private_server& stopped) {
  process_.reset();
  folder_.copy_from(stopped.folder_, "data");
  start({});
}

void private_server::start(const std::vector<std::string>& more_options) {
  const std::string here = folder_.path();
  remove_all(log_folder());
  remove(folder_.path() / "log.index");
  folder_.make_folder("log");
  std::vector<std::string> words{installation::find().server, "--no-defaults"};
  for (const auto* each : {&storage_options, &running_options, &std::as_const(options_), &more_options}) {
    words.insert(words.end(), each->begin(), each->end());
  }
  words.insert(words.end(), {"--datadir=" + here + "/data", "--tmpdir=" + here, "--socket=" + admin().socket,
                             "--pid-file=" + here + "/pid", "--log-bin=" + here + "/log/bin",
                             "--log-bin-index=" + here + "/log.index"});
  // MySQL refuses to start if the lock on its socket names a process that exists.
  remove(std::filesystem::path(admin().socket + ".lock"));
  process_.emplace(folder_, words, environment(), SIGKILL, confined_by_);
  process_->wait_until([this] { return is_up(); });
}

void private_server::stop() {
  connection(admin()).run("SHUTDOWN");
  process_->finish([] {});
  process_.reset();
  // The server makes this large file anew at each start.
  remove(folder_.path() / "data/ibtmp1");
}

bool private_server::is_up() const try {
  const connection opened(admin());
  return true;
} catch (const refusal& /*not_yet*/) {
  return false;
}

login private_server::admin(const std::string& database) const {
  return {folder_.path() / "socket", "outboxlab_admin", "", database};
}

}  // namespace outboxlab::servers::mysql
