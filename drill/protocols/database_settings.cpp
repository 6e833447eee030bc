#include "drill/protocols/database_settings.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <regex>

#include "servers/process/addresses.hpp"

namespace outboxlab::drill {
namespace {

void add_scripts(const files::entry& given, const std::filesystem::path& folder, std::vector<located>& scripts) {
  const std::filesystem::path path = (folder / given.text()).lexically_normal();
  std::set<std::filesystem::path> found;
  if (is_directory(path)) {
    std::ranges::copy_if(
        std::filesystem::directory_iterator(path), std::inserter(found, found.end()),
        [](const std::filesystem::path& each) { return each.extension() == ".sql" || each.extension() == ".sh"; });
  } else if (exists(path)) {
    found.insert(path);
  } else {
    throw given.error("names " + given.text() + ", but there is no such file in " + folder.string());
  }
  std::ranges::transform(found, std::back_inserter(scripts), [&given](const auto& each) {
    return located{each, given.where};
  });
}

}  // namespace

database_settings::database_settings(const server_settings& settings, const std::string& usual_user)
    : user(settings.text_of("user", settings.is_declared ? usual_user : "outboxlab")),
      password(settings.text_of("password", settings.is_declared ? "" : servers::unique_name())),
      databases{settings.is_declared ? user : settings.name} {
  if (const files::entry* listed = settings["databases"]) {
    databases = listed->texts();
    const auto is_unfit = [this](const std::string& each) {
      return each.empty() || each.size() > 63 || each.find('=') != std::string::npos ||
             std::ranges::count(databases, each) > 1;
    };
    if (databases.empty() || databases.size() > 16 || std::ranges::any_of(databases, is_unfit)) {
      throw listed->error(R"(must list 1 to 16 different names, each of up to 63 characters and without "=")");
    }
  }
  for (const files::entry& each :
       settings["init"] != nullptr ? settings["init"]->items() : std::vector<files::entry>()) {
    add_scripts(each, settings.folder, scripts);
  }
}

void run_init_script(const located& script, servers::command client, const std::string& error, const progress& report) {
  const bool is_sql = !script.text.ends_with(".sh");
  if (!is_sql) {
    client.words = {"/bin/bash", "-e", script.text};
  }
  const auto [exit_code, output] = servers::run_command(std::move(client), [&report] { report("running init"); });
  if (std::smatch found; is_sql && std::regex_search(output, found, std::regex(error))) {
    throw input_error(std::filesystem::proximate(script.text).string() + ":" + found.str(1), found.str(2));
  }
  if (exit_code != 0) {
    throw input_error(script.where,
                      fmt::format("{} has failed: {}", script.text, boost::trim_copy(output.substr(0, 2000))));
  }
}

}  // namespace outboxlab::drill
