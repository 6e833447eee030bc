#include "drill/programs/server_list.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "drill/sandbox/virtual_clock.hpp"
#include "servers/process/addresses.hpp"

namespace outboxlab::drill {
namespace {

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

server_list::server_list(const drill_file& file, const machine_setting& machine, std::size_t workers,
                         const progress& report)
    : workers_(workers), are_passwords_in_file_(file.has_servers_table) {
  using namespace std::chrono_literals;
  const std::string name = servers::unique_name();
  const auto make_servers = [&] {
    servers_.clear();
    for (auto [kind, settings, address] : file.servers) {
      const auto given = machine.given.find(kind->flag);
      settings.address = given != machine.given.end() ? given->second : "";
      settings.unique_name = name;
      settings.is_per_worker = settings.address.empty() && has_servers_per_worker(file, machine);
      std::ranges::transform(clocks_, std::back_inserter(settings.clocks), [](const auto& each) { return each.get(); });
      workers_ = servers_.emplace_back(kind->make_server(settings))->check(workers_);
    }
  };
  // The guardian needs checked servers. A virtual clock has a thread and a folder, and so must come after the guardian.
  make_servers();
  guardian_.emplace(name, [this] { remove_all_parts(servers_); });
  while (clocks_.size() < workers_) {
    // A file with short faults has short timeouts too, which long jumps would upset.
    clocks_.push_back(machine.has_virtual_clock
                          ? make_virtual_clock(std::min<sim::duration>(1s, file.bounds.longest / 20))
                          : std::make_unique<worker_clock>());
  }
  make_servers();
  for (const auto& each : servers_) {
    each->start(workers_, report);
    passwords_.insert(passwords_.end(), {servers::percent_encoded(each->password()), each->password()});
  }
}

std::vector<std::optional<endpoint>> server_list::endpoints_for_setup() {
  std::vector<std::optional<endpoint>> found;
  std::ranges::transform(servers_, std::back_inserter(found), &server::endpoint_for_setup);
  return found;
}

worker server_list::make_worker(std::size_t number) {
  worker made{clocks_.at(number - 1)};
  for (const auto& each : servers_) {
    made.parts.push_back(each->make_part(number));
  }
  return made;
}

std::string server_list::without_passwords(std::string text) const {
  // A file's own password, such as "app", may also be part of ordinary words. Hide it only where a password stands.
  constexpr std::size_t longest_common = 8;
  for (const std::string& password : passwords_) {
    if (password.size() > (are_passwords_in_file_ ? longest_common : 0)) {
      boost::replace_all(text, password, "***");
    } else if (!password.empty()) {
      boost::replace_all(text, ":" + password + "@", ":***@");
      boost::ireplace_all(text, "password=" + password, "password=***");
    }
  }
  return text;
}

}  // namespace outboxlab::drill
