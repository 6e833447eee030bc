#include "drill/runner/server_list.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "drill/protocols/registry.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::drill {
namespace {

std::string address_for(const protocol& kind, const given_servers& given) {
  const auto found = given.find(kind.flag);
  return found != given.end() ? found->second : "";
}

void refuse_unused_servers(const drill_file& file, const given_servers& given) {
  for (const protocol* each : protocols()) {
    if (const protocol* used = file.server_for(each->role); used != each && !address_for(*each, given).empty()) {
      throw input_error(
          std::string(each->flag),
          each->table.empty()
              ? fmt::format("the file has a table [{}], so its programs do not use {}", used->table, each->title)
              : fmt::format("the file has no table [{}], so its programs use {}", each->table, used->title));
    }
  }
}

/// Removes the parts of every server, even if some removals fail. Throws the last error at the end.
void remove_all_parts(const std::vector<std::unique_ptr<server>>& all) {
  std::exception_ptr failure;
  for (const auto& each : all) {
    try {
      each->remove_parts();
    } catch (const std::exception& /*thrown_below*/) {
      failure = std::current_exception();
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace

server_list::server_list(const drill_file& file, const given_servers& given, std::size_t workers,
                         const progress& report)
    : workers_(workers) {
  refuse_unused_servers(file, given);
  const std::string name = servers::unique_name();
  for (auto [kind, settings] : file.servers) {
    settings.address = address_for(*kind, given);
    settings.unique_name = name;
    workers_ = servers_.emplace_back(kind->make_server(settings))->check(workers_);
  }
  guardian_.emplace(name, [this] { remove_all_parts(servers_); });
  for (const auto& each : servers_) {
    each->start(workers_, report);
  }
}

std::vector<endpoint> server_list::endpoints_for_setup() {
  std::vector<endpoint> found;
  for (const auto& each : servers_) {
    if (std::optional<endpoint> offered = each->endpoint_for_setup()) {
      found.push_back(*std::move(offered));
    }
  }
  return found;
}

worker server_list::make_worker(std::size_t number) {
  worker made;
  for (const auto& each : servers_) {
    made.parts.push_back(each->make_part(number));
  }
  return made;
}

std::string server_list::without_passwords(std::string text) const {
  for (const auto& each : servers_) {
    if (const std::string password = each->password(); !password.empty()) {
      boost::replace_all(text, servers::percent_encoded(password), "***");
      boost::replace_all(text, password, "***");
    }
  }
  return text;
}

}  // namespace outboxlab::drill
