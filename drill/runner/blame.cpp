#include "drill/runner/blame.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>

namespace outboxlab::drill {
namespace {

std::string advice_for(const program& runs, const node_status& status, const drill_context& drill) {
  const auto of_each_server = [&drill](std::string_view protocol::*advice) {
    const files::words all =
        files::names_of(drill.file.servers, [advice](const server_choice& each) { return each.kind->*advice; });
    return std::set(all.begin(), all.end());
  };
  if (status.traffic.wants_tls) {
    return fmt::format(" It demands TLS, which the lab's proxies cannot read; turn that off for the drill ({}).",
                       fmt::join(of_each_server(&protocol::without_tls), "; "));
  }
  if (status.exit_code == 127 || status.exit_code == 126) {
    return " The shell could not run the command; it runs in the drill file's folder.";
  }
  if (!drill.machine.why_no_networks.empty()) {
    return fmt::format(
        " Fixed addresses do not work here, as {}. Until then, programs must use the variables PORT, NAME_HOST and "
        "NAME_PORT.",
        drill.machine.why_no_networks);
  }
  if (drill.machine.has_private_networks) {
    std::vector<std::string> addresses;
    std::ranges::transform(drill.file.hosts(), std::back_inserter(addresses),
                           [](const host* each) { return fmt::format("{}:{}", each->name, each->ports.front()); });
    return fmt::format(" It can reach only {}; downloads belong in `build`.", fmt::join(addresses, ", "));
  }
  if (!status.traffic.has_talked && runs.name != setup_name) {
    return fmt::format(
        " It has not used the lab's servers, whose addresses are in {}; `env` can give them other names.",
        fmt::join(of_each_server(&protocol::variables), ", "));
  }
  return "";
}

files::words login_keys_of(const protocol& kind) {
  files::words keys{"databases", "user", "password"};
  std::erase_if(keys, [&kind](std::string_view each) { return std::ranges::count(kind.keys, each) == 0; });
  return keys;
}

/// If a server has refused some program's login, that is the likely cause of any failure.
std::optional<input_error> refused_login(const drill_context& drill, const program_set::snapshot& now,
                                         const std::string& failure) {
  for (std::size_t node = 0; node < now.nodes.size(); ++node) {
    const auto& refusal = now.nodes[node].traffic.refused_login;
    for (const server_choice& each : drill.file.servers) {
      if (refusal && each.address.name == refusal->first) {
        return input_error(each.address.where,
                           fmt::format("{} has refused {}: {}. Look at `{}` in [servers.{}]. As a result, {}",
                                       refusal->first, drill.nodes.copies[node].name, refusal->second,
                                       fmt::join(login_keys_of(*each.kind), "`, `"), refusal->first, failure));
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::string end_of_output(const std::string& whole_output) {
  constexpr std::size_t most_lines = 15;
  constexpr std::size_t most_shown = 3000;
  const std::string output = boost::trim_right_copy(whole_output);
  std::vector<std::string> lines;
  boost::split(lines, output.substr(output.size() - std::min(output.size(), most_shown)), boost::is_any_of("\n"));
  std::string text = output.empty() ? " It has printed nothing." : " Its output ends:";
  for (const std::string& each : std::span(lines).last(std::min(lines.size(), most_lines))) {
    text += each.empty() ? ""
                         : "\n  | " + sim::printable(boost::replace_all_copy(boost::trim_right_copy(each), "\t", "  "));
  }
  return text;
}

input_error blame(program_set& programs, std::size_t node, const std::string& what, const std::string& where) {
  const program_set::snapshot now = programs.look();
  const drill_context& drill = programs.drill();
  const program& runs = drill.nodes.copies[node];
  const std::string failure = fmt::format("{} {}.", runs.name, what);
  const std::string output = end_of_output(programs.output_of(node));
  return refused_login(drill, now, failure + output)
      .value_or(input_error(where.empty() ? runs.run.where : where,
                            failure + advice_for(runs, now.nodes[node], drill) + output));
}

}  // namespace outboxlab::drill
