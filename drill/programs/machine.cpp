#include "drill/programs/machine.hpp"

#include <fmt/format.h>

#include <thread>

#include "drill/faults/fault_types.hpp"
#include "drill/protocols/registry.hpp"
#include "drill/sandbox/virtual_clock.hpp"
#include "servers/process/ports.hpp"

namespace outboxlab::drill {
namespace {

void refuse_unused_servers(const drill_file& file, const given_servers& given) {
  for (const auto& [flag, address] : given) {
    const protocol& kind = **std::ranges::find(protocols(), flag, &protocol::flag);
    if (file.has_servers_table) {
      throw input_error(flag, "the file has a table [servers], so the drill must start every server itself");
    }
    if (const protocol* used = file.server_for(kind.role); used != &kind) {
      throw input_error(
          flag, kind.table.empty()
                    ? fmt::format("the file has a table [{}], so its programs do not use {}", used->table, kind.title)
                    : fmt::format("the file has no table [{}], so its programs use {}", kind.table, used->title));
    }
  }
}

/// Without a private network, a program that calls `localhost:5432` would reach the machine's own server, and write to
/// it.
void refuse_ports_in_use(const drill_file& file, const std::string& obstacle) {
  for (const host* each : file.hosts()) {
    for (const auto* ports : {&each->ports, &each->published}) {
      if (const auto taken = std::ranges::find_if_not(*ports, servers::is_free_port); taken != ports->end()) {
        throw input_error(
            each->where, fmt::format("something on this machine listens on port {}, and the programs could reach it in "
                                     "place of {}, because {}",
                                     *taken, each->name, obstacle));
      }
    }
  }
}

}  // namespace

machine_setting examine_machine(const drill_file& file, given_servers given, clock_choice clock) {
  std::erase_if(given, [](const auto& each) { return each.second.empty(); });
  refuse_unused_servers(file, given);
  machine_setting machine{std::move(given)};
  if (!file.hosts().empty()) {
    machine.why_no_networks = obstacle_to_private_networks().value_or("");
    machine.has_private_networks = machine.why_no_networks.empty();
    if (!machine.has_private_networks) {
      refuse_ports_in_use(file, machine.why_no_networks);
    }
  }
  if (clock != clock_choice::real) {
    machine.why_real_clock = machine.given.empty() ? obstacle_to_virtual_clock().value_or("")
                                                   : fmt::format("the server of {} cannot share a virtual clock",
                                                                 machine.given.begin()->first);
    machine.has_virtual_clock = machine.why_real_clock.empty();
    if (!machine.has_virtual_clock && clock == clock_choice::virtual_time) {
      throw input_error("--clock virtual", machine.why_real_clock);
    }
  }
  return machine;
}

bool has_servers_per_worker(const drill_file& file, const machine_setting& machine) {
  const bool restarts = file.bounds.allows(*restart_fault()) ||
                        std::ranges::count(file.script.faults, restart_fault(), &sim::fault::kind) > 0;
  return file.has_servers_table || machine.has_virtual_clock || restarts;
}

std::size_t usual_workers(const drill_file& file, const machine_setting& machine) {
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  if (machine.has_virtual_clock) {
    return std::min<std::size_t>(cores + 1, 8);
  }
  // On the real clock, runs mostly wait. So there are more workers than cores, unless each needs costly servers.
  const bool are_cheap =
      !has_servers_per_worker(file, machine) &&
      std::ranges::all_of(file.servers, [](const server_choice& each) { return each.kind->can_be_shared; });
  return are_cheap ? std::min<std::size_t>(6 * cores, 16) : std::min<std::size_t>(2 * cores, 8);
}

}  // namespace outboxlab::drill
