#pragma once

#include "cli/commands.hpp"
#include "cli/live/watchdog.hpp"
#include "cli/progress.hpp"
#include "live/reproduce/server_set.hpp"

namespace outboxlab::cli {

/// Runs `work(addresses, progress)`. Any throwaway servers are removed afterwards, even if Ctrl-C makes `work` throw.
template <class Work>
auto with_servers(const server_arguments& given, model::broker_kind kind, Work work) {
  progress_line line;
  const watchdog if_stuck;
  const servers::progress report = [&line](const std::string& text) {
    if (!line.update(text)) {
      throw std::runtime_error("interrupted");
    }
  };
  try {
    const live::server_set real({given.postgres, given.amqp, given.kafka}, kind, report);
    return work(real.where(), report);
  } catch (const std::runtime_error& /*perhaps_from_a_connection_that_the_watchdog_has_cut*/) {
    report("");
    throw;
  }
}

}  // namespace outboxlab::cli
