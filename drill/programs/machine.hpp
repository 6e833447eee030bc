#pragma once

#include "drill/config/drill_file.hpp"

namespace outboxlab::drill {

/// Maps a command-line flag to the address of the user's own server. An address may hold a password.
using given_servers = std::map<std::string, std::string, std::less<>>;

enum class clock_choice : std::uint8_t { best, real, virtual_time };

/// How a drill can run on this machine.
struct machine_setting {
  given_servers given = {};
  bool has_virtual_clock = false;
  /// Why the drill has the real clock although the user has not asked for it; otherwise empty.
  std::string why_real_clock = {};
  bool has_private_networks = false;
  /// Why the programs have no private networks although the file has fixed addresses; otherwise empty.
  std::string why_no_networks = {};
};

/// Finds out what the machine allows. It may move the lab into a user namespace, so call it before any thread starts.
/// Throws `input_error` if the user has asked for something that cannot work.
machine_setting examine_machine(const drill_file& file, given_servers given, clock_choice clock);

/// Whether each worker gets throwaway servers of its own.
bool has_servers_per_worker(const drill_file& file, const machine_setting& machine);

/// The number of workers that a drill has if --jobs is not given.
std::size_t usual_workers(const drill_file& file, const machine_setting& machine);

}  // namespace outboxlab::drill
