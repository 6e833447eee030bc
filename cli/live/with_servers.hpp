#pragma once

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "live/reproduce/server_set.hpp"

namespace outboxlab::cli {

/// Runs `work(addresses, progress)`. Throwaway servers are gone when it returns, or when Ctrl-C makes it throw.
template <class Work>
auto with_servers(const server_arguments& given, model::broker_kind kind, Work work) {
  progress_line line;
  const live::progress report = [&line](const std::string& text) {
    if (!line.update(text)) {
      throw std::runtime_error("interrupted");
    }
  };
  const live::server_set real({given.postgres, given.amqp, given.kafka}, kind, report);
  return work(real.where(), report);
}

}  // namespace outboxlab::cli
