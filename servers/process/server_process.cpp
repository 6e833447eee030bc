#include "servers/process/server_process.hpp"

namespace outboxlab::servers {
namespace {

environment with_basics(environment variables, const scratch_folder& folder) {
  variables.insert({{"PATH", "/usr/bin:/bin"}, {"LANG", "C.UTF-8"}, {"HOME", folder.path()}});
  return variables;
}

}  // namespace

server_process::server_process(const scratch_folder& folder, std::vector<std::string> words, environment variables,
                               int stop_signal, confinements confined_by)
    : server_process(command{.words = std::move(words),
                             .folder = folder.path(),
                             .variables = with_basics(std::move(variables), folder),
                             .gives_up_root = true,
                             .stop_signal = stop_signal,
                             .confined_by = std::move(confined_by)}) {}

server_process::server_process(command started)
    : command_(std::move(started)), child_(std::in_place, command_, output_) {}

void server_process::crash_and_restart() {
  std::ranges::for_each(child_->processes(), [](const process_entry& each) { ::kill(each.id, SIGKILL); });
  child_.emplace(command_, output_);
}

void server_process::wait_until(const std::function<bool()>& ready) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 2min;
  poll_until([&] {
    const bool has_ended = child_->exit_code().has_value();
    if (ready()) {
      return true;
    }
    if (has_ended || std::chrono::steady_clock::now() > deadline) {
      fail(has_ended ? "has ended" : "is not ready after two minutes");
    }
    return false;
  });
}

std::string server_process::finish(const std::function<void()>& meanwhile) {
  wait_until([&] {
    meanwhile();
    return child_->exit_code() == 0;
  });
  child_->wait_for_output();
  return output_->text();
}

void server_process::fail(const std::string& cause) const {
  constexpr std::size_t shown = 1000;
  child_->wait_for_output();
  const std::string log = output_->text();
  const std::string name = std::filesystem::path(command_.words.front()).filename();
  throw std::runtime_error(name + " " + cause + ". Its log ends:\n" +
                           log.substr(log.size() - std::min(log.size(), shown)));
}

}  // namespace outboxlab::servers
