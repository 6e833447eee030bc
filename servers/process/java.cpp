#include "servers/process/java.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>

#include "files/input/input_error.hpp"
#include "files/output/writing.hpp"
#include "servers/process/addresses.hpp"
#include "servers/process/child.hpp"

namespace outboxlab::servers {
namespace {

std::filesystem::path cache_of(const java_server& server) {
  environment given = inherited_environment();
  const std::filesystem::path caches =
      given["XDG_CACHE_HOME"].empty() ? given["HOME"] + "/.cache" : given["XDG_CACHE_HOME"];
  return caches / "outboxlab" / boost::to_lower_copy(boost::replace_all_copy(server.name, " ", "-"));
}

std::string project_with(const std::vector<std::string>& artifacts) {
  std::string dependencies;
  for (const std::string& each : artifacts) {
    std::vector<std::string> parts;
    boost::split(parts, each, boost::is_any_of(":"));
    dependencies +=
        fmt::format("<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>",
                    parts.at(0), parts.at(1), parts.at(2));
  }
  return fmt::format(
      "<project><modelVersion>4.0.0</modelVersion><groupId>outboxlab</groupId><artifactId>server</"
      "artifactId><version>1</version><dependencies>{}</dependencies></project>",
      dependencies);
}

}  // namespace

std::string lacking_for(const java_server& server) {
  if (on_path("java").empty()) {
    return server.name + " needs Java 17 or later; install Debian's package default-jre-headless";
  }
  if (!exists(cache_of(server)) && on_path("mvn").empty()) {
    return server.name + " is fetched with Maven; install Debian's package maven";
  }
  return "";
}

std::filesystem::path jars_of(const java_server& server, const progress& report) {
  std::filesystem::path cache = cache_of(server);
  if (exists(cache)) {
    return cache;
  }
  // Download to a temporary folder and rename it, so that no other run sees an incomplete cache.
  const std::filesystem::path work = cache.parent_path() / unique_name();
  const std::shared_ptr<void> removal(nullptr, [&work](void* /*none*/) {
    std::error_code ignored;
    remove_all(work, ignored);
  });
  files::write_file(work / "pom.xml", project_with(server.artifacts));
  const finished_command maven =
      run_command(in_shell("mvn --batch-mode --quiet dependency:copy-dependencies -DoutputDirectory=jars", work,
                           inherited_environment()),
                  [&] { report("fetching " + server.name + " with Maven"); });
  if (maven.exit_code != 0) {
    throw files::input_error(server.name,
                             fmt::format("Maven could not fetch {}:\n{}", fmt::join(server.artifacts, " and "),
                                         maven.output.substr(0, 600)));
  }
  std::error_code another_run_was_first;
  rename(work / "jars", cache, another_run_was_first);
  return cache;
}

std::vector<std::string> java_in(const scratch_folder& folder, const java_server& server, const progress& report) {
  using std::filesystem::perms;
  const std::filesystem::path jars = folder.path() / "jars";
  copy(jars_of(server, report), jars);
  permissions(jars, perms::others_read | perms::others_exec, std::filesystem::perm_options::add);
  for (const auto& each : std::filesystem::directory_iterator(jars)) {
    permissions(each, perms::others_read, std::filesystem::perm_options::add);
  }
  return {canonical(on_path("java")),
          "-Xmx512m",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-XX:-UsePerfData",
          "-Djava.io.tmpdir=" + folder.path().string(),
          "-Duser.home=" + folder.path().string(),
          "-cp",
          jars / "*"};
}

}  // namespace outboxlab::servers
