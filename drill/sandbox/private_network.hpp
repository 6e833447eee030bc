#pragma once

#include <functional>
#include <optional>
#include <string>

#include "servers/process/confinement.hpp"
#include "servers/process/descriptor.hpp"
#include "servers/process/scratch_folder.hpp"

namespace outboxlab::drill {

/// Gets the right to make private networks. If the lab lacks it, the lab moves into a user namespace of its own, in
/// which it keeps its user id. That works only while the lab has one thread. Returns why it is impossible, or nullopt.
std::optional<std::string> obstacle_to_private_networks();

/// The network of one copy of a program, in which other hosts have fixed names and ports. Nothing else can be reached.
///
/// It consists of two network namespaces, joined by a veth pair. The program runs *inside*. The lab listens *outside*
/// in the name of every other host, so a program may listen on port 8080 and also call `orders:8080`. For an address on
/// `localhost`, the lab listens inside. The program gets its own /etc/hosts, and no file of the machine is changed.
class private_network final : public servers::confinement {
 public:
  /// `hosts` are the names of all hosts, and `own_name` is the one that stands for the program itself.
  private_network(const std::vector<std::string>& hosts, const std::string& own_name);

  /// The outside address of a host, given its position in `hosts`.
  static std::string address_of(std::size_t host);

  /// Each makes a TCP socket, and returns its descriptor.
  [[nodiscard]] int socket_inside() const;
  [[nodiscard]] int socket_outside() const;
  /// Runs `work` on a thread that is inside the network, and waits for it. Exceptions are passed on.
  void run_inside(const std::function<void()>& work) const;

  [[nodiscard]] bool enter() const override;

 private:
  servers::scratch_folder folder_;
  std::string hosts_file_;
  servers::descriptor inside_;
  servers::descriptor outside_;
  /// A path by which a forked process can open `inside_`.
  std::string path_of_inside_;
};

}  // namespace outboxlab::drill
