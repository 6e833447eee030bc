#include "drill/programs/program_life.hpp"

#include <csignal>
#include <set>
#include <thread>

namespace outboxlab::drill {

program_life::roles program_life::roles_at(client_socket socket) const {
  const std::vector<process_entry> all = processes();
  roles found;
  for (const process_entry& each : all) {
    if (socket && servers::holds_socket(each.id, *socket)) {
      found.holders.push_back(each.id);
    }
  }
  if (!socket) {
    // The program has closed the connection already.
    const auto first = std::ranges::find_if_not(all, servers::is_plain_shell, &process_entry::id);
    found.main = first != all.end() ? first->id : 0;
  } else if (!found.holders.empty()) {
    found.main = found.holders.front();
    for (auto above = std::ranges::find(all, found.main, &process_entry::id); above != all.end();
         above = std::ranges::find(all, above->parent, &process_entry::id)) {
      found.main = servers::is_plain_shell(above->id) ? found.main : above->id;
    }
  }
  return found;
}

bool program_life::pause(client_socket active) const {
  if (roles_at(active).main == 0) {
    return false;
  }
  // A process may fork just before it is stopped, so repeat until no new process is found.
  std::set<pid_t> stopped;
  for (bool found_more = true; std::exchange(found_more, false);) {
    for (const process_entry& each : processes()) {
      found_more |= stopped.insert(each.id).second && ::kill(each.id, SIGSTOP) == 0;
    }
  }
  return true;
}

void program_life::resume() const {
  std::ranges::for_each(processes(), [](const process_entry& each) { ::kill(each.id, SIGCONT); });
}

bool program_life::terminate(client_socket active) {
  terminated_ = roles_at(active).main;
  return terminated_ != 0 && ::kill(terminated_, SIGTERM) == 0;
}

bool program_life::has_obeyed_sigterm() const { return !servers::is_running(terminated_); }

std::vector<pid_t> program_life::children_holding(client_socket active, bool counts_inherited) const {
  auto [holders, main] = roles_at(active);
  const bool is_inherited = std::erase(holders, main) > 0;
  return is_inherited && !counts_inherited ? std::vector<pid_t>() : holders;
}

bool program_life::kill_children_holding(client_socket active, bool counts_inherited) const {
  std::vector<pid_t> victims = children_holding(active, counts_inherited);
  std::erase_if(victims, [](pid_t each) { return ::kill(each, SIGKILL) != 0; });
  while (std::ranges::any_of(victims, servers::is_running)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return !victims.empty();
}

bool program_life::is_starved() const {
  const auto [running, waiting] = servers::processor_times_of(processes());
  return waiting > std::chrono::milliseconds(500) && waiting > 3 * running;
}

}  // namespace outboxlab::drill
