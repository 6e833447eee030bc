#include "drill/protocols/database_settings.hpp"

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

}  // namespace outboxlab::drill
