#include "drill/protocols/server_options.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace outboxlab::drill {

server_options options_in(const server_settings& settings, const files::words& reserved) {
  server_options options;
  for (const files::entry& each : settings["settings"] != nullptr ? files::entries_of(settings["settings"]->table())
                                                                  : std::vector<files::entry>()) {
    if (std::ranges::count(reserved, boost::replace_all_copy(each.path, "_", "-")) > 0) {
      throw each.error("cannot be in `settings`, as the lab sets it itself");
    }
    options.emplace_back(each.path, each.any_text());
  }
  return options;
}

void add_settings(const compose_server& service, const std::function<bool(const std::string&)>& is_kept,
                  toml::table& keys) {
  for (const auto& [name, value] : service.options()) {
    if (is_kept(boost::replace_all_copy(name, "_", "-"))) {
      keys.emplace<toml::table>("settings").first->second.as_table()->insert_or_assign(name, value);
    }
  }
}

void start_with_options(const server_settings& settings, const std::function<void()>& start) try {
  start();
} catch (const std::runtime_error& failed) {
  if (settings["settings"] == nullptr) {
    throw;
  }
  throw input_error(settings["settings"]->where, std::string("with these settings, ") + failed.what());
}

}  // namespace outboxlab::drill
