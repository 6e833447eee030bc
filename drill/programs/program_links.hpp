#pragma once

#include <list>

#include "drill/programs/routes.hpp"

namespace outboxlab::drill {

/// The proxies through which one copy of a program reaches everything else, and the variables that lead to them.
class program_links {
 public:
  struct setting {
    asio::io_context& io;
    const std::vector<route>& routes;
    /// Makes the hooks of the proxies for one route. `make_codec` is set here.
    std::function<proxy_hooks(const route&)> hooks_for;
    /// Chooses the copy that gets a new connection to a program.
    std::function<destination(const route&)> copy_for;
  };

  /// Opens the proxies. `network` is null if the program uses the machine's network.
  program_links(const setting& shared, const program& caller, const private_network* network, tracker& messages,
                traffic_notes& notes);

  /// Adds the addresses of the proxies to the variables, and removes the variables that would lead past them.
  void add_addresses(environment& variables) const;
  /// The proxies for one route: one for each address of its target.
  [[nodiscard]] std::vector<proxy*> proxies_for(const route& way) const;
  [[nodiscard]] std::vector<proxy*> all_proxies() const;

 private:
  struct link {
    const route* way;
    std::vector<std::unique_ptr<proxy>> proxies = {};
    std::string host = "127.0.0.1";
    std::uint16_t port = 0;
    attachment attached = {};
  };

  void open_proxies(const setting& shared, link& opened) const;
  void listen_at_fixed_addresses(link& opened, const program& caller) const;

  const private_network* network_;
  std::list<link> links_;
};

}  // namespace outboxlab::drill
