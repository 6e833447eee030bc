#pragma once

#include "live/drill/file/drill_file.hpp"
#include "live/drill/lanes/drill_servers.hpp"

namespace outboxlab::live::drill {

/// Where a run takes place.
struct venue {
  const drill_file& file;
  const drill_servers& servers;
  std::size_t lane;
  std::optional<int> external_port = {};
};

}  // namespace outboxlab::live::drill
